/* Loading another recording as a window's baseline. */
#pragma once

#include "app/window.h"

void hl_comparing_choose_baseline (HlWindow *window);
