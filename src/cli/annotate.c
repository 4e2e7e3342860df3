#include "cli/annotation-output.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/view.h"
#include "query/annotation/modules.h"
#include "source/debuginfod.h"
#include "source/mappings.h"

#include <glib/gi18n.h>

typedef struct
{
  HlCliInput input, baseline_input;
  HlCliView view;
  HlAnnotationSpec spec;
  HlCliAnnotationStyle style;
  char *event, *located;
  const char *symbol;

  HlSnapshot *snapshot, *baseline;
  HlAnalyzer *analyzer;
} Command;

static void
command_clear (Command *command)
{
  g_clear_pointer (&command->analyzer, hl_analyzer_unref);
  g_clear_pointer (&command->snapshot, hl_snapshot_unref);
  g_clear_pointer (&command->baseline, hl_snapshot_unref);
  hl_cli_input_clear (&command->input);
  hl_cli_input_clear (&command->baseline_input);
  hl_cli_view_clear (&command->view);
  g_free (command->event);
  g_free (command->located);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Command, command_clear)

static gboolean
parse (Command *c, int argc, char **argv, GError **error)
{
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "event", 'e', 0, G_OPTION_ARG_STRING, &c->event,
      N_("The event to show (default: the first with samples in the function)"), N_("NAME") },
    { "all-events", 0, 0, G_OPTION_ARG_NONE, &c->spec.all_events,
      N_("Show the other events beside it") },
    { "local", 0, 0, G_OPTION_ARG_NONE, &c->style.scale.local,
      N_("Percentages of the function, not of the whole profile") },
    { "samples", 0, 0, G_OPTION_ARG_NONE, &c->style.scale.of_samples,
      N_("Percentages of samples, not of their periods") },
    { "charge-skid", 0, 0, G_OPTION_ARG_NONE, &c->spec.charge_skid,
      N_("Move imprecise samples to the instruction that ran before") },
    { "no-assembly", 0, 0, G_OPTION_ARG_NONE, &c->style.no_assembly,
      N_("Leave out the instructions") },
    { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &c->baseline_input.path,
      N_("Compare the lines with this earlier recording"), N_("FILE") },
    { "locate-source", 0, 0, G_OPTION_ARG_FILENAME, &c->located,
      N_("Where the function’s source file is now; remembered for its whole tree"), N_("FILE") },
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */
  g_autoptr (GOptionContext) context = hl_cli_context_new (
      argv[0], _ ("SYMBOL"), _ ("Shows a function’s cost by source line and by instruction."));

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  hl_cli_input_add_options (&c->input, context);
  hl_cli_view_add_options (&c->view, context);
  if (!hl_cli_parse (context, argc, argv, 1, error))
    return FALSE;
  c->symbol = argv[1];
  return TRUE;
}

/* A function with a symbol of its own wins over its inlined copies, and needs no debug info. */
static HlAnnotation *
annotate_event (Command *c, guint event)
{
  HlCliView view = c->view;

  for (int inlined = FALSE; inlined <= c->view.query.inline_frames; inlined++)
    {
      g_autoptr (HlAnalysis) analysis = NULL;

      view.query.inline_frames = inlined;
      analysis = hl_cli_view_analyze (&view, c->analyzer, c->snapshot, c->baseline, event);
      c->spec.function = hl_table_find_function (analysis, c->symbol);
      if (c->spec.function)
        return hl_annotation_new (analysis, &c->spec, NULL);
    }
  return NULL;
}

static HlAnnotation *
annotate (Command *c)
{
  HlAnnotation *annotation = NULL;

  for (guint event = 0; event < c->snapshot->n_events && !annotation; event++)
    if (!c->event || g_str_equal (c->event, c->snapshot->events[event].name))
      annotation = annotate_event (c, event);
  return annotation;
}

static gboolean
fetch (HlBinary *binary, const char *file)
{
  g_autoptr (GError) error = NULL;

  hl_cli_notify (file ? _ ("Downloading source code of %s…") : _ ("Downloading debug info for %s…"),
                 hl_binary_get_name (binary));
  if (file ? hl_debuginfod_fetch_source (binary, file, NULL, &error)
           : hl_debuginfod_fetch_debug_info (binary, NULL, &error))
    return TRUE;
  hl_cli_notify ("%s", error->message);
  return FALSE;
}

static void
annotate_again (Command *c, HlAnnotation **annotation)
{
  g_clear_pointer (annotation, hl_annotation_unref);
  *annotation = annotate (c);
}

/* Only what this function needs; while its name is unknown, that may be in any module. */
static void
download (Command *c, HlAnnotation **annotation)
{
  g_autoptr (HlAnalysis) analysis =
      hl_cli_view_analyze (&c->view, c->analyzer, c->snapshot, c->baseline,
                           *annotation ? (*annotation)->series[0].event : 0);
  g_autoptr (GPtrArray) bare = hl_analysis_list_bare_binaries (analysis);
  gboolean has_new_source = FALSE;

  for (guint i = 0; i < bare->len; i++)
    if ((!*annotation || (*annotation)->binary == bare->pdata[i]) && fetch (bare->pdata[i], NULL))
      annotate_again (c, annotation);

  for (guint32 i = 0; *annotation && (*annotation)->binary && i < (*annotation)->n_files; i++)
    if ((*annotation)->files[i].status == HL_SOURCE_MISSING)
      has_new_source |= fetch ((*annotation)->binary, (*annotation)->files[i].name);
  if (has_new_source)
    annotate_again (c, annotation);
}

static gboolean
check_event (const Command *c, GError **error)
{
  for (guint event = 0; c->event && event < c->snapshot->n_events; event++)
    if (g_str_equal (c->event, c->snapshot->events[event].name))
      return TRUE;
  if (c->event)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The recording has no event “%s”"),
                 c->event);
  return !c->event;
}

int
hl_cli_annotate (int argc, char **argv, GError **error)
{
  g_auto (Command) c = { 0 };
  g_autoptr (HlAnnotation) annotation = NULL;

  if (!parse (&c, argc, argv, error) || !(c.snapshot = hl_cli_input_load (&c.input, error))
      || (c.baseline_input.path && !(c.baseline = hl_cli_input_load (&c.baseline_input, error)))
      || !check_event (&c, error))
    return EXIT_FAILURE;

  c.analyzer = hl_analyzer_new ();
  annotation = annotate (&c);
  if (hl_debuginfod_is_configured ())
    download (&c, &annotation);
  if (!annotation)
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
          _ ("No function named “%s” has samples; “hotline-cli report” lists those that do"),
          c.symbol);
      return EXIT_FAILURE;
    }

  if (c.located && annotation->n_files > 0)
    {
      if (!hl_source_mappings_learn (annotation->files[0].name, c.located, error))
        return EXIT_FAILURE;
      annotate_again (&c, &annotation);
    }

  if (c.view.json)
    hl_cli_print_annotation_json (annotation, c.style);
  else
    hl_cli_print_annotation_text (annotation, c.style);
  return EXIT_SUCCESS;
}
