/* Sentences for the user about what was measured in place of what was asked. */
#pragma once

#include "capture/tap.h"

/* Appends to @notices, an array that owns its strings, those that it does not have yet. */
void hl_notices_add_for_tap (GPtrArray *notices, const HlTap *tap);
void hl_notices_take (GPtrArray *notices, char *notice);
