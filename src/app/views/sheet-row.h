/* One row of a sheet, drawn by a single widget: a widget for each cell would make a list of two
 * hundred bound rows slow to build and to refresh. */
#pragma once

#include "app/views/sheet.h"

#include <gtk/gtk.h>

#define HL_TYPE_SHEET_ROW (hl_sheet_row_get_type ())
G_DECLARE_FINAL_TYPE (HlSheetRow, hl_sheet_row, HL, SHEET_ROW, GtkWidget)

/* @sheet must outlive the row. */
GtkWidget *hl_sheet_row_new (const HlSheet *sheet);

guint hl_sheet_row_get_position (HlSheetRow *self);

/* Shows what the sheet now has at @position, and tells screen readers. */
void hl_sheet_row_fill (HlSheetRow *self, guint position);

gboolean hl_sheet_row_has_expander_at (HlSheetRow *self, double x);
