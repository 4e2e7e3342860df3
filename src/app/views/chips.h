/* The document's range and filters as buttons that remove them. Hidden while there are none. */
#pragma once

#include "app/document.h"

#include <adwaita.h>

#define HL_TYPE_CHIPS (hl_chips_get_type ())
G_DECLARE_FINAL_TYPE (HlChips, hl_chips, HL, CHIPS, AdwBin)

/* @document must outlive them. */
GtkWidget *hl_chips_new (HlDocument *document);
