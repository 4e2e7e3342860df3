/* The selected function's source and assembly, with the cost of each line. */
#pragma once

#include "app/document.h"

#include <adwaita.h>

#define HL_TYPE_ANNOTATION_PANE (hl_annotation_pane_get_type ())
G_DECLARE_FINAL_TYPE (HlAnnotationPane, hl_annotation_pane, HL, ANNOTATION_PANE, GtkWidget)

/* The read-only property "location" is plain text for the footer, never NULL: where the cursor is.
 * gtk_widget_grab_focus() goes to the code, where the pane's own keys work. */
GtkWidget *hl_annotation_pane_new (HlDocument *document);
