/* One event's table as aligned text. */
#pragma once

#include "cli/view.h"

/* The most lines that hl_cli_print_table() prints beside the rows. */
#define HL_CLI_TABLE_EXTRA_LINES 6

void hl_cli_print_table (const HlCliView *view, const HlTable *table);
