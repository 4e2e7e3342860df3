/* Samples that cover a stretch of time: see HlWaitEvents. */
#pragma once

#include "profile/snapshot.h"

/* For a sample that is no span, its time. */
static inline guint64
hl_snapshot_get_sample_start_ns (const HlSnapshot *snapshot, const HlSample *sample)
{
  guint event = hl_snapshot_trace (snapshot, sample->trace)->event;

  return hl_snapshot_event_has_spans (snapshot, event) ? hl_span_get_start_ns (sample)
                                                       : sample->time_ns;
}
