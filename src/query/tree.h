/* The weighted call tree that tables, flame graphs and exports are read from. */
#pragma once

#include "query/analysis.h"

/* The first four belong to a whole sample, the others to each frame of it. */
typedef enum
{
  HL_KEY_COMM = 1 << 0,
  HL_KEY_PID = 1 << 1,
  HL_KEY_TID = 1 << 2,
  HL_KEY_CPU = 1 << 3,
  HL_KEY_DSO = 1 << 4,
  HL_KEY_SYMBOL = 1 << 5,
  HL_KEY_SRCLINE = 1 << 6,
} HlKeys;

/* What a row or node stands for. Only the members for @keys are set. It lives as long as the
 * analyzer, and any thread may read it. */
typedef struct
{
  HlKeys keys;
  const char *comm; /* with PID or TID and no COMM: that process's or thread's name */
  gint32 pid, tid, cpu;
  const char *dso;            /* also set by SYMBOL */
  const HlFunction *function; /* with SRCLINE and no SYMBOL: a function that has the line */
  const char *file;           /* NULL where there is no line; then the function stands in */
  guint32 line;
} HlPlace;

typedef struct
{
  HlWeight self, total;
} HlCost;

/* Node 0 is the root, with no place. Its children are the groups that the sample keys make (one,
 * if there are none), and below those are the frames, outermost first. Parents come before their
 * children; a node that the query leaves no weight has a Total of zero. */
typedef struct
{
  guint32 parent;
  guint32 place : 31;
  guint32 outermost : 1; /* no ancestor has the same place */
} HlNode;

typedef struct
{
  HlAnalysis *analysis;
  guint32 n_nodes, n_places;
  const HlNode *nodes;
  const HlPlace *const *places; /* place 0 is NULL */
  HlCost *costs[HL_N_SIDES];    /* by node; NULL for an absent baseline */
} HlTree;

/* The analysis makes each tree once, for all of its views, and owns it. With @fold_recursion, a
 * call to a function that is already on the path returns to that node. */
HlTree *hl_tree_get (HlAnalysis *analysis, HlKeys keys, gboolean fold_recursion);

static inline gboolean
hl_tree_has_weight (const HlTree *tree, guint32 node)
{
  const HlCost *baseline = tree->costs[HL_SIDE_BASELINE];

  return tree->costs[HL_SIDE_CURRENT][node].total.samples > 0
         || (baseline != NULL && baseline[node].total.samples > 0);
}

/* The children of @node that have weight, heaviest first. */
const guint32 *hl_tree_get_children (HlTree *tree, guint32 node, guint *n_children);
