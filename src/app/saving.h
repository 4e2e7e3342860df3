/* Saving a window's recording, and not leaving one behind unasked. */
#pragma once

#include "app/window.h"

typedef enum
{
  HL_SAVE_WHOLE,
  HL_SAVE_RANGE, /* the one selected on the timeline */
  HL_SAVE_WITH_SOURCE,
} HlSaveKind;

/* Asks where. */
void hl_saving_save (HlWindow *window, HlSaveKind kind);

/* Calls @leave at once if nothing is unsaved, else once the user has saved or discarded it. */
void hl_saving_confirm_leaving (HlWindow *window, HlWindowFunc leave);
