#include "query/annotation/modules.h"

static int
compare_periods (gconstpointer a, gconstpointer b, gpointer data)
{
  GArray *periods = data;
  double x = g_array_index (periods, double, hl_binary_get_id (*(HlBinary *const *) a));
  double y = g_array_index (periods, double, hl_binary_get_id (*(HlBinary *const *) b));

  return (x < y) - (x > y);
}

GPtrArray *
hl_analysis_list_bare_binaries (HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  const HlSnapshot *snapshot = side->snapshot;
  g_autofree double *own = g_new0 (double, snapshot->stacks.length);
  g_autofree guint8 *is_used = g_new0 (guint8, snapshot->stacks.length);
  g_autoptr (GArray) periods = g_array_new (FALSE, TRUE, sizeof (double));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *bare = g_ptr_array_new ();

  for (guint32 trace = 1; trace < snapshot->traces.length; trace++)
    own[hl_snapshot_trace (snapshot, trace)->stack] += side->weights[trace].period;

  for (guint32 id = snapshot->stacks.length; id-- > HL_N_STACK_ENDS;)
    {
      const HlStack *stack = hl_snapshot_stack (snapshot, id);
      HlBinary *binary = hl_snapshot_frame (snapshot, stack->frame)->binary;

      if (own[id] == 0 && !is_used[id])
        continue;
      is_used[stack->parent] = TRUE;
      if (g_hash_table_add (seen, binary))
        {
          g_array_set_size (periods, MAX (periods->len, hl_binary_get_id (binary) + 1));
          if (hl_binary_get_kind (binary) == HL_BINARY_FILE && hl_binary_get_build_id (binary)
              && !hl_binary_has_debug_info (binary))
            g_ptr_array_add (bare, binary);
        }
      g_array_index (periods, double, hl_binary_get_id (binary)) += own[id];
    }
  g_ptr_array_sort_with_data (bare, compare_periods, periods);
  return bare;
}
