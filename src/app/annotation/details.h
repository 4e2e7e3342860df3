/* The strip below the code: the costs at the cursor in words, and what it calls. */
#pragma once

#include "query/annotation/annotation.h"

#include <gtk/gtk.h>

#define HL_TYPE_DETAILS (hl_details_get_type ())
G_DECLARE_FINAL_TYPE (HlDetails, hl_details, HL, DETAILS, GtkBox)

/* Choosing a call activates "annotation.enter-call" with its short name. Returns
 * the text for a screen reader. @line is the number of the cursor's line. */
char *hl_details_show (HlDetails *self, HlAnnotation *annotation, HlSpot spot, guint32 line,
                       HlScale scale);
