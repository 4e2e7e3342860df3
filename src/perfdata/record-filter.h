/* An event filter, applied to a decoded sample. */
#pragma once

#include "events/filter.h"
#include "perfdata/record.h"

gboolean hl_filter_matches_record (const HlFilter *filter, const HlRecord *record);
