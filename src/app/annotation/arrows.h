/* The arrows of jumps, drawn in lanes beside the instructions. */
#pragma once

#include "source/listing.h"

#include <gtk/gtk.h>

#define HL_ARROWS_WIDTH 36

typedef struct HlArrows HlArrows;

/* Short jumps take the inner lanes. One that finds no lane is drawn only while the cursor is on it.
 */
HlArrows *hl_arrows_new (HlListing *listing);
void hl_arrows_free (HlArrows *arrows);

/* Draws what passes through @row into @cell, with the jump at @cursor emphasized. */
void hl_arrows_snapshot (const HlArrows *arrows, GtkWidget *widget, GtkSnapshot *snapshot,
                         guint32 row, guint32 cursor, const graphene_rect_t *cell);
