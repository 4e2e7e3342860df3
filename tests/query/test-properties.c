/* What must hold for any profile under any query. */
#include "query/describe.h"
#include "support/made-up.h"
#include "support/support.h"

#define SEED 20260101
#define N_PROFILES 40
#define QUERIES_PER_PROFILE 8
#define EPSILON 1e-6

#define PICK(random, items) ((items)[g_rand_int_range (random, 0, G_N_ELEMENTS (items))])

static HlSnapshot *
random_snapshot (GRand *random)
{
  static const char *const tasks[] = { "a/1/1", "a/1/2", "b/3/3", "b/3/3;[truncated]" };
  static const char *const frames[] = {
    "f@/s/f.c:1",
    "f@/s/f.c:2+g@/s/g.c:3",
    "g@/s/g.c:3",
    "h",
    "libc.so!x",
    "libc.so!y",
    "h@/s/h.c:1+std@/usr/include/std:1",
    "std@/usr/include/std:2+g@/s/g.c:4",
  };
  g_autoptr (GString) text = g_string_new (NULL);

  for (int n = g_rand_int_range (random, 1, 40); n > 0; n--)
    {
      g_string_append (text, PICK (random, tasks));
      for (int depth = g_rand_int_range (random, 1, 9); depth > 0; depth--)
        g_string_append_printf (text, ";%s", PICK (random, frames));
      g_string_append_printf (text, "%s %d\n", g_rand_int_range (random, 0, 4) ? "" : ";kernel!k",
                              g_rand_int_range (random, 1, 9));
    }
  return hl_test_snapshot_new (text->str);
}

static HlQuery
random_query (GRand *random, const HlSnapshot *snapshot)
{
  static const HlViewFilter filters[] = {
    { HL_VIEW_FILTER_TID, FALSE, "2" },
    { HL_VIEW_FILTER_COMM, FALSE, "b" },
    { HL_VIEW_FILTER_DSO, FALSE, "libc.so" },
    { HL_VIEW_FILTER_SYMBOL, FALSE, "g" },
    { HL_VIEW_FILTER_KERNEL },
  };
  HlQuery query = {
    .relative = g_rand_boolean (random),
    .inline_frames = g_rand_boolean (random),
    .my_code = g_rand_boolean (random),
    .history = g_rand_int_range (random, HL_HISTORY_ALL, HL_HISTORY_DECAY + 1),
  };

  for (guint32 n = 0; n < snapshot->samples.length; n += g_rand_int_range (random, 0, 30))
    hl_query_tick (&query, &(HlSnapshot){ .samples.length = n });
  for (int n = g_rand_int_range (random, 0, 3); n > 0; n--)
    {
      HlViewFilter filter = PICK (random, filters);
      hl_query_add_filter (&query, filter.kind, filter.value, g_rand_boolean (random));
    }
  return query;
}

static HlCost
sum_rows (const HlTable *table, guint first, guint depth)
{
  HlCost sum = { 0 };

  for (guint i = first; i < table->n_rows && table->rows[i].depth >= depth; i++)
    if (table->rows[i].depth == depth)
      {
        hl_weight_add (&sum.self, table->rows[i].costs[HL_SIDE_CURRENT].self);
        hl_weight_add (&sum.total, table->rows[i].costs[HL_SIDE_CURRENT].total);
      }
  return sum;
}

static void
check_self_adds_up (HlAnalysis *analysis, HlKeys keys)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  const HlTable *table = make_table (analysis, &(HlTableSpec){ .keys = keys });
  HlWeight self = sum_rows (table, 0, 0).self;

  g_assert_cmpfloat_with_epsilon (self.samples, side->kept.samples, EPSILON);
  if (analysis->query.relative && table->n_rows > 0)
    g_assert_cmpfloat_with_epsilon (
        hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, self.period), 100, EPSILON);
  for (guint i = 0; i < table->n_rows; i++)
    {
      const HlCost *cost = &table->rows[i].costs[HL_SIDE_CURRENT];

      g_assert_cmpfloat (cost->self.samples, <=, cost->total.samples + EPSILON);
      g_assert_cmpfloat (cost->total.samples, <=, side->whole.samples + EPSILON);
    }
}

static void
check_tree_adds_up (HlAnalysis *analysis, gboolean fold_recursion)
{
  const HlTable *tree =
      make_table (analysis, &(HlTableSpec){ HL_TABLE_TREE, .fold_recursion = fold_recursion,
                                            .expand_all = TRUE });

  g_assert_cmpfloat_with_epsilon (sum_rows (tree, 0, 0).total.samples,
                                  analysis->sides[HL_SIDE_CURRENT].kept.samples, EPSILON);
  for (guint i = 0; i < tree->n_rows; i++)
    {
      const HlCost *cost = &tree->rows[i].costs[HL_SIDE_CURRENT];
      HlCost children = sum_rows (tree, i + 1, tree->rows[i].depth + 1);

      g_assert_cmpfloat_with_epsilon (cost->total.samples,
                                      cost->self.samples + children.total.samples, EPSILON);
    }
}

/* Works a function's cost out the slow way, from the rows of the whole tree. */
static HlCost
sum_in_tree (const HlTable *tree, const HlFunction *function)
{
  HlCost sum = { 0 };
  guint inside_depth = G_MAXUINT;

  for (const HlRow *row = tree->rows; row < tree->rows + tree->n_rows; row++)
    {
      if (row->depth <= inside_depth)
        inside_depth = G_MAXUINT;
      if (row->place->function != function)
        continue;
      hl_weight_add (&sum.self, row->costs[HL_SIDE_CURRENT].self);
      if (inside_depth == G_MAXUINT)
        hl_weight_add (&sum.total, row->costs[HL_SIDE_CURRENT].total);
      inside_depth = MIN (inside_depth, row->depth);
    }
  return sum;
}

static void
check_views_agree (HlAnalysis *analysis)
{
  const HlTable *flat = make_table (analysis, FUNCTIONS);
  const HlTable *tree = make_table (analysis, &(HlTableSpec){ HL_TABLE_TREE, .expand_all = TRUE });
  const HlTable *grouped =
      make_table (analysis, &(HlTableSpec){ .keys = HL_KEY_TID | HL_KEY_SYMBOL });

  for (const HlRow *row = flat->rows; row < flat->rows + flat->n_rows; row++)
    {
      const HlFunction *function = row->place->function;
      HlCost cost = row->costs[HL_SIDE_CURRENT];
      const HlTable *callers =
          make_table (analysis, &(HlTableSpec){ HL_TABLE_CALLERS, .function = function });

      g_assert_cmpfloat_with_epsilon (sum_in_tree (tree, function).self.samples, cost.self.samples,
                                      EPSILON);
      g_assert_cmpfloat_with_epsilon (sum_in_tree (tree, function).total.samples,
                                      cost.total.samples, EPSILON);
      g_assert_cmpfloat_with_epsilon (sum_in_tree (grouped, function).total.samples,
                                      cost.total.samples, EPSILON);
      g_assert_cmpfloat (sum_rows (callers, 0, 0).total.samples, <=, cost.total.samples + EPSILON);
    }
}

static void
test_properties (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (int n = 0; n < N_PROFILES; n++)
    {
      g_autoptr (HlSnapshot) snapshot = random_snapshot (random);
      g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();

      /* One analyzer for them all, so that what an earlier query cached is tested too. */
      for (int q = 0; q < QUERIES_PER_PROFILE; q++)
        {
          HlQuery query = random_query (random, snapshot);
          g_autoptr (HlAnalysis) analysis = hl_analysis_new (analyzer, snapshot, NULL, &query);

          check_self_adds_up (analysis, g_rand_int_range (random, 1, 2 * HL_KEY_SRCLINE));
          check_tree_adds_up (analysis, g_rand_boolean (random));
          check_views_agree (analysis);
        }
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/query/properties", test_properties);
  return g_test_run ();
}
