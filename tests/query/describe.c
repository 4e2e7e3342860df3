#include "query/describe.h"

#include "support/made-up.h"

HlAnalysis *
analyze_snapshots (HlSnapshot *snapshot, HlSnapshot *baseline, const HlQuery *query)
{
  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  HlAnalysis *analysis = hl_analysis_new (analyzer, snapshot, baseline, query);

  g_test_queue_destroy ((GDestroyNotify) hl_analysis_unref, analysis);
  return analysis;
}

HlAnalysis *
analyze (const char *made_up, const HlQuery *query)
{
  g_autoptr (HlSnapshot) snapshot = hl_test_snapshot_new (made_up);

  return analyze_snapshots (snapshot, NULL, query);
}

const HlTable *
make_table (HlAnalysis *analysis, const HlTableSpec *spec)
{
  HlTable *table = hl_table_new (analysis, spec);

  g_test_queue_destroy ((GDestroyNotify) hl_table_unref, table);
  return table;
}

const char *
describe (HlAnalysis *analysis, const HlTableSpec *spec)
{
  const HlTable *table = make_table (analysis, spec);
  GString *text = g_string_new (NULL);

  for (const HlRow *row = table->rows; row < table->rows + table->n_rows; row++)
    {
      HlKeys finest = 1 << (g_bit_storage (row->place->keys) - 1);
      g_autofree char *name = hl_place_dup_text (row->place, finest);
      const HlCost *cost = &row->costs[HL_SIDE_CURRENT];

      g_string_append_printf (text, "%*s%s %g/%g\n", row->depth, "", name, cost->self.samples,
                              cost->total.samples);
    }
  g_test_queue_free (text->str);
  return g_string_free (text, FALSE);
}
