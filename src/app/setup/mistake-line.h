/* Says under an entry what is wrong with its text. */
#pragma once

#include <gtk/gtk.h>

#define HL_TYPE_MISTAKE_LINE (hl_mistake_line_get_type ())
G_DECLARE_FINAL_TYPE (HlMistakeLine, hl_mistake_line, HL, MISTAKE_LINE, GtkBox)

/* Hides when @error is NULL. If it is about text within @entry, underlines the place and offers to
 * put the nearest valid word there. */
void hl_mistake_line_show (HlMistakeLine *self, GtkEntry *entry, const GError *error);
