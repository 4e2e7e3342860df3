#include "cli/options.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <stdio.h>

GOptionContext *
hl_cli_context_new (const char *name, const char *arguments, const char *summary)
{
  g_autofree char *program = g_strconcat ("hotline-cli ", name, NULL);
  GOptionContext *context = g_option_context_new (arguments);

  g_set_prgname (program);
  g_option_context_set_summary (context, summary);
  g_option_context_set_translation_domain (context, GETTEXT_PACKAGE);
  return context;
}

gboolean
hl_cli_parse (GOptionContext *context, int argc, char **argv, int n_arguments, GError **error)
{
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (argc - 1 > n_arguments)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                 _ ("Unexpected argument “%s”; see “%s --help”"), argv[n_arguments + 1],
                 g_get_prgname ());
  else if (argc - 1 < n_arguments)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                 _ ("An argument is missing; see “%s --help”"), g_get_prgname ());
  return argc - 1 == n_arguments;
}

void
hl_cli_notify (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  fprintf (stderr, "hotline-cli: %s\n", hl_text_intern_printable (message, -1));
}
