/* The bar that searches the text of a code view. */
#pragma once

#include "app/annotation/code-view.h"

#include <adwaita.h>

#define HL_TYPE_FINDER (hl_finder_get_type ())
G_DECLARE_FINAL_TYPE (HlFinder, hl_finder, HL, FINDER, AdwBin)

void hl_finder_open (HlFinder *self, HlCodeView *view);

/* Moves the cursor of @view to the next or previous match of the last search, wrapping around. */
void hl_finder_step (HlFinder *self, HlCodeView *view, gboolean forward);
