/* Names tracepoint events from the formats in a recording's tracing data. */
#pragma once

#include "perfdata/read/event-table.h"

/* Leaves alone the events that the recording has named already. */
void hl_tracepoints_name (HlEventTable *events, HlCursor tracing_data);
