#include "query/export/export.h"

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/view.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  char *format, *output, *event;
} Options;

static void
options_clear (Options *options)
{
  g_free (options->format);
  g_free (options->output);
  g_free (options->event);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static void
add_options (Options *options, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &options->format,
      N_ ("What to write (default: as the output’s name suggests, else folded)"),
      "folded|pprof|svg" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
      N_ ("Where to write it (default: standard output)"), N_ ("FILE") },
    { "event", 'e', 0, G_OPTION_ARG_FILENAME, &options->event,
      N_ ("The event to export (default: the first that has samples)"), N_ ("NAME") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

static gboolean
goes_to_file (const Options *options)
{
  return options->output != NULL && !g_str_equal (options->output, "-");
}

static gboolean
is_asked_for (const Options *options, HlExportFormat format)
{
  if (options->format != NULL)
    return g_str_equal (options->format, hl_export_format_get_name (format));
  return goes_to_file (options)
         && g_str_has_suffix (options->output, hl_export_format_get_suffix (format));
}

static gboolean
choose_format (const Options *options, HlExportFormat *format, GError **error)
{
  *format = HL_N_EXPORT_FORMATS - 1;
  while (*format != HL_EXPORT_FOLDED && !is_asked_for (options, *format))
    (*format)--;

  if (options->format != NULL && !is_asked_for (options, *format))
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 _ ("%s cannot be “%s”: expected %s"), "--format", options->format,
                 "folded, pprof, svg");
  else if (*format == HL_EXPORT_PPROF && !goes_to_file (options) && isatty (STDOUT_FILENO))
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                         _ ("The pprof format is not text; name a file with -o"));
  else
    return TRUE;
  return FALSE;
}

static gboolean
check_output (const Options *options, const HlCliInput *input, GError **error)
{
  struct stat in, out;

  if (!goes_to_file (options) || stat (hl_cli_input_get_path (input), &in) != 0
      || stat (options->output, &out) != 0 || in.st_dev != out.st_dev || in.st_ino != out.st_ino)
    return TRUE;
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("The export would replace the recording; give -o another file"));
  return FALSE;
}

static gboolean
choose_event (const Options *options, const HlSnapshot *snapshot, guint *event, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  *event = hl_snapshot_find_sampled_event (snapshot);
  if (options->event == NULL)
    return TRUE;
  for (*event = 0; *event < snapshot->n_events; (*event)++)
    {
      if (g_str_equal (snapshot->events[*event].name, options->event))
        return TRUE;
      g_string_append_printf (names, "%s%s", *event > 0 ? ", " : "", snapshot->events[*event].name);
    }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("%s cannot be “%s”: expected %s"), "--event", options->event, names->str);
  return FALSE;
}

static gboolean
write_out (const Options *options, HlAnalysis *analysis, HlExportFormat format, GError **error)
{
  if (goes_to_file (options))
    {
      g_autoptr (GFile) file = g_file_new_for_path (options->output);

      return hl_export_to_file (analysis, format, file, NULL, error);
    }

  g_autoptr (GOutputStream) out = g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  return hl_export (analysis, format, out, NULL, error);
}

int
hl_cli_export (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context =
      hl_cli_context_new (argv[0], NULL, _ ("Writes a recording’s stacks for other tools."));
  g_auto (HlCliInput) input = { 0 };
  g_auto (HlCliView) view = { 0 };
  g_auto (Options) options = { 0 };
  HlExportFormat format;
  guint event;

  hl_cli_input_add_options (&input, context);
  add_options (&options, context);
  hl_cli_view_add_options (&view, context);
  if (!hl_cli_parse (context, argc, argv, 0, error) || !choose_format (&options, &format, error)
      || !check_output (&options, &input, error))
    return EXIT_FAILURE;

  g_autoptr (HlSnapshot) snapshot = hl_cli_input_load (&input, error);
  if (snapshot == NULL || !choose_event (&options, snapshot, &event, error))
    return EXIT_FAILURE;

  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  g_autoptr (HlAnalysis) analysis = hl_cli_view_analyze (&view, analyzer, snapshot, NULL, event);
  return write_out (&options, analysis, format, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
