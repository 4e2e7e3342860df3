/* Walking a tree from many nodes at once, towards their callers or their callees. */
#pragma once

#include "query/tree.h"

/* A node, and the cost that reaches it on this walk. Walks are GArrays of these. */
typedef struct
{
  guint32 node;
  HlCost costs[HL_N_SIDES];
} HlCall;

typedef enum
{
  HL_TO_CALLERS,
  HL_TO_CALLEES,
} HlDirection;

/* Where a walk from @place starts, with each sample counted once: at the innermost occurrence on
 * its stack when going to the callers, at the outermost when going to the callees. */
GArray *hl_calls_start (HlTree *tree, guint32 place, HlDirection direction);

/* The next step from @calls, with the nodes of each place together. */
GArray *hl_calls_step (HlTree *tree, const HlCall *calls, guint n_calls, HlDirection direction);

gboolean hl_calls_can_step (HlTree *tree, guint32 node, HlDirection direction);
