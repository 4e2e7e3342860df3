/* Events, filters and sampling, as controls and as text, each following the other. */
#pragma once

#include "capture/spec.h"

#include <gtk/gtk.h>

/* Starts from @setup, and stores the result in the settings when the user applies it. */
GtkWindow *hl_setup_dialog_new (GtkWindow *parent, const HlCaptureSpec *setup);
