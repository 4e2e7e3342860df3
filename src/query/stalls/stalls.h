/* The stretches in which a thread stayed away from its main loop. They are found in all samples,
 * whatever the query's event, range and filters, and need a recording with off-CPU time. */
#pragma once

#include "query/analysis.h"
#include "query/stalls/states.h"

#define HL_FRAME_NS 16666667 /* at 60 Hz */
#define HL_STALLS_SHOWN 100

typedef struct
{
  HlTask task;
  guint64 from_ns, to_ns;
  gboolean unfinished; /* the thread has not been seen to come back */
  double time_ns[HL_N_THREAD_STATES];

  /* Where most of its time went: in the user's own code, if that is on the stack. */
  HlLevel culprit;
  guint64 culprit_ns;
} HlStall;

typedef struct
{
  HlAnalysis *analysis;
  guint64 longer_than_ns;
  guint n_loops; /* threads that run one */
  guint n_found;
  guint n_stalls; /* the longest of those found, longest first */
  HlStall *stalls;
} HlStalls;

HlStalls *hl_stalls_new (HlAnalysis *analysis, guint64 longer_than_ns, guint max_stalls);
void hl_stalls_free (HlStalls *stalls);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlStalls, hl_stalls_free)

/* Makes @query show only @stall: its thread and its stretch in wall-clock time, under My Code. */
void hl_stall_select (const HlStall *stall, const HlSnapshot *snapshot, HlQuery *query);

guint64 hl_stall_get_length_ns (const HlStall *stall);

/* "on_clicked (window.c:42)". */
char *hl_stall_dup_culprit (const HlStall *stall, HlNameStyle style);

/* A translated sentence on how many there are, or why there are none. */
char *hl_stalls_dup_summary (const HlStalls *stalls);
