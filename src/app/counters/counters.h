/* The Counters panel: exact counts, kept current while they run. */
#pragma once

#include "capture/spec.h"

#include <gtk/gtk.h>

/* Starts counting. Closing the panel ends that, and leaves a launched program running. */
void hl_counters_window_present (GtkWindow *parent, const HlCaptureSpec *spec);
