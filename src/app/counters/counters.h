/* The Counters panel: exact counts, kept current while they run. */
#pragma once

#include "capture/capture.h"

#include <gtk/gtk.h>

/* Starts counting. Closing the panel ends that, and leaves a launched program running. */
void hl_counters_window_present (GtkWindow *parent, const HlCaptureSpec *spec);

/* Counts from now on what the running @capture samples. */
void hl_counters_window_present_beside (GtkWindow *parent, HlCapture *capture);
