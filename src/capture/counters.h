/* Exact counts of events, for the same targets and through the same helper as a capture. Any thread
 * may call any function. */
#pragma once

#include "capture/capture.h"

typedef struct HlCounters HlCounters;

typedef struct
{
  const char *name;   /* as typed, interned */
  gboolean supported; /* FALSE if this machine cannot count it; the rest is then 0 */
  guint64 count;      /* over all threads and CPUs, already scaled up if multiplexed */
  gboolean scaled;
  guint64 enabled_ns, running_ns;
} HlCount;

/* Like hl_capture_start(). Rates and stacks in @spec do not apply. With no event it counts
 * task-clock, context-switches, cpu-migrations, page-faults, cycles, instructions, branches and
 * branch-misses. */
HlCounters *hl_counters_start (const HlCaptureSpec *spec, GCancellable *cancellable,
                               GError **error);
void hl_counters_free (HlCounters *counters);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCounters, hl_counters_free)

/* Blocks until the target exits, the time is up, it is stopped, or @cancellable stops it. */
HlCaptureEnd hl_counters_wait (HlCounters *counters, GCancellable *cancellable);
void hl_counters_stop (HlCounters *counters);
HlCaptureEnd hl_counters_get_end (HlCounters *counters);

/* An array of HlCount in the order of the events: the totals so far, or the final ones after the
 * end. @seconds is the time that they cover. May wait for the helper's answer. */
GArray *hl_counters_read (HlCounters *counters, double *seconds, GError **error);

/* As for a capture. */
GStrv hl_counters_dup_notices (HlCounters *counters);
gboolean hl_counters_lacks_kernel (HlCounters *counters);
gboolean hl_counters_get_wait_status (HlCounters *counters, int *wait_status);
