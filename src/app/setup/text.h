/* A set-up is the part of a capture's spec that says what to measure. Its text is perf's flags. */
#pragma once

#include "capture/spec.h"

void hl_setup_copy (const HlCaptureSpec *from, HlCaptureSpec *to);

/* Empty for the defaults. */
char *hl_setup_to_text (const HlCaptureSpec *setup);

/* Checks the flags, but not the events and filters that they give. Each event or group of a list
 * becomes an option of its own. The first "-e" may be left out. */
HlCaptureSpec *hl_setup_from_text (const char *text, GError **error);
