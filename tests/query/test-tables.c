#include "query/describe.h"
#include "support/made-up.h"
#include "support/support.h"

static const HlQuery all;

static const char recursive[] = "app;main;walk;walk;leaf 4\n"
                                "app;main;walk;visit;walk 2\n"
                                "app;main;leaf 1\n";

static void
test_total_counts_recursion_once (void)
{
  g_assert_cmpstr (describe (analyze (recursive, &all), FUNCTIONS), ==,
                   "leaf 5/5\nwalk 2/6\nmain 0/7\nvisit 0/2\n");
}

static void
test_orders (void)
{
  HlAnalysis *analysis = analyze (recursive, &all);
  HlTableSpec spec = { .keys = HL_KEY_SYMBOL, .order = HL_ORDER_TOTAL };

  g_assert_cmpstr (describe (analysis, &spec), ==, "main 0/7\nwalk 2/6\nleaf 5/5\nvisit 0/2\n");
  spec.order = HL_ORDER_NAME;
  spec.reverse = TRUE;
  g_assert_cmpstr (describe (analysis, &spec), ==, "walk 2/6\nvisit 0/2\nmain 0/7\nleaf 5/5\n");
}

static void
test_limits (void)
{
  HlAnalysis *analysis = analyze (recursive, &all);

  g_assert_cmpstr (
      describe (analysis, &(HlTableSpec){ .keys = HL_KEY_SYMBOL, .percent_limit = 80 }), ==,
      "walk 2/6\nmain 0/7\n");
  g_assert_cmpstr (describe (analysis, &(HlTableSpec){ .keys = HL_KEY_SYMBOL, .max_rows = 1 }), ==,
                   "leaf 5/5\n");
  g_assert_cmpstr (describe (analysis, &(HlTableSpec){ .keys = HL_KEY_SYMBOL, .search = "VIS" }),
                   ==, "visit 0/2\n");
}

static void
test_tree_opens_hottest_path (void)
{
  HlAnalysis *analysis = analyze (recursive, &all);
  HlTableSpec spec = { HL_TABLE_TREE, .order = HL_ORDER_TOTAL };

  g_assert_cmpstr (describe (analysis, &spec), ==,
                   "main 0/7\n walk 0/6\n  walk 0/4\n   leaf 4/4\n  visit 0/2\n leaf 1/1\n");
  spec.fold_recursion = TRUE;
  g_assert_cmpstr (describe (analysis, &spec), ==, "main 0/7\n walk 2/6\n  leaf 4/4\n leaf 1/1\n");
}

static void
test_callers_and_callees (void)
{
  HlAnalysis *analysis = analyze (recursive, &all);
  HlTableSpec spec = { HL_TABLE_CALLERS, .function = hl_table_find_function (analysis, "walk"),
                       .order = HL_ORDER_TOTAL };

  g_assert_cmpstr (describe (analysis, &spec), ==, "walk 0/4\nvisit 2/2\n");
  spec.kind = HL_TABLE_CALLEES;
  g_assert_cmpstr (describe (analysis, &spec), ==, "walk 0/4\nvisit 0/2\n");
}

static void
test_row_expands_into_callers (void)
{
  HlAnalysis *analysis = analyze (recursive, &all);
  g_autoptr (GArray) expanded = g_array_new (FALSE, FALSE, sizeof (guint64));
  HlTableSpec spec = { .keys = HL_KEY_SYMBOL, .max_rows = 4, .expanded = expanded };

  g_array_append_val (expanded, make_table (analysis, &spec)->rows[0].id);
  g_array_append_val (expanded, make_table (analysis, &spec)->rows[1].id);
  g_assert_cmpstr (describe (analysis, &spec), ==, "leaf 5/5\n walk 4/4\n  walk 4/4\n main 1/1\n");
}

static void
test_groups (void)
{
  HlAnalysis *analysis = analyze ("sh/7;main 1\n"
                                  "cc1/7;main;libc.so!copy 4\n"
                                  "ld/9;main 2\n",
                                  &all);
  HlTableSpec spec = { .keys = HL_KEY_SYMBOL, .groups = { HL_KEY_PID, HL_KEY_DSO } };

  g_assert_cmpstr (describe (analysis, &spec), ==, "7:cc1 5/5\n9:ld 2/2\n");
  spec.expand_all = TRUE;
  g_assert_cmpstr (describe (analysis, &spec), ==,
                   "7:cc1 5/5\n libc.so 4/4\n  copy 4/4\n app 1/5\n  main 1/5\n"
                   "9:ld 2/2\n app 2/2\n  main 2/2\n");
  spec.expand_all = FALSE;
  spec.search = "copy";
  g_assert_cmpstr (describe (analysis, &spec), ==, "7:cc1 5/5\n libc.so 4/4\n  copy 4/4\n");
}

static void
test_truncated_is_no_root (void)
{
  HlAnalysis *analysis = analyze ("app;main;work 1\napp;[truncated];work 2\n", &all);

  g_assert_cmpstr (describe (analysis, &(HlTableSpec){ HL_TABLE_TREE, .order = HL_ORDER_TOTAL }),
                   ==, "[truncated] 0/2\n work 2/2\nmain 0/1\n");
}

static const char inlining[] =
    "app;main@/src/a.cc:9;sort@/usr/include/algo:5+less@/src/a.cc:3+swap@/usr/include/move:2 4\n"
    "app;main@/src/a.cc:9;sort@/usr/include/algo:7 2\n"
    "app;main@/src/a.cc:10+push@/usr/include/vector:4;libc.so!malloc;kernel!fault 1\n";

static void
test_inlined_functions (void)
{
  g_assert_cmpstr (describe (analyze (inlining, &all), FUNCTIONS), ==,
                   "sort 6/6\nfault 1/1\nmain 0/7\nmalloc 0/1\n");
  g_assert_cmpstr (describe (analyze (inlining, &(HlQuery){ .inline_frames = TRUE }), FUNCTIONS),
                   ==, "swap 4/4\nsort 2/6\nfault 1/1\nmain 0/7\nless 0/4\npush 0/1\nmalloc 0/1\n");
}

static void
test_my_code (void)
{
  for (gboolean inline_frames = FALSE; inline_frames <= TRUE; inline_frames++)
    {
      HlAnalysis *analysis =
          analyze (inlining, &(HlQuery){ .my_code = TRUE, .inline_frames = inline_frames });

      g_assert_cmpstr (describe (analysis, FUNCTIONS), ==, "less 4/4\nmain 3/7\nsort 0/4\n");
      g_assert_cmpstr (describe (analysis, &(HlTableSpec){ .keys = HL_KEY_SRCLINE }), ==,
                       "a.cc:3 4/4\na.cc:9 2/6\na.cc:10 1/1\nalgo:5 0/4\n");
    }
}

static void
test_compare_matches_names (void)
{
  g_autoptr (HlSnapshot) before = hl_test_snapshot_new ("old;old!main;old!work.isra.0 200\n"
                                                        "old;old!main;old!rest 190\n");
  g_autoptr (HlSnapshot) after = hl_test_snapshot_new ("new;new!main;new!rest 210\n"
                                                       "new;new!main;new!work.constprop.1 400\n");
  const HlTable *table = make_table (analyze_snapshots (after, before, &all), FUNCTIONS);
  const HlCost *work = table->rows[0].costs;
  const HlCost *rest = table->rows[1].costs;

  g_assert_cmpuint (table->n_rows, ==, 3);
  g_assert_cmpstr (hl_function_get_name (table->rows[0].place->function, HL_NAME_PLAIN), ==,
                   "work");
  g_assert_cmpfloat (work[HL_SIDE_BASELINE].self.samples, ==, 200);
  g_assert_cmpfloat (work[HL_SIDE_CURRENT].self.samples, ==, 400);
  g_assert_true (hl_weights_differ (work[HL_SIDE_BASELINE].self, work[HL_SIDE_CURRENT].self));
  g_assert_false (hl_weights_differ (rest[HL_SIDE_BASELINE].self, rest[HL_SIDE_CURRENT].self));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/table/total-counts-recursion-once", test_total_counts_recursion_once);
  g_test_add_func ("/table/orders", test_orders);
  g_test_add_func ("/table/limits", test_limits);
  g_test_add_func ("/table/tree-opens-hottest-path", test_tree_opens_hottest_path);
  g_test_add_func ("/table/callers-and-callees", test_callers_and_callees);
  g_test_add_func ("/table/row-expands-into-callers", test_row_expands_into_callers);
  g_test_add_func ("/table/groups", test_groups);
  g_test_add_func ("/table/truncated-is-no-root", test_truncated_is_no_root);
  g_test_add_func ("/table/inlined-functions", test_inlined_functions);
  g_test_add_func ("/table/my-code", test_my_code);
  g_test_add_func ("/table/compare-matches-names", test_compare_matches_names);
  return g_test_run ();
}
