/* What stands to the left of the code: costs with their bars, line numbers and arrows. */
#pragma once

#include "app/annotation/page.h"

#include <gtksourceview/gtksource.h>

#define HL_TYPE_GUTTER (hl_gutter_get_type ())
G_DECLARE_FINAL_TYPE (HlGutter, hl_gutter, HL, GUTTER, GtkSourceGutterRenderer)

/* @titles is a box that the gutter fills with a label as wide as each column of costs. */
HlGutter *hl_gutter_new (GtkBox *titles);

/* @page must last until the next is set. */
void hl_gutter_set_page (HlGutter *self, const HlPage *page);
