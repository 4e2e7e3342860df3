/* What stands between the slashes of "cpu/event=0x3c,period=1000/". */
#pragma once

#include "events/event.h"
#include "events/span.h"

/* Applies a @list of terms to @event and its @part. Where @of_pmu, they may also be the formats and
 * aliases of the part's PMU. */
gboolean hl_terms_apply (const HlParseContext *context, HlEventSources *sources, HlSpan list,
                         gboolean of_pmu, HlEvent *event, HlEventPart *part);

/* Makes @part count the hardware, cache or raw event in @generic on its own PMU, whose type it has
 * so far. */
void hl_terms_apply_generic (const struct perf_event_attr *generic, HlEventPart *part);
