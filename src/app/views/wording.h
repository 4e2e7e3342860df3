/* How every view words places, weights and changes. */
#pragma once

#include "query/tree.h"

char *hl_wording_dup_percent (double percent);

/* "243 ms", or a count, as fits the side's event. */
char *hl_wording_dup_amount (const HlAnalysis *analysis, HlSide side, double period);

/* "41.2% (243 ms, 243 samples)". */
char *hl_wording_dup_weight (const HlAnalysis *analysis, HlSide side, HlWeight weight);

/* "+120 ms", and the change of share in percentage points. */
char *hl_wording_dup_amount_change (const HlAnalysis *analysis, HlWeight before, HlWeight after);
char *hl_wording_dup_share_change (const HlAnalysis *analysis, HlWeight before, HlWeight after);

/* "1.250 s": the time since the first sample, with enough digits to tell steps of @step_ns apart.
 */
char *hl_wording_dup_time (const HlSnapshot *snapshot, guint64 time_ns, guint64 step_ns);
char *hl_wording_dup_range (const HlSnapshot *snapshot, guint64 from_ns, guint64 to_ns);

/* The most particular thing about a place: its line, function, module, CPU, thread or process. */
char *hl_wording_dup_place (const HlPlace *place, HlNameStyle style);

/* All that there is to say of a row or a box, for a tooltip or a screen reader. @place may be NULL
 * for the whole profile, and @costs for a place without samples. */
char *hl_wording_dup_summary (const HlAnalysis *analysis, const HlPlace *place,
                              const HlCost costs[HL_N_SIDES], const char *separator);

static inline gboolean
hl_is_comparison (const HlAnalysis *analysis)
{
  return hl_analysis_count_sides (analysis) > 1;
}
