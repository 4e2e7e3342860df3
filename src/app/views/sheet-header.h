/* A sheet's column titles. Each is a button that activates "table.sort" with its HlOrder. */
#pragma once

#include "app/views/sheet.h"

#include <gtk/gtk.h>

#define HL_TYPE_SHEET_HEADER (hl_sheet_header_get_type ())
G_DECLARE_FINAL_TYPE (HlSheetHeader, hl_sheet_header, HL, SHEET_HEADER, GtkWidget)

/* @sheet must outlive the header. */
HlSheetHeader *hl_sheet_header_new (const HlSheet *sheet);
void hl_sheet_header_update (HlSheetHeader *self);
