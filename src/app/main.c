#include "app/application.h"
#include "app/settings.h"
#include "capture/options.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <stdlib.h>

/* Words after "--", or after any capture option that names a target, are a command. Without either
 * they are recordings. */
static gboolean
parse_arguments (char **argv, HlCaptureSpec *spec, GStrv *paths, char **symfs,
                 gboolean *wants_version, GError **error)
{
  const GOptionEntry entries[] = {
    { "symfs", 0, 0, G_OPTION_ARG_FILENAME, symfs,
      N_ ("Look for a recording’s binaries below this folder"), N_ ("FOLDER") },
    { "version", 0, 0, G_OPTION_ARG_NONE, wants_version, N_ ("Print the version") },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[FILE… | - | -- COMMAND…]"));
  g_auto (GStrv) words = hl_options_dup_detached (argv, TRUE);
  gboolean has_command = g_strv_contains ((const char *const *) argv, "--");

  g_option_context_set_summary (context, _ ("Profile a program live, or open a recording."));
  g_option_context_set_strict_posix (context, TRUE);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_option_context_add_group (context, hl_capture_options_new (spec));
  if (!g_option_context_parse_strv (context, &words, error))
    return FALSE;

  if (has_command || hl_capture_spec_has_target (spec) || spec->events[0])
    return hl_capture_options_finish (spec, words + 1, error);
  *paths = g_strdupv (words + 1);
  return TRUE;
}

static void
set_up_language (void)
{
  g_autofree char *built = hl_settings_dup_linked_folder ("locale");

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, built ? built : HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

int
main (int argc, char **argv)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();
  g_autoptr (HlApplication) application = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = NULL;
  g_autofree char *symfs = NULL;
  gboolean wants_version = FALSE;

  set_up_language ();
  g_set_application_name ("Hotline");

  if (!parse_arguments (argv, spec, &paths, &symfs, &wants_version, &error))
    {
      g_printerr ("hotline: %s\n", error->message);
      return EXIT_FAILURE;
    }
  if (wants_version)
    {
      g_print ("hotline %s\n", HL_VERSION);
      return EXIT_SUCCESS;
    }

  application = hl_application_new (paths ? NULL : spec, (const char *const *) paths, symfs);
  return g_application_run (G_APPLICATION (application), 0, NULL);
}
