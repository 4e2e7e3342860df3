/* Rows for a list: functions, lines, groups, callers, callees or the top-down tree. Hierarchies
 * come flattened, with only the expanded rows' children. A table never changes. */
#pragma once

#include "query/tree.h"

typedef enum
{
  HL_TABLE_FLAT,    /* one row for each place; a function's row expands into its callers */
  HL_TABLE_TREE,    /* top-down */
  HL_TABLE_CALLERS, /* of the spec's function, each expanding into its own callers */
  HL_TABLE_CALLEES,
} HlTableKind;

typedef enum
{
  HL_ORDER_SELF,
  HL_ORDER_TOTAL,
  HL_ORDER_NAME,
  HL_ORDER_DSO,
  HL_ORDER_CHANGE, /* the size of the difference from the baseline */
} HlOrder;

#define HL_MAX_GROUP_LEVELS 4

typedef struct
{
  HlTableKind kind;
  HlKeys keys; /* of the rows; trees, callers and callees always have DSO and SYMBOL */
  HlKeys groups[HL_MAX_GROUP_LEVELS]; /* FLAT: levels above the rows, outermost first; 0 ends */
  const HlFunction *function;         /* CALLERS and CALLEES; a TREE opens the way to it */
  gboolean fold_recursion;            /* TREE */

  HlOrder order; /* weights falling, names rising */
  gboolean reverse;
  double percent_limit; /* rows whose Total is below it are left out */
  const char *search;   /* FLAT: keeps rows whose name holds this, in any case; may be NULL */
  guint max_rows;       /* 0 for all */

  /* Row ids (guint64) that the user opened or closed; either may be NULL. Other rows are closed,
   * except a tree's hottest path, and groups that have no siblings or hold a search's matches. */
  GArray *expanded, *collapsed;
  gboolean expand_all; /* opens all rows of a tree */
} HlTableSpec;

typedef struct
{
  const HlPlace *place;
  guint64 id; /* the same row has the same id in every table of one analyzer and kind */
  guint16 depth;
  guint8 expandable, expanded;
  guint8 is_caller; /* its costs are the part of the top row's that came through this caller */
  HlCost costs[HL_N_SIDES];
} HlRow;

typedef struct
{
  HlAnalysis *analysis;
  guint n_rows;
  HlRow *rows;
} HlTable;

HlTable *hl_table_new (HlAnalysis *analysis, const HlTableSpec *spec);
HlTable *hl_table_ref (HlTable *table);
void hl_table_unref (HlTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTable, hl_table_unref)

/* Of the functions that have @name, the one with the highest Total; NULL if none has weight. */
const HlFunction *hl_table_find_function (HlAnalysis *analysis, const char *name);

/* The text of a place for one of its keys, as the command line prints it. */
char *hl_place_dup_text (const HlPlace *place, HlKeys key);
