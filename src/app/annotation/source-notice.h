/* The bar that says why the source is not shown or is not the file on disk, and offers remedies. */
#pragma once

#include "query/annotation/annotation.h"

#include <gtk/gtk.h>

#define HL_TYPE_SOURCE_NOTICE (hl_source_notice_get_type ())
G_DECLARE_FINAL_TYPE (HlSourceNotice, hl_source_notice, HL, SOURCE_NOTICE, GtkBox)

/* @file is the one on show, or HL_NO_INDEX. A NULL @annotation hides the bar. */
void hl_source_notice_show (HlSourceNotice *self, const HlAnnotation *annotation, guint32 file,
                            gboolean wants_assembly);

/* Asks where @file is now, remembers the answer, and has the window's document computed again. */
void hl_source_notice_locate (HlSourceNotice *self, const char *file);
