/* Times each switch on a profile of a million samples in 100,000 functions. Given a path, it
 * writes that profile there instead, for main-loop. */
#include "query/charts/activity.h"
#include "query/charts/flame.h"
#include "query/table.h"
#include "support/made-up.h"

#include <stdio.h>

#define N_MODULES 20
#define N_FUNCTIONS 100000
#define N_STACKS 200000
#define SAMPLES_PER_STACK 5

typedef struct
{
  HlAnalyzer *analyzer;
  HlSnapshot *snapshot;
} Bench;

static void
append_function (GString *text, int function)
{
  int module = function % N_MODULES;

  g_string_append_printf (text, ";%s%d!f%d", module < 2 ? "own" : "lib", module, function);
}

/* Function n is called by n / 4, so that stacks are about nine deep and share their outer part. */
static void
append_callers (GString *text, int function)
{
  if (function > 0)
    append_callers (text, function / 4);
  append_function (text, function);
}

static char *
make_up_profile (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GString *text = g_string_new (NULL);

  for (int i = 0; i < N_STACKS; i++)
    {
      g_string_append_printf (text, "app/1/%d", g_rand_int_range (random, 1, 5));
      append_callers (text, g_rand_int_range (random, 0, N_FUNCTIONS / 4));
      append_function (text, i % N_FUNCTIONS);
      g_string_append_printf (text, " %d\n", g_rand_int_range (random, 1, 2 * SAMPLES_PER_STACK));
    }
  return g_string_free (text, FALSE);
}

/* Each computes a view, and returns how many rows, boxes or lanes it has. */
typedef guint (*View) (HlAnalysis *analysis, gconstpointer spec);

static guint
make_table (HlAnalysis *analysis, gconstpointer spec)
{
  g_autoptr (HlTable) table = hl_table_new (analysis, spec);

  return table->n_rows;
}

static guint
make_flame (HlAnalysis *analysis, gconstpointer spec)
{
  HlTree *tree = hl_tree_get (analysis, HL_KEY_COMM | HL_KEY_DSO | HL_KEY_SYMBOL, FALSE);
  g_autoptr (HlFlame) flame = hl_flame_new (tree, spec);

  return flame->n_boxes;
}

static guint
make_timeline (HlAnalysis *analysis, gconstpointer spec)
{
  g_autoptr (HlActivity) activity = hl_activity_new (analysis, spec);

  return activity->n_lanes;
}

static void
measure_view (const Bench *bench, const char *name, const HlQuery *query, View view,
              gconstpointer spec)
{
  printf ("| %s |", name);
  for (int round = 0; round < 2; round++)
    {
      gint64 start_us = g_get_monotonic_time ();
      g_autoptr (HlAnalysis) analysis =
          hl_analysis_new (bench->analyzer, bench->snapshot, NULL, query);
      guint n_rows = view (analysis, spec);

      printf (" %.0f ms |", (double) (g_get_monotonic_time () - start_us) / 1000);
      if (round == 1)
        printf (" %u |\n", n_rows);
    }
}

static void
measure (const Bench *bench, const char *name, const HlQuery *query, const HlTableSpec *spec)
{
  measure_view (bench, name, query, make_table, spec);
}

static void
measure_filter (const Bench *bench, const char *name, HlViewFilterKind kind, const char *value)
{
  HlQuery query = { 0 };

  hl_query_add_filter (&query, kind, value, TRUE);
  measure (bench, name, &query, &(HlTableSpec){ .keys = HL_KEY_DSO | HL_KEY_SYMBOL });
}

int
main (int argc, char **argv)
{
  g_autofree char *profile = make_up_profile ();

  if (argc > 1)
    {
      hl_test_write_recording (profile, argv[1]);
      return 0;
    }

  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  g_autoptr (HlSnapshot) snapshot = hl_test_snapshot_new (profile);
  const Bench bench = { analyzer, snapshot };
  const HlKeys keys = HL_KEY_DSO | HL_KEY_SYMBOL;
  const HlTableSpec flat = { .keys = keys };
  const HlQuery all = { 0 };
  HlQuery decay = { .history = HL_HISTORY_DECAY };

  for (guint32 n = 0; n < snapshot->samples.length; n += snapshot->samples.length / 60)
    hl_query_tick (&decay, &(HlSnapshot){ .samples.length = n });

  printf ("| change | first time | again | rows |\n|---|---|---|---|\n");
  measure (&bench, "open", &all, &flat);
  measure (&bench, "Relative", &(HlQuery){ .relative = TRUE }, &flat);
  measure (&bench, "Decay", &decay, &flat);
  measure (&bench, "range", &(HlQuery){ .to_ns = snapshot->end_ns / 10 * 9 }, &flat);
  measure_filter (&bench, "hide a thread", HL_VIEW_FILTER_TID, "2");
  measure_filter (&bench, "hide a module", HL_VIEW_FILTER_DSO, "lib5");
  measure_filter (&bench, "hide a function", HL_VIEW_FILTER_SYMBOL, "f77");
  measure (&bench, "sort by Total", &all, &(HlTableSpec){ .keys = keys, .order = HL_ORDER_TOTAL });
  measure (&bench, "sort by name", &all, &(HlTableSpec){ .keys = keys, .order = HL_ORDER_NAME });
  measure (&bench, "search", &all, &(HlTableSpec){ .keys = keys, .search = "F1" });
  measure (&bench, "Tree", &all, &(HlTableSpec){ HL_TABLE_TREE });
  measure (&bench, "inlined functions", &(HlQuery){ .inline_frames = TRUE }, &flat);
  measure (&bench, "My Code", &(HlQuery){ .my_code = TRUE }, &flat);
  measure (&bench, "group by process", &all,
           &(HlTableSpec){ .keys = keys, .groups = { HL_KEY_PID, HL_KEY_DSO } });
  measure_view (&bench, "Flame", &all, make_flame, &(HlFlameSpec){ .min_width = 1.0 / 4096 });
  measure_view (&bench, "search in Flame", &all, make_flame,
                &(HlFlameSpec){ .search = "F1", .min_width = 1.0 / 4096 });
  measure_view (&bench, "timeline", &all, make_timeline,
                &(HlActivitySpec){ .max_buckets = 800, .max_lanes = 64 });
  return 0;
}
