/* Holds a long list, which Tab then passes in one step; the arrow keys move within it. */
#pragma once

#include <adwaita.h>

#define HL_TYPE_TAB_STOP (hl_tab_stop_get_type ())
G_DECLARE_FINAL_TYPE (HlTabStop, hl_tab_stop, HL, TAB_STOP, AdwBin)
