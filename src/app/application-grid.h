/* The installed applications, as icons to click. */
#pragma once

#include <adwaita.h>

/* Emits "chosen" with a desktop file's id. */
#define HL_TYPE_APPLICATION_GRID (hl_application_grid_get_type ())
G_DECLARE_FINAL_TYPE (HlApplicationGrid, hl_application_grid, HL, APPLICATION_GRID, AdwBin)

void hl_application_grid_set_search (HlApplicationGrid *self, const char *text);

/* Returns FALSE if the search has left none. */
gboolean hl_application_grid_choose_first (HlApplicationGrid *self);
