/* Printing a view of every event, as text or JSON. */
#pragma once

#include "cli/view.h"

/* With a @baseline, each row shows before and after. */
void hl_cli_print_view (const HlCliView *view, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                        HlSnapshot *baseline);
