/* The views of a document, for the window to lay out. Each holds its document for life. */
#pragma once

#include "app/document.h"

#include <adwaita.h>

/* An AdwViewStack with the pages "functions", "tree", "flame" and "lines". */
GtkWidget *hl_views_new (HlDocument *document);

/* Activity by process and thread; dragging selects the query's range. */
GtkWidget *hl_timeline_new (HlDocument *document);

/* History, percentages, My Code, search, filter chips and the other view options. */
GtkWidget *hl_switch_bar_new (HlDocument *document);

/* Gives @window the "view" actions that these widgets use, and their keys, in place of those of any
 * earlier document. A NULL @document only takes them away. */
void hl_view_actions_attach (GtkWidget *window, HlDocument *document);
