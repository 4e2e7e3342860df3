/* What a launched program printed, and how it ended. */
#pragma once

#include "capture/capture.h"

#include <adwaita.h>

#define HL_TYPE_OUTPUT_PANE (hl_output_pane_get_type ())
G_DECLARE_FINAL_TYPE (HlOutputPane, hl_output_pane, HL, OUTPUT_PANE, AdwBin)

/* Hidden at first. The property "summary" is a short label that includes the exit status. */
HlOutputPane *hl_output_pane_new (void);

/* For the program to write to, or -1. */
int hl_output_pane_get_fd (HlOutputPane *self);

void hl_output_pane_update (HlOutputPane *self, HlCapture *capture);
