#include "app/annotation/arrows.h"

#include "app/annotation/ink.h"

#include <math.h>

#define N_LANES 5 /* and one more, further out, for the cursor's jump */
#define LANE_WIDTH 4
#define HEAD_LENGTH 4
#define MAX_SPAN 200

struct HlArrows
{
  HlListing *listing;
  guint32 (*lanes)[N_LANES]; /* by row: the jump that uses the lane, plus one */
};

static guint32
get_span (const HlListing *listing, guint32 jump)
{
  guint32 target = listing->instructions[jump].target;

  return MAX (jump, target) - MIN (jump, target);
}

static int
compare_spans (gconstpointer a, gconstpointer b, gpointer listing)
{
  return (int) get_span (listing, *(const guint32 *) a)
         - (int) get_span (listing, *(const guint32 *) b);
}

static gboolean
claim_lane (HlArrows *arrows, guint32 jump, guint lane)
{
  guint32 first = MIN (jump, arrows->listing->instructions[jump].target);
  guint32 last = first + get_span (arrows->listing, jump);

  for (guint32 row = first; row <= last; row++)
    if (arrows->lanes[row][lane] != 0)
      return FALSE;
  for (guint32 row = first; row <= last; row++)
    arrows->lanes[row][lane] = jump + 1;
  return TRUE;
}

HlArrows *
hl_arrows_new (HlListing *listing)
{
  HlArrows *arrows = g_new (HlArrows, 1);
  g_autoptr (GArray) jumps = g_array_new (FALSE, FALSE, sizeof (guint32));

  arrows->listing = hl_listing_ref (listing);
  arrows->lanes = g_malloc0_n (listing->n_instructions, sizeof *arrows->lanes);
  for (guint32 i = 0; i < listing->n_instructions; i++)
    if (listing->instructions[i].target != HL_NO_INDEX && get_span (listing, i) <= MAX_SPAN)
      g_array_append_val (jumps, i);
  g_array_sort_with_data (jumps, compare_spans, listing);

  for (guint i = 0; i < jumps->len; i++)
    for (guint lane = 0; lane < N_LANES; lane++)
      if (claim_lane (arrows, g_array_index (jumps, guint32, i), lane))
        break;
  return arrows;
}

void
hl_arrows_free (HlArrows *arrows)
{
  hl_listing_unref (arrows->listing);
  g_free (arrows->lanes);
  g_free (arrows);
}

static void
draw_jump (GtkSnapshot *snapshot, const graphene_rect_t *cell, guint32 row, guint32 jump,
           guint32 target, guint lane, GdkRGBA color, double thickness)
{
  double right = cell->origin.x + cell->size.width - 2;
  double x = right - HEAD_LENGTH - (lane + 1) * LANE_WIDTH;
  double middle = floor (cell->origin.y + cell->size.height / 2.0);
  double top = row == MIN (jump, target) ? middle : cell->origin.y;
  double bottom =
      row == MAX (jump, target) ? middle + thickness : cell->origin.y + cell->size.height;

  if (row < MIN (jump, target) || row > MAX (jump, target))
    return;

  hl_ink_box (snapshot, color, x, top, thickness, bottom - top);
  if (row == jump || row == target)
    hl_ink_box (snapshot, color, x + thickness, middle, right - x - thickness, thickness);
  for (guint i = 1; row == target && i < HEAD_LENGTH; i++)
    hl_ink_box (snapshot, color, right - 1 - i, middle - i, 1, 2 * i + thickness);
}

void
hl_arrows_snapshot (const HlArrows *arrows, GtkWidget *widget, GtkSnapshot *snapshot, guint32 row,
                    guint32 cursor, const graphene_rect_t *cell)
{
  const HlInstruction *all = arrows->listing->instructions;
  guint cursor_lane = N_LANES;

  for (guint lane = 0; lane < N_LANES; lane++)
    {
      guint32 jump = arrows->lanes[row][lane] - 1;

      if (jump == cursor)
        cursor_lane = lane;
      else if (jump != HL_NO_INDEX)
        draw_jump (snapshot, cell, row, jump, all[jump].target, lane,
                   hl_paint_get_color (widget, "view_fg_color", 0.5F), 1);
    }
  if (cursor < arrows->listing->n_instructions && all[cursor].target != HL_NO_INDEX)
    draw_jump (snapshot, cell, row, cursor, all[cursor].target, cursor_lane,
               hl_paint_get_color (widget, "accent_color", 1), 2);
}
