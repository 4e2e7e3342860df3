/* Whether a query's view filters keep a trace, decided once for each task and each frame. */
#pragma once

#include "query/analysis.h"

HlTraceFilter *hl_trace_filter_new (HlAnalysis *analysis, HlSide side);
void hl_trace_filter_free (HlTraceFilter *filter);

gboolean hl_trace_filter_keeps (HlTraceFilter *filter, guint32 trace);
