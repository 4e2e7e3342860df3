/* A sheet's rows in a scrolled list that keeps its place and its focus when they change.
 *
 * Signals, each with a position: picked, toggled (the user wants it expanded or collapsed),
 * activated, and menu (with the x and y in this widget to point at). */
#pragma once

#include "app/views/sheet.h"

#include <adwaita.h>

#define HL_TYPE_SHEET_LIST (hl_sheet_list_get_type ())
G_DECLARE_FINAL_TYPE (HlSheetList, hl_sheet_list, HL, SHEET_LIST, AdwBin)

/* @sheet must outlive the list, which keeps its depths up to date. */
HlSheetList *hl_sheet_list_new (HlSheet *sheet, const char *accessible_name);

/* Call whenever the sheet's rows have changed. Positions may be GTK_INVALID_LIST_POSITION. */
void hl_sheet_list_refill (HlSheetList *self, guint selected);

guint hl_sheet_list_get_selected (HlSheetList *self);
void hl_sheet_list_set_selected (HlSheetList *self, guint position);
void hl_sheet_list_scroll_to (HlSheetList *self, guint position);
