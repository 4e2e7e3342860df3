/* A row of colours and what they mean. */
#pragma once

#include "app/views/paint.h"

typedef struct
{
  const char *label; /* NULL ends a list */
  int value;
} HlLegendEntry;

/* Called whenever a swatch is drawn, so that it follows the theme. */
typedef GdkRGBA (*HlLegendColor) (GtkWidget *widget, int value);

GtkWidget *hl_legend_new (HlLegendColor get_color, const HlLegendEntry *entries);
