/* Weight over time, in lanes by process and thread: what a timeline draws. It obeys the query's
 * event and filters, and ignores its range and history. It never changes. */
#pragma once

#include "query/stalls/stalls.h"
#include "query/tree.h"

typedef struct
{
  HlPlace place; /* no keys for the lane of everything, else PID, or PID and TID */
  guint depth;   /* how many of the lanes above include this one */
  HlWeight total;
  double *periods; /* by bucket */
  double peak;     /* the highest of them */

  /* With thread states, @total and @periods are the time spent running, and @peak takes in the
   * time spent preempted. */
  double states_ns[HL_N_THREAD_STATES];
  double *waits_ns[HL_N_THREAD_STATES]; /* by bucket; NULL for running */
} HlLane;

typedef struct
{
  guint64 from_ns, to_ns; /* what to cover; both 0 for all samples */
  guint max_buckets, max_lanes;
} HlActivitySpec;

typedef struct
{
  HlAnalysis *analysis;
  guint64 from_ns, to_ns; /* @to_ns excluded; the last bucket may reach past it */
  guint64 bucket_ns;
  guint n_buckets;

  /* The first lane has everything. Then come the busiest processes, each followed by its busiest
   * threads, in order of id. A lane that would repeat the one above it is left out. */
  guint n_lanes; /* 0 where there are no samples */
  HlLane *lanes;
  guint n_hidden_lanes; /* for which there was no room */

  /* For an event that measures time, in a recording with off-CPU time; else NULL. The lanes then
   * have thread states. */
  HlStalls *stalls;
} HlActivity;

HlActivity *hl_activity_new (HlAnalysis *analysis, const HlActivitySpec *spec);
void hl_activity_free (HlActivity *activity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlActivity, hl_activity_free)
