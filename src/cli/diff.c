#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/rows.h"

#include <glib/gi18n.h>

static gboolean
check_comparable (const HlSnapshot *before, const HlSnapshot *after, GError **error)
{
  for (guint event = 0; event < after->n_events; event++)
    if (hl_snapshot_find_same_event (before, after, event) < before->n_events)
      return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                       _ ("The two recordings have no event in common"));
  return FALSE;
}

int
hl_cli_diff (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context =
      hl_cli_context_new (argv[0], _ ("BEFORE AFTER"), _ ("Compares two recordings."));
  g_auto (HlCliView) view = { 0 };

  hl_cli_view_add_options (&view, context);
  view.table.order = HL_ORDER_CHANGE;
  if (!hl_cli_parse (context, argc, argv, 2, error))
    return EXIT_FAILURE;

  g_auto (HlCliInput) before_input = { g_strdup (argv[1]) };
  g_auto (HlCliInput) after_input = { g_strdup (argv[2]) };
  g_autoptr (HlSnapshot) before = hl_cli_input_load (&before_input, error);
  g_autoptr (HlSnapshot) after = before != NULL ? hl_cli_input_load (&after_input, error) : NULL;
  if (after == NULL || !check_comparable (before, after, error))
    return EXIT_FAILURE;

  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  hl_cli_print_view (&view, analyzer, after, before);
  return EXIT_SUCCESS;
}
