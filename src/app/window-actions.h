/* The "win" actions. */
#pragma once

#include "app/window.h"

void hl_window_actions_add (HlWindow *window);

/* After the window has changed its page. */
void hl_window_actions_attach (HlWindow *window);

/* Enables those that make sense for the document as it is now. */
void hl_window_actions_update (HlWindow *window);
