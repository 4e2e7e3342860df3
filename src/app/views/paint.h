/* The few strokes that the views which draw themselves have in common. */
#pragma once

#include <adwaita.h>

/* The theme's colour of that name, or the widget's text colour for NULL, faded to @alpha. */
GdkRGBA hl_paint_get_color (GtkWidget *widget, const char *name, float alpha);

/* For what matters less. It stays strong under high contrast. */
GdkRGBA hl_paint_get_dim_color (GtkWidget *widget);

gboolean hl_paint_is_dark (void);

/* The width of a digit and the height of a line, in pixels. */
graphene_size_t hl_paint_get_font_size (GtkWidget *widget);

void hl_paint_rounded (GtkSnapshot *snapshot, graphene_rect_t box, float radius, GdkRGBA color);
void hl_paint_outline (GtkSnapshot *snapshot, graphene_rect_t box, float width, GdkRGBA color);

/* One line, centred in the height of @box and shortened to its width. Returns the width it took. */
float hl_paint_text (GtkSnapshot *snapshot, PangoLayout *layout, const char *text,
                     graphene_rect_t box, PangoAlignment alignment, GdkRGBA color);

/* Wrapped to a width that can be read, even within a long C++ name. */
void hl_paint_tooltip (GtkTooltip *tooltip, const char *text);
