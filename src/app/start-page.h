/* What to profile or open. */
#pragma once

#include <gtk/gtk.h>

/* Emits "start" with an HlCaptureSpec, lent for the emission. */
GtkWidget *hl_start_page_new (void);
