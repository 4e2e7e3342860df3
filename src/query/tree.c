#include "query/tree.h"

#include "base/memory.h"
#include "query/analyzer.h"

typedef struct
{
  HlTree tree;
  HlKeys keys;
  gboolean fold_recursion;
  HlColumn nodes, places; /* shared, so that later trees may grow theirs */

  /* Made on first use. A node's children are children[starts[node]] up to the next node's. */
  guint32 *starts, *children;
  guint8 *sorted;
} Tree;

static HlCost *
sum_costs (const HlTree *tree, const HlAnalysisSide *side, const guint32 *trace_nodes)
{
  HlCost *costs = hl_new_table (HlCost, tree->n_nodes);

  for (guint32 trace = 1; trace < side->snapshot->traces.length; trace++)
    hl_weight_add (&costs[trace_nodes[trace]].self, side->weights[trace]);
  for (guint32 node = tree->n_nodes - 1; node > 0; node--)
    {
      hl_weight_add (&costs[node].total, costs[node].self);
      hl_weight_add (&costs[tree->nodes[node].parent].total, costs[node].total);
    }
  return costs;
}

static HlPathsStyle
get_style (const HlQuery *query, HlKeys keys, gboolean fold_recursion)
{
  HlPathsStyle style = { keys, hl_query_get_show_flags (query), fold_recursion };

  if ((keys & HL_KEY_SRCLINE) != 0)
    style.show |= HL_SHOW_LINES;
  return style;
}

static Tree *
build_tree (HlAnalysis *analysis, HlKeys keys, gboolean fold_recursion)
{
  HlAnalyzer *analyzer = analysis->analyzer;
  const guint32 *trace_nodes[HL_N_SIDES] = { NULL };
  guint n_sides = hl_analysis_count_sides (analysis);
  Tree *self = g_new0 (Tree, 1);

  hl_analyzer_prepare (analysis);
  HlPaths *paths =
      hl_analyzer_get_paths (analyzer, get_style (&analysis->query, keys, fold_recursion));
  for (HlSide side = 0; side < n_sides; side++)
    trace_nodes[side] =
        hl_paths_add_traces (paths, analysis, side, hl_analyzer_get_frames (analyzer, side));

  self->keys = keys;
  self->fold_recursion = fold_recursion;
  self->nodes = hl_column_share (hl_paths_get_nodes (paths));
  self->places = hl_column_share (hl_places_get_all (hl_analyzer_get_places (analyzer)));
  self->tree = (HlTree){
    .analysis = analysis,
    .n_nodes = self->nodes.length,
    .n_places = self->places.length,
    .nodes = self->nodes.items,
    .places = self->places.items,
  };
  for (HlSide side = 0; side < n_sides; side++)
    self->tree.costs[side] = sum_costs (&self->tree, &analysis->sides[side], trace_nodes[side]);
  return self;
}

static void
free_tree (gpointer data)
{
  Tree *self = data;

  for (HlSide side = 0; side < HL_N_SIDES; side++)
    g_free (self->tree.costs[side]);
  hl_column_clear (&self->nodes);
  hl_column_clear (&self->places);
  g_free (self->starts);
  g_free (self->children);
  g_free (self->sorted);
  g_free (self);
}

HlTree *
hl_tree_get (HlAnalysis *analysis, HlKeys keys, gboolean fold_recursion)
{
  if (analysis->trees == NULL)
    analysis->trees = g_ptr_array_new_with_free_func (free_tree);
  for (guint i = 0; i < analysis->trees->len; i++)
    {
      Tree *known = analysis->trees->pdata[i];
      if (known->keys == keys && known->fold_recursion == fold_recursion)
        return &known->tree;
    }

  Tree *built = build_tree (analysis, keys, fold_recursion);
  g_ptr_array_add (analysis->trees, built);
  return &built->tree;
}

static void
index_children (Tree *self)
{
  const HlTree *tree = &self->tree;

  self->starts = g_new0 (guint32, tree->n_nodes + 1);
  self->children = g_new (guint32, tree->n_nodes);
  self->sorted = g_new0 (guint8, tree->n_nodes);
  for (guint32 node = 1; node < tree->n_nodes; node++)
    self->starts[tree->nodes[node].parent] += hl_tree_has_weight (tree, node);
  for (guint32 node = 1; node <= tree->n_nodes; node++)
    self->starts[node] += self->starts[node - 1];
  for (guint32 node = tree->n_nodes - 1; node > 0; node--)
    if (hl_tree_has_weight (tree, node))
      self->children[--self->starts[tree->nodes[node].parent]] = node;
}

static gint
compare_heaviest_first (gconstpointer node_a, gconstpointer node_b, gpointer data)
{
  const HlCost *costs = data;
  double a = costs[*(const guint32 *) node_a].total.period;
  double b = costs[*(const guint32 *) node_b].total.period;

  return (a < b) - (a > b);
}

const guint32 *
hl_tree_get_children (HlTree *tree, guint32 node, guint *n_children)
{
  Tree *self = (Tree *) tree;

  if (self->starts == NULL)
    index_children (self);

  guint32 *children = &self->children[self->starts[node]];
  *n_children = self->starts[node + 1] - self->starts[node];
  if (*n_children > 1 && !self->sorted[node])
    g_qsort_with_data (children, (gint) *n_children, sizeof *children, compare_heaviest_first,
                       tree->costs[HL_SIDE_CURRENT]);
  self->sorted[node] = TRUE;
  return children;
}
