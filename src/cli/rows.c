#include "cli/rows.h"

#include "cli/rows-json.h"
#include "cli/rows-text.h"

void
hl_cli_print_view (const HlCliView *view, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                   HlSnapshot *baseline)
{
  g_autoptr (JsonObject) root = json_object_new ();
  JsonArray *events = hl_json_add_array (root, "events");
  guint always_shown = hl_snapshot_find_sampled_event (snapshot);

  for (guint event = 0; event < snapshot->n_events; event++)
    {
      if (!view->json && event != always_shown && snapshot->totals[event].n_samples == 0)
        continue;
      if (baseline != NULL
          && hl_snapshot_find_same_event (baseline, snapshot, event) == baseline->n_events)
        continue;

      g_autoptr (HlAnalysis) analysis =
          hl_cli_view_analyze (view, analyzer, snapshot, baseline, event);
      g_autoptr (HlTable) table = hl_cli_view_make_table (view, analysis);

      if (view->json)
        hl_cli_describe_table (view, table, hl_json_append_object (events));
      else
        hl_cli_print_table (view, table);
    }
  if (view->json)
    {
      hl_json_set_number (root, "lost", (double) snapshot->info.n_lost);
      hl_json_set_number (root, "throttled", (double) snapshot->info.n_throttled);
      hl_json_print (root);
    }
}
