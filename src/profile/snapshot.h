/* A profile at one moment. It never changes, so any thread may read it. */
#pragma once

#include "base/column.h"
#include "perfdata/info.h"
#include "perfdata/record.h"
#include "symbols/binaries.h"

/* An instruction. Frame 0 is unused. */
typedef struct
{
  HlBinary *binary;
  guint64 address; /* the binary's own, inside the instruction: in a caller, inside the call */
} HlFrame;

/* The first stacks are the roots, one for each HlStackEnd, with no frame. A parent's id is always
 * below its children's. */
typedef struct
{
  guint32 parent, frame;
} HlStack;

/* A thread while it had one name. Task 0 is unused. */
typedef struct
{
  gint32 pid, tid;
  const char *comm;         /* printable and interned */
  const char *process_comm; /* the main thread's, likewise */
} HlTask;

/* Everything that samples can have in common. Trace 0 is unused. */
typedef struct
{
  guint32 stack, task;
  gint16 cpu; /* -1 where unknown */
  guint16 event;
} HlTrace;

typedef struct __attribute__ ((packed, aligned (4)))
{
  guint64 time_ns, period;
  guint32 trace;
} HlSample;

typedef struct
{
  guint64 n_samples, period;
  guint64 n_stack_ends[HL_N_STACK_ENDS];
} HlEventTotals;

/* The events that a recording with off-CPU time gains. Their periods are nanoseconds, and each of
 * their samples is a span: it covers its period, up to its time. */
typedef struct
{
  gboolean recorded;
  guint blocked, preempted, wall_clock;
} HlWaitEvents;

typedef struct
{
  HlBinaries *binaries;
  HlRecordingInfo info;
  guint n_events;
  HlEventInfo *events;
  HlEventTotals *totals; /* of all that was recorded, forgotten samples included */
  HlWaitEvents waits;

  HlColumn frames, stacks, tasks, traces;
  HlColumn samples;         /* in order of arrival, which is nearly the order of time */
  guint64 start_ns, end_ns; /* of those samples */
  guint64 n_forgotten;      /* older samples let go to stay within the memory budget; whenever this
                               changes, all ids but those of frames have changed too */
} HlSnapshot;

HlSnapshot *hl_snapshot_ref (HlSnapshot *snapshot);
void hl_snapshot_unref (HlSnapshot *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSnapshot, hl_snapshot_unref)

static inline gboolean
hl_snapshot_event_has_spans (const HlSnapshot *snapshot, guint event)
{
  const HlWaitEvents *waits = &snapshot->waits;

  return waits->recorded
         && (event == waits->blocked || event == waits->preempted || event == waits->wall_clock);
}

/* How much of @sample lies in a range whose end is excluded: 0 or 1, unless it is a span. */
double hl_snapshot_get_share_in_range (const HlSnapshot *snapshot, const HlSample *sample,
                                       guint64 from_ns, guint64 to_ns);

gboolean hl_attr_is_clock (const struct perf_event_attr *attr);

/* Whether the event's periods are nanoseconds. */
gboolean hl_snapshot_event_is_time (const HlSnapshot *snapshot, guint event);

/* "243 ms" or "1,204", as fits the event. */
char *hl_snapshot_format_weight (const HlSnapshot *snapshot, guint event, double weight);

/* The first event that has samples, else 0. */
guint hl_snapshot_find_sampled_event (const HlSnapshot *snapshot);

/* The event of the same name as @other_event, else one that counts the same thing, else n_events.
 */
guint hl_snapshot_find_same_event (const HlSnapshot *snapshot, const HlSnapshot *other,
                                   guint other_event);

guint64 hl_event_totals_count_truncated (const HlEventTotals *totals);

#define hl_snapshot_frame(snapshot, id) (&hl_column_at (&(snapshot)->frames, const HlFrame, id))
#define hl_snapshot_stack(snapshot, id) (&hl_column_at (&(snapshot)->stacks, const HlStack, id))
#define hl_snapshot_task(snapshot, id) (&hl_column_at (&(snapshot)->tasks, const HlTask, id))
#define hl_snapshot_trace(snapshot, id) (&hl_column_at (&(snapshot)->traces, const HlTrace, id))
#define hl_snapshot_sample(snapshot, i) (&hl_column_at (&(snapshot)->samples, const HlSample, i))

static inline guint64
hl_span_get_start_ns (const HlSample *span)
{
  return span->time_ns - MIN (span->period, span->time_ns);
}

static inline gboolean
hl_stack_is_root (guint32 stack)
{
  return stack < HL_N_STACK_ENDS;
}
