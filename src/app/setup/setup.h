/* What to measure: chosen before the target, and remembered. */
#pragma once

#include "capture/spec.h"

#include <gtk/gtk.h>

/* Names the current choice, and offers the presets and the full set-up. */
GtkWidget *hl_setup_button_new (void);

/* Sets the events, filters, rate, stacks and off-CPU switch of @spec to the current choice. */
void hl_setup_apply (HlCaptureSpec *spec);

/* Whether the choice is exact counts, in place of a profile. */
gboolean hl_setup_wants_counts (void);
