/* The bottom line: where the cursor is, and how far the numbers can be trusted. */
#pragma once

#include "app/document.h"
#include "app/output-pane.h"

/* @annotation is the annotation pane; @output may be NULL. */
GtkWidget *hl_footer_new (HlDocument *document, GtkWidget *annotation, HlOutputPane *output);
