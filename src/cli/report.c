#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/report-stat.h"
#include "cli/rows.h"

#include <glib/gi18n.h>

int
hl_cli_report (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context =
      hl_cli_context_new (argv[0], NULL, _ ("Shows where a recording spent its time."));
  g_auto (HlCliInput) input = { 0 };
  g_auto (HlCliView) view = { 0 };
  HlCliReportStat stat;

  hl_cli_input_add_options (&input, context);
  hl_cli_report_stat_add_options (&stat, context);
  hl_cli_view_add_options (&view, context);
  if (!hl_cli_parse (context, argc, argv, 0, error))
    return EXIT_FAILURE;
  if (stat.wanted)
    return hl_cli_report_stat (&stat, hl_cli_input_get_path (&input), view.json, error)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;

  g_autoptr (HlSnapshot) snapshot = hl_cli_input_load (&input, error);
  if (snapshot == NULL)
    return EXIT_FAILURE;

  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  hl_cli_print_view (&view, analyzer, snapshot, NULL);
  return EXIT_SUCCESS;
}
