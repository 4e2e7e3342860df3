/* An event filter, applied to what has already been recorded. */
#pragma once

#include "events/filter.h"
#include "perfdata/record.h"

/* All that is known of a stretch of off-CPU time. */
#define HL_SPAN_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

gboolean hl_filter_matches_record (const HlFilter *filter, const HlRecord *record);
