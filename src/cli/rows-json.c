#include "cli/rows-json.h"

static void
describe_key (const HlPlace *place, HlKeys key, JsonObject *object)
{
  const char *name = hl_cli_key_get_name (key);

  if (key == HL_KEY_PID)
    json_object_set_int_member (object, name, place->pid);
  else if (key == HL_KEY_TID)
    json_object_set_int_member (object, name, place->tid);
  else if (key == HL_KEY_CPU)
    json_object_set_int_member (object, name, place->cpu);
  else
    {
      g_autofree char *text = hl_place_dup_text (place, key);
      json_object_set_string_member (object, name, text);
    }
  if (key == HL_KEY_SYMBOL && place->function->inlined)
    json_object_set_boolean_member (object, "inlined", TRUE);
}

static void
describe_cost (const HlAnalysis *analysis, const HlCost *cost, JsonObject *object)
{
  hl_json_set_number (object, "samples", cost->self.samples);
  hl_json_set_number (object, "self", cost->self.period);
  hl_json_set_number (object, "total", cost->total.period);
  json_object_set_double_member (
      object, "self_percent",
      hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, cost->self.period));
  json_object_set_double_member (
      object, "total_percent",
      hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, cost->total.period));
}

static void
describe_change (const HlAnalysis *analysis, const HlRow *row, JsonObject *object)
{
  const HlCost *before = &row->costs[HL_SIDE_BASELINE];
  const HlCost *after = &row->costs[HL_SIDE_CURRENT];

  hl_json_set_number (object, "before", before->self.period);
  hl_json_set_number (object, "after", after->self.period);
  json_object_set_boolean_member (object, "significant",
                                  hl_weights_differ (before->self, after->self));
  json_object_set_double_member (
      object, "before_percent",
      hl_analysis_get_percent (analysis, HL_SIDE_BASELINE, before->self.period));
  json_object_set_double_member (
      object, "after_percent",
      hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, after->self.period));
  hl_json_set_number (object, "before_total", before->total.period);
  hl_json_set_number (object, "after_total", after->total.period);
  json_object_set_boolean_member (object, "total_significant",
                                  hl_weights_differ (before->total, after->total));
}

void
hl_cli_describe_table (const HlCliView *view, const HlTable *table, JsonObject *event)
{
  const HlAnalysis *analysis = table->analysis;
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  const HlSnapshot *snapshot = side->snapshot;

  json_object_set_string_member (event, "name", snapshot->events[side->event].name);
  hl_json_set_number (event, "samples", side->whole.samples);
  hl_json_set_number (event, "period", side->whole.period);
  hl_json_set_number (event, "truncated_stacks",
                      (double) hl_event_totals_count_truncated (&snapshot->totals[side->event]));

  JsonArray *rows = hl_json_add_array (event, "rows");
  for (const HlRow *row = table->rows; row < table->rows + table->n_rows; row++)
    {
      JsonObject *object = hl_json_append_object (rows);

      for (guint i = 0; i < view->n_columns; i++)
        describe_key (row->place, view->columns[i], object);
      if (view->table.kind == HL_TABLE_TREE)
        json_object_set_int_member (object, "depth", row->depth);
      if (hl_analysis_count_sides (analysis) > 1)
        describe_change (analysis, row, object);
      else
        describe_cost (analysis, &row->costs[HL_SIDE_CURRENT], object);
    }
}
