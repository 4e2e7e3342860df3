/* Draws a flame graph, root on top, and moves a cursor through its boxes.
 *
 * Signals, each with a const HlFlameBox *: picked, zoom, and menu (with the x and y to point at).
 */
#pragma once

#include "query/charts/flame.h"

#include <gtk/gtk.h>

#define HL_TYPE_FLAME_CANVAS (hl_flame_canvas_get_type ())
G_DECLARE_FINAL_TYPE (HlFlameCanvas, hl_flame_canvas, HL, FLAME_CANVAS, GtkWidget)

/* It keeps its cursor in view by moving @scroll. */
HlFlameCanvas *hl_flame_canvas_new (GtkAdjustment *scroll);

/* Takes over @flame. NULL keeps the last one on show, faded, through an idle interval. */
void hl_flame_canvas_set_flame (HlFlameCanvas *self, HlFlame *flame);
const HlFlame *hl_flame_canvas_get_flame (HlFlameCanvas *self); /* NULL before the first */

/* Outlines every box of @function. The cursor goes to the widest, unless the user has put it on
 * one of them or @by_user is false and the user has put it anywhere. */
void hl_flame_canvas_set_selection (HlFlameCanvas *self, const HlFunction *function,
                                    gboolean by_user);
const HlFlameBox *hl_flame_canvas_get_cursor (HlFlameCanvas *self); /* NULL without boxes */

GdkRGBA hl_flame_color_to_rgba (guint32 color);
