/* A list model whose items mean nothing but their position, so that a refresh rebinds no row and
 * moves no scrollbar. It is its own selection model. Signal: picked (guint position). */
#pragma once

#include <gtk/gtk.h>

#define HL_TYPE_POSITIONS (hl_positions_get_type ())
G_DECLARE_FINAL_TYPE (HlPositions, hl_positions, HL, POSITIONS, GObject)

void hl_positions_set_length (HlPositions *self, guint length);

/* GTK_INVALID_LIST_POSITION for none. Only the user's choice emits "picked", even of the row that
 * is selected already. */
guint hl_positions_get_selected (HlPositions *self);
void hl_positions_set_selected (HlPositions *self, guint position);
