/* A scrolled code view with its gutter, the titles of its columns, and marks along its scrollbar.
 */
#pragma once

#include "app/annotation/code-view.h"

#define HL_TYPE_CODE_SHEET (hl_code_sheet_get_type ())
G_DECLARE_FINAL_TYPE (HlCodeSheet, hl_code_sheet, HL, CODE_SHEET, GtkBox)

/* @name is for screen readers. @heading follows the titles. */
HlCodeSheet *hl_code_sheet_new (const char *name, GtkWidget *heading);

HlCodeView *hl_code_sheet_get_view (HlCodeSheet *self);

/* Takes over @page. */
void hl_code_sheet_set_page (HlCodeSheet *self, HlPage *page);
