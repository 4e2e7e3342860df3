#include "query/calls.h"

#include "base/id-map.h"

/* What subtracting decayed weights may leave of nothing. */
#define NO_SAMPLES 1e-10

static void
append_node (GArray *calls, const HlTree *tree, guint32 node)
{
  HlCall call = { node };

  for (HlSide side = 0; side < hl_analysis_count_sides (tree->analysis); side++)
    call.costs[side] = tree->costs[side][node];
  g_array_append_val (calls, call);
}

/* Leaves each call only the samples that do not come to its place again further in. */
static void
subtract_recursion (GArray *calls, const HlTree *tree, guint32 place)
{
  g_auto (HlIdMap) numbers = { 0 };
  guint n_kept = 0;

  for (guint i = 0; i < calls->len; i++)
    {
      const HlCall *call = &g_array_index (calls, HlCall, i);
      guint32 above = call->node;

      hl_id_map_intern (&numbers, call->node, i + 1);
      if (tree->nodes[call->node].outermost)
        continue;
      do
        above = tree->nodes[above].parent;
      while (tree->nodes[above].place != place);

      HlCall *outer = &g_array_index (calls, HlCall, hl_id_map_lookup (&numbers, above) - 1);
      for (HlSide side = 0; side < HL_N_SIDES; side++)
        {
          outer->costs[side].total.period -= call->costs[side].total.period;
          outer->costs[side].total.samples -= call->costs[side].total.samples;
        }
    }

  for (guint i = 0; i < calls->len; i++)
    {
      HlCall call = g_array_index (calls, HlCall, i);
      if (call.costs[HL_SIDE_CURRENT].total.samples > NO_SAMPLES
          || call.costs[HL_SIDE_BASELINE].total.samples > NO_SAMPLES)
        g_array_index (calls, HlCall, n_kept++) = call;
    }
  g_array_set_size (calls, n_kept);
}

GArray *
hl_calls_start (HlTree *tree, guint32 place, HlDirection direction)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (HlCall));

  for (guint32 node = 1; node < tree->n_nodes; node++)
    if (tree->nodes[node].place == place && hl_tree_has_weight (tree, node)
        && (direction == HL_TO_CALLERS || tree->nodes[node].outermost))
      append_node (calls, tree, node);
  if (direction == HL_TO_CALLERS)
    subtract_recursion (calls, tree, place);
  return calls;
}

gboolean
hl_calls_can_step (HlTree *tree, guint32 node, HlDirection direction)
{
  guint n_children = 0;

  if (direction == HL_TO_CALLERS)
    return tree->nodes[tree->nodes[node].parent].parent != 0; /* a group is no caller */
  hl_tree_get_children (tree, node, &n_children);
  return n_children > 0;
}

static gint
compare_places (gconstpointer call_a, gconstpointer call_b, gpointer data)
{
  const HlTree *tree = data;

  return (gint) tree->nodes[((const HlCall *) call_a)->node].place
         - (gint) tree->nodes[((const HlCall *) call_b)->node].place;
}

GArray *
hl_calls_step (HlTree *tree, const HlCall *calls, guint n_calls, HlDirection direction)
{
  GArray *next = g_array_new (FALSE, FALSE, sizeof (HlCall));

  for (const HlCall *call = calls; call < calls + n_calls; call++)
    if (direction == HL_TO_CALLEES)
      {
        guint n_children;
        const guint32 *children = hl_tree_get_children (tree, call->node, &n_children);

        for (guint i = 0; i < n_children; i++)
          append_node (next, tree, children[i]);
      }
    else if (hl_calls_can_step (tree, call->node, direction))
      {
        HlCall caller = *call;

        caller.node = tree->nodes[call->node].parent;
        g_array_append_val (next, caller);
      }
  g_array_sort_with_data (next, compare_places, tree);
  return next;
}
