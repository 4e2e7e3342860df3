/* What a recording says about itself: its machine, its events and its records. */
#pragma once

#include "app/document.h"

#include <gtk/gtk.h>

GtkWidget *hl_info_page_new (HlDocument *document);
