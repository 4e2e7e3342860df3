/* The events of a spec as complete attrs, and what to settle for when the kernel refuses one. */
#pragma once

#include "capture/kernel/target.h"
#include "events/event.h"

typedef enum
{
  HL_OPEN_COUNTING = 1 << 0,   /* counts, with no samples and no rings */
  HL_OPEN_ON_EXEC = 1 << 1,    /* the target is waiting to exec, which starts the events */
  HL_OPEN_USER_ONLY = 1 << 2,  /* no kernel addresses */
  HL_OPEN_OWN = 1 << 3,        /* the same, and only what org.hotline.profile-own covers */
  HL_OPEN_BARE_WAITS = 1 << 4, /* off-CPU time without the stacks, which need privilege */
  HL_OPEN_ALL_FLAGS = (1 << 5) - 1
} HlOpenFlags;

/* Ways in which what was opened differs from what was asked. */
typedef enum
{
  HL_FALLBACK_CLOCK = 1 << 0,
  HL_FALLBACK_USER_ONLY = 1 << 1,
  HL_FALLBACK_LOWER_RATE = 1 << 2,
  HL_FALLBACK_UNGROUPED = 1 << 3,
  HL_FALLBACK_BARE_WAITS = 1 << 4,
  HL_FALLBACK_OFFLINE_CPU = 1 << 5,
  HL_FALLBACK_UNSETTLED_THREADS = 1 << 6,
} HlFallbacks;

/* What every record ends in, and every sample has, whatever its event. */
#define HL_SAMPLE_ID_TYPE                                                                          \
  (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

typedef struct
{
  HlEvent *event;
  int option;           /* the index of its text in the spec; -1 for one that nobody typed */
  gboolean unsupported; /* a counter, or the event that marks polls, that is left out */
  gboolean marks_polls;
} HlPlannedEvent;

typedef struct
{
  HlPlannedEvent *events;
  guint n_events;
  HlOpenFlags flags;
  HlFallbacks fallbacks;
  GPtrArray *parsed; /* owns the events */
} HlPlan;

/* Fails with HL_CAPTURE_ERROR_DENIED if an event does not fit into what @flags allow. */
HlPlan *hl_plan_new (const HlCaptureSpec *spec, HlOpenFlags flags, HlEventSources *sources,
                     GError **error);
void hl_plan_free (HlPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPlan, hl_plan_free)

/* Event @index failed with the errno @code. Returns whether the changed plan is worth trying. */
gboolean hl_plan_fall_back (HlPlan *plan, guint index, int code);

/* Whether any sample may carry a kernel address. */
gboolean hl_plan_sees_kernel (const HlPlan *plan);

/* The size of a ring that gives its reader time to be late. */
gsize hl_plan_get_ring_bytes (const HlPlan *plan);
