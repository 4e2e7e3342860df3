/* The TRACING_DATA feature, without which perf refuses a file that has a tracepoint. */
#pragma once

#include "perfdata/write/encode.h"

/* Names each tracepoint among @events, with only the fields that all have in common. Returns FALSE
 * if there is none. */
gboolean hl_encode_tracing_data (GByteArray *out, const HlEncodedEvent *events, guint n_events);
