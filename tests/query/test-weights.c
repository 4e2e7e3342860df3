#include "query/describe.h"
#include "support/made-up.h"
#include "support/support.h"

static const char phases[] = "app;first 64\napp;second 16\napp;third 8\n";

/* The clock is injected: a refresh is the number of samples that there were at that moment. */
static HlQuery
refreshed_at (HlHistory history, const guint32 *n_samples, guint n_refreshes)
{
  HlQuery query = { .history = history };

  for (guint i = 0; i < n_refreshes; i++)
    hl_query_tick (&query, &(HlSnapshot){ .samples.length = n_samples[i] });
  return query;
}

static const char *
describe_history (HlHistory history, guint n_refreshes)
{
  HlQuery query = refreshed_at (history, (const guint32[]){ 64, 80, 88, 88 }, n_refreshes);

  return describe (analyze (phases, &query), FUNCTIONS);
}

static void
test_zero (void)
{
  g_assert_cmpstr (describe_history (HL_HISTORY_ZERO, 1), ==, "first 64/64\n");
  g_assert_cmpstr (describe_history (HL_HISTORY_ZERO, 2), ==, "second 16/16\n");
  g_assert_cmpstr (describe_history (HL_HISTORY_ZERO, 4), ==, "");
}

static void
test_decay (void)
{
  g_assert_cmpstr (describe_history (HL_HISTORY_DECAY, 2), ==, "first 56/56\nsecond 16/16\n");
  g_assert_cmpstr (describe_history (HL_HISTORY_DECAY, 3), ==,
                   "first 49/49\nsecond 14/14\nthird 8/8\n");
  g_assert_cmpstr (describe_history (HL_HISTORY_DECAY, 4), ==,
                   "first 42.875/42.875\nsecond 12.25/12.25\nthird 7/7\n");
}

static void
test_all (void)
{
  g_assert_cmpstr (describe_history (HL_HISTORY_ALL, 4), ==,
                   "first 64/64\nsecond 16/16\nthird 8/8\n");
}

static void
test_range_overrides_history (void)
{
  HlQuery query = refreshed_at (HL_HISTORY_ZERO, (const guint32[]){ 80, 88 }, 2);

  query.from_ns = 61 * HL_MADE_UP_PERIOD_NS;
  query.to_ns = 67 * HL_MADE_UP_PERIOD_NS;
  HlAnalysis *analysis = analyze (phases, &query);
  g_assert_cmpstr (describe (analysis, FUNCTIONS), ==, "first 4/4\nsecond 2/2\n");
  g_assert_cmpfloat (analysis->sides[HL_SIDE_CURRENT].whole.samples, ==, 6);
}

static void
test_absolute_and_relative (void)
{
  for (gboolean relative = FALSE; relative <= TRUE; relative++)
    {
      HlQuery query = { .relative = relative };

      hl_query_add_filter (&query, HL_VIEW_FILTER_COMM, "cc1", FALSE);
      hl_query_add_filter (&query, HL_VIEW_FILTER_COMM, "gcc", FALSE);
      HlAnalysis *analysis = analyze ("cc1;f 7419\ngcc;f 761\nas;f 1820\n", &query);
      const HlTable *table = make_table (analysis, &(HlTableSpec){ .keys = HL_KEY_COMM });
      double cc1 = table->rows[0].costs[HL_SIDE_CURRENT].self.period;

      g_assert_cmpuint (table->n_rows, ==, 2);
      g_assert_cmpfloat_with_epsilon (hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, cc1),
                                      relative ? 90.70 : 74.19, 0.005);
      g_assert_cmpfloat (analysis->sides[HL_SIDE_CURRENT].whole.samples, ==,
                         relative ? 8180 : 10000);
    }
}

static void
test_filters (void)
{
  static const char text[] = "a/1/1;one 1\na/1/2;libc.so!two 2\nb/3/3;one;kernel!four 4\n";
  static const struct
  {
    HlViewFilter filter;
    double n_kept;
  } cases[] = {
    { { HL_VIEW_FILTER_PID, FALSE, "1" }, 3 },      { { HL_VIEW_FILTER_TID, FALSE, "2" }, 2 },
    { { HL_VIEW_FILTER_COMM, TRUE, "a" }, 4 },      { { HL_VIEW_FILTER_DSO, FALSE, "libc.so" }, 2 },
    { { HL_VIEW_FILTER_SYMBOL, FALSE, "one" }, 1 }, { { HL_VIEW_FILTER_KERNEL, TRUE }, 3 },
    { { HL_VIEW_FILTER_KERNEL, FALSE }, 4 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      HlViewFilter filter = cases[i].filter;
      HlQuery query = { 0 };

      hl_query_add_filter (&query, filter.kind, filter.value, filter.exclude);
      g_assert_cmpfloat (analyze (text, &query)->sides[HL_SIDE_CURRENT].kept.samples, ==,
                         cases[i].n_kept);
    }
}

static void
test_budget_forgets_oldest (void)
{
  g_autoptr (HlSnapshot) snapshot = hl_test_snapshot_new_within (
      "old;main;early 50000\nnew;main;late 9000\nnew;main;last 100\n", (gsize) 512 * 1024);
  guint32 n_kept = snapshot->samples.length;
  g_autofree char *expected =
      g_strdup_printf ("late %u/%u\nlast 100/100\nmain 0/%u\n", n_kept - 100, n_kept - 100, n_kept);

  g_assert_cmpuint (n_kept, <=, 9100);
  g_assert_cmpuint (snapshot->n_forgotten + n_kept, ==, 59100);
  g_assert_cmpuint (snapshot->totals[0].n_samples, ==, 59100);
  g_assert_cmpuint (snapshot->start_ns, ==, (snapshot->n_forgotten + 1) * HL_MADE_UP_PERIOD_NS);
  g_assert_cmpstr (describe (analyze_snapshots (snapshot, NULL, &(HlQuery){ 0 }), FUNCTIONS), ==,
                   expected);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/weights/zero", test_zero);
  g_test_add_func ("/weights/decay", test_decay);
  g_test_add_func ("/weights/all", test_all);
  g_test_add_func ("/weights/range-overrides-history", test_range_overrides_history);
  g_test_add_func ("/weights/absolute-and-relative", test_absolute_and_relative);
  g_test_add_func ("/weights/filters", test_filters);
  g_test_add_func ("/weights/budget-forgets-oldest", test_budget_forgets_oldest);
  return g_test_run ();
}
