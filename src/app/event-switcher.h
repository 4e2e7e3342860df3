/* Chooses which of a recording's events the views show. Hidden while there is only one. */
#pragma once

#include "app/document.h"

#include <gtk/gtk.h>

GtkWidget *hl_event_switcher_new (HlDocument *document);
