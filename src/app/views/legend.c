#include "app/views/legend.h"

#define SWATCH_SIZE 12

typedef struct
{
  HlLegendColor get_color;
  int value;
} Swatch;

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Swatch *swatch = data;
  GdkRGBA color = swatch->get_color (GTK_WIDGET (area), swatch->value);

  gdk_cairo_set_source_rgba (cr, &color);
  cairo_arc (cr, width / 2.0, height / 2.0, SWATCH_SIZE / 2.0, 0, 2 * G_PI);
  cairo_fill (cr);
}

GtkWidget *
hl_legend_new (HlLegendColor get_color, const HlLegendEntry *entries)
{
  GtkWidget *legend = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_add_css_class (legend, "legend");
  for (const HlLegendEntry *entry = entries; entry->label != NULL; entry++)
    {
      Swatch swatch = { get_color, entry->value };
      GtkDrawingArea *area =
          g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIZE, "accessible-role",
                        GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

      gtk_drawing_area_set_draw_func (area, draw_swatch, g_memdup2 (&swatch, sizeof swatch),
                                      g_free);
      gtk_box_append (GTK_BOX (legend), GTK_WIDGET (area));
      gtk_box_append (GTK_BOX (legend), g_object_new (GTK_TYPE_LABEL, "label", entry->label,
                                                      "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    }
  return legend;
}
