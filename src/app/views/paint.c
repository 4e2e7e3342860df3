#include "app/views/paint.h"

#include <math.h>

#define TOOLTIP_LABEL_KEY "hl-tooltip-label"

GdkRGBA
hl_paint_get_color (GtkWidget *widget, const char *name, float alpha)
{
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  GdkRGBA color;

  if (name == NULL || !gtk_style_context_lookup_color (style, name, &color))
    gtk_style_context_get_color (style, &color);
  color.alpha *= alpha;
  return color;
}

GdkRGBA
hl_paint_get_dim_color (GtkWidget *widget)
{
  gboolean high_contrast = adw_style_manager_get_high_contrast (adw_style_manager_get_default ());

  return hl_paint_get_color (widget, NULL, high_contrast ? 0.9f : 0.66f);
}

gboolean
hl_paint_is_dark (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ());
}

graphene_size_t
hl_paint_get_font_size (GtkWidget *widget)
{
  PangoFontMetrics *metrics =
      pango_context_get_metrics (gtk_widget_get_pango_context (widget), NULL, NULL);
  graphene_size_t size = {
    (float) pango_font_metrics_get_approximate_digit_width (metrics) / PANGO_SCALE,
    PANGO_PIXELS_CEIL (pango_font_metrics_get_ascent (metrics)
                       + pango_font_metrics_get_descent (metrics)),
  };

  pango_font_metrics_unref (metrics);
  return size;
}

void
hl_paint_rounded (GtkSnapshot *snapshot, graphene_rect_t box, float radius, GdkRGBA color)
{
  GskRoundedRect shape;

  gsk_rounded_rect_init_from_rect (&shape, &box, MIN (radius, box.size.width / 2));
  gtk_snapshot_push_rounded_clip (snapshot, &shape);
  gtk_snapshot_append_color (snapshot, &color, &box);
  gtk_snapshot_pop (snapshot);
}

void
hl_paint_outline (GtkSnapshot *snapshot, graphene_rect_t box, float width, GdkRGBA color)
{
  GskRoundedRect shape;

  gsk_rounded_rect_init_from_rect (&shape, &box, MIN (3, box.size.width / 2));
  gtk_snapshot_append_border (snapshot, &shape, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ color, color, color, color });
}

float
hl_paint_text (GtkSnapshot *snapshot, PangoLayout *layout, const char *text, graphene_rect_t box,
               PangoAlignment alignment, GdkRGBA color)
{
  int width, height;

  if (text == NULL || box.size.width < 8)
    return 0;

  pango_layout_set_text (layout, text, -1);
  pango_layout_set_width (layout, (int) box.size.width * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment (layout, alignment);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_get_pixel_size (layout, &width, &height);

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT (roundf (box.origin.x),
                                      roundf (box.origin.y + (box.size.height - height) / 2)));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
  return width;
}

void
hl_paint_tooltip (GtkTooltip *tooltip, const char *text)
{
  /* Kept, because every motion of the pointer asks again. */
  GtkWidget *label = g_object_get_data (G_OBJECT (tooltip), TOOLTIP_LABEL_KEY);

  if (label == NULL)
    {
      label = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                            "max-width-chars", 80, "xalign", 0.0, NULL);
      g_object_set_data_full (G_OBJECT (tooltip), TOOLTIP_LABEL_KEY, g_object_ref_sink (label),
                              g_object_unref);
    }
  gtk_label_set_text (GTK_LABEL (label), text);
  gtk_tooltip_set_custom (tooltip, label);
}
