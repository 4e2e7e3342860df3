#include "capture/error.h"

#include <glib/gi18n.h>

#define SEPARATOR ": "

static const GDBusErrorEntry bus_names[] = {
  { HL_CAPTURE_ERROR_FAILED, "org.hotline.Helper1.Error.Failed" },
  { HL_CAPTURE_ERROR_INVALID, "org.hotline.Helper1.Error.Invalid" },
  { HL_CAPTURE_ERROR_NO_TARGET, "org.hotline.Helper1.Error.NoTarget" },
  { HL_CAPTURE_ERROR_UNSUPPORTED, "org.hotline.Helper1.Error.Unsupported" },
  { HL_CAPTURE_ERROR_DENIED, "org.hotline.Helper1.Error.Denied" },
  { HL_CAPTURE_ERROR_LIMIT, "org.hotline.Helper1.Error.Limit" },
  { HL_CAPTURE_ERROR_DISMISSED, "org.hotline.Helper1.Error.Dismissed" },
};

GQuark
hl_capture_error_quark (void)
{
  static gsize quark;

  g_dbus_error_register_error_domain ("hl-capture-error-quark", &quark, bus_names,
                                      G_N_ELEMENTS (bus_names));
  return quark;
}

gboolean
hl_capture_fail (GError **error, HlCaptureError code, const char *subject, const char *sentence)
{
  if (subject == NULL)
    g_set_error_literal (error, HL_CAPTURE_ERROR, code, sentence);
  else
    g_set_error (error, HL_CAPTURE_ERROR, code, "%s" SEPARATOR "%s", subject, sentence);
  return FALSE;
}

void
hl_capture_error_translate (GError *error)
{
  g_autofree char *message = error->message;
  const char *separator = g_strrstr (message, SEPARATOR);
  const char *sentence = separator != NULL ? separator + strlen (SEPARATOR) : message;

  error->message = g_strdup_printf ("%.*s%s", (int) (sentence - message), message,
                                    *sentence != '\0' ? _ (sentence) : "");
}
