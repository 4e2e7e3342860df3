/* The keys of the pane's "annotation" actions. */
#pragma once

#include <gtk/gtk.h>

/* Letters work anywhere in @pane that does not take text; Enter and Backspace only in @code. */
void hl_annotation_add_keys (GtkWidget *pane, GtkWidget *code);
