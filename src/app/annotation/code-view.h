/* A page's text in syntax colours, with hot rows tinted and remarks after them. */
#pragma once

#include "app/annotation/page.h"

#include <gtksourceview/gtksource.h>

#define HL_TYPE_CODE_VIEW (hl_code_view_get_type ())
G_DECLARE_FINAL_TYPE (HlCodeView, hl_code_view, HL, CODE_VIEW, GtkSourceView)

/* The signal "moved" tells that the user has put the cursor on another row. */
HlCodeView *hl_code_view_new (void);

/* Takes over @page. While the subject stays the same, so do the cursor and the scroll position. */
void hl_code_view_set_page (HlCodeView *self, HlPage *page);
const HlPage *hl_code_view_get_page (HlCodeView *self); /* NULL before the first */

guint32 hl_code_view_get_row (HlCodeView *self);
/* Moves the cursor, and scrolls only if the row is out of sight. */
void hl_code_view_go_to (HlCodeView *self, guint32 row);

/* Highlights the counterparts of @spot, which belongs to the page's annotation. */
void hl_code_view_set_linked (HlCodeView *self, HlSpot spot);
