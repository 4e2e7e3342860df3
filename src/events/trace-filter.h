/* Checks a tracepoint filter as the kernel will, because the kernel says only "invalid". */
#pragma once

#include "events/mistake.h"

/* The names in a tracepoint's @format, without those that all tracepoints share. */
GStrv hl_trace_format_dup_fields (const char *format);

/* Without the tracepoint's @format, only the syntax is checked. */
gboolean hl_trace_filter_check (const HlParseContext *context, const char *format);
