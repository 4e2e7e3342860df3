/* The boxes of a flame graph and their colours, for whatever draws them. It never changes. */
#pragma once

#include "query/tree.h"

typedef enum
{
  HL_FLAME_OTHER, /* the root, a process or thread, or [truncated] */
  HL_FLAME_PROGRAM,
  HL_FLAME_LIBRARY,
  HL_FLAME_KERNEL,
  HL_N_FLAME_CLASSES
} HlFlameClass;

typedef struct
{
  const HlPlace *place; /* NULL for the root */
  guint64 id;     /* one call path has one id in every flame of an analyzer; the root's is 0 */
  guint32 parent; /* an index; the root is its own */
  guint32 depth;
  double x, width; /* fractions of the graph's width */
  HlCost costs[HL_N_SIDES];
  gboolean matches; /* the search */
} HlFlameBox;

typedef struct
{
  guint64 zoom_id;      /* the box that fills the width; the root where it has no weight */
  const char *search;   /* part of a name, in any case; may be NULL */
  double min_width;     /* narrower boxes are left out, with their children */
  double percent_limit; /* so are those with a lower Total on every side */
} HlFlameSpec;

typedef struct
{
  HlAnalysis *analysis;
  guint n_boxes;     /* 0 where there are no samples */
  HlFlameBox *boxes; /* by depth, then from left to right; siblings are in order of name */
  guint n_levels;
  guint zoom;       /* an index; the boxes before it are its ancestors */
  HlWeight matched; /* samples with a match on their stack, each once, in the whole graph */
} HlFlame;

HlFlame *hl_flame_new (HlTree *tree, const HlFlameSpec *spec);
void hl_flame_free (HlFlame *flame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlFlame, hl_flame_free)

/* Each returns NULL where there is no such box. */
const HlFlameBox *hl_flame_get_box_at (const HlFlame *flame, guint depth, double x);
const HlFlameBox *hl_flame_get_box_by_id (const HlFlame *flame, guint64 id);

/* The function's name, or else the thread's or command's; "all" for the root. */
const char *hl_flame_box_get_name (const HlFlameBox *box, HlNameStyle style);
HlFlameClass hl_flame_box_get_class (const HlFlameBox *box);

/* Colours are 0xRRGGBB, and take black text, or white if @dark. */
guint32 hl_flame_class_get_color (HlFlameClass code_class, gboolean dark);

/* The class's colour in a shade that depends on the name alone. In a comparison it is red for more,
 * blue for less and grey within noise. A match has the search's colour. */
guint32 hl_flame_get_color (const HlFlame *flame, const HlFlameBox *box, gboolean dark);

/* The colour of a change from -1 (gone) through 0 (none) to 1 (new). */
guint32 hl_flame_change_get_color (double change, gboolean dark);
