/* The flame graph of the document, with its legend, its zoom and the share that a search matches.
 */
#pragma once

#include "app/document.h"

#include <gtk/gtk.h>

#define HL_TYPE_FLAME_VIEW (hl_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (HlFlameView, hl_flame_view, HL, FLAME_VIEW, GtkBox)

GtkWidget *hl_flame_view_new (HlDocument *document);
