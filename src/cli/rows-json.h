/* One event's table as JSON. */
#pragma once

#include "cli/json.h"
#include "cli/view.h"

void hl_cli_describe_table (const HlCliView *view, const HlTable *table, JsonObject *event);
