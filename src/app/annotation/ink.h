/* What the pane draws with, beyond what the other views do. */
#pragma once

#include "app/views/paint.h"

/* The GNOME palette's third orange, which stands out on light and on dark. */
static inline GdkRGBA
hl_ink_get_heat (double alpha)
{
  return (GdkRGBA){ 1.0F, 0.47F, 0.0F, (float) alpha };
}

static inline void
hl_ink_box (GtkSnapshot *snapshot, GdkRGBA color, double x, double y, double width, double height)
{
  gtk_snapshot_append_color (
      snapshot, &color, &GRAPHENE_RECT_INIT ((float) x, (float) y, (float) width, (float) height));
}
