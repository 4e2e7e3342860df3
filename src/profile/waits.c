#include "profile/waits.h"

#include "perfdata/off-cpu.h"

/* While live, a long wait is shown in pieces of at least this length. */
#define MIN_PIECE_NS 50000000
/* So that the pieces of many sleeping threads stay in proportion to the recording. */
#define MAX_PIECES_PER_RECORD 256

typedef enum
{
  STATE_UNSEEN, /* since watching began */
  STATE_UNKNOWN,
  STATE_RUNNING,
  STATE_LEAVING, /* sampled on its way out; the SWITCH record that says why is still to come */
  STATE_BLOCKED,
  STATE_PREEMPTED,
  STATE_EXITED,
} State;

typedef struct
{
  gint32 tid;
  State state;
  guint64 since_ns;     /* up to here its time is accounted for */
  guint64 unsampled_ns; /* how long it has run since its last sample */
  HlTrace trace;        /* where it waits */
  HlStackEnd end;
  guint32 latest_sample;
} Thread;

struct HlWaits
{
  HlWaitEvents events;
  guint running_event; /* whose samples show where the running time went */
  gboolean running_event_is_time;
  gboolean
      has_stacks; /* else the kernel withholds the samples, and there are only SWITCH records */

  HlTables *tables;
  HlThreads *names;
  HlSpaces *spaces;
  HlAppendSampleFunc append;
  gpointer data;

  GHashTable *threads;       /* by tid */
  guint64 watching_since_ns; /* 0 while not watching */
  guint64 now_ns, caught_up_ns;
  guint64 n_records_since_caught_up;
};

HlWaits *
hl_waits_new (const HlEventInfo *events, guint n_events, HlTables *tables, HlThreads *threads,
              HlSpaces *spaces, HlAppendSampleFunc append, gpointer data)
{
  guint off_cpu = 0, clock = 0;

  while (off_cpu < n_events && !hl_event_is_off_cpu (&events[off_cpu]))
    off_cpu++;
  if (off_cpu == n_events || n_events + 1 > G_MAXUINT16)
    return NULL;
  while (clock < n_events && !hl_attr_is_clock (&events[clock].attr))
    clock++;

  HlWaits *waits = g_new (HlWaits, 1);
  *waits = (HlWaits){
    .events = { TRUE, off_cpu, n_events, n_events + 1 },
    .running_event = clock < n_events ? clock : 0,
    .running_event_is_time = clock < n_events,
    .has_stacks = !events[off_cpu].attr.exclude_kernel,
    .tables = tables,
    .names = threads,
    .spaces = spaces,
    .append = append,
    .data = data,
    .threads = g_hash_table_new_full (g_int_hash, g_int_equal, NULL, g_free),
  };
  return waits;
}

void
hl_waits_free (HlWaits *waits)
{
  g_hash_table_unref (waits->threads);
  g_free (waits);
}

void
hl_waits_describe (const HlWaits *waits, HlSnapshot *snapshot)
{
  snapshot->waits = waits->events;
  snapshot->n_events = MAX (snapshot->n_events, waits->events.wall_clock + 1);
  snapshot->events = g_renew (HlEventInfo, snapshot->events, snapshot->n_events);

  HlEventInfo *blocked = &snapshot->events[waits->events.blocked];
  blocked->name = g_intern_static_string ("blocked");
  snapshot->events[waits->events.preempted] =
      (HlEventInfo){ g_intern_static_string ("preempted"), blocked->attr };
  snapshot->events[waits->events.wall_clock] =
      (HlEventInfo){ g_intern_static_string ("wall-clock"), blocked->attr };
}

gboolean
hl_waits_owns_event (const HlWaits *waits, guint event)
{
  return event == waits->events.blocked;
}

static Thread *
get_thread (HlWaits *waits, gint32 tid)
{
  Thread *thread = g_hash_table_lookup (waits->threads, &tid);

  if (thread == NULL)
    {
      thread = g_new0 (Thread, 1);
      thread->tid = tid;
      g_hash_table_add (waits->threads, thread);
    }
  return thread;
}

/* NULL for the idle task, and for the last moments of a thread that has exited. */
static Thread *
find_living_thread (HlWaits *waits, const HlRecord *record)
{
  Thread *thread = record->tid > 0 ? get_thread (waits, record->tid) : NULL;

  return thread != NULL && thread->state != STATE_EXITED ? thread : NULL;
}

static gboolean
is_waiting (const Thread *thread)
{
  return thread->state == STATE_BLOCKED || thread->state == STATE_PREEMPTED;
}

static guint64
take_time (Thread *thread, guint64 until_ns)
{
  guint64 elapsed_ns = until_ns - MIN (thread->since_ns, until_ns);

  thread->since_ns += elapsed_ns;
  return elapsed_ns;
}

static void
append_wait (HlWaits *waits, Thread *thread, guint64 until_ns)
{
  guint64 period = take_time (thread, until_ns);
  HlTrace trace = thread->trace;

  trace.event = thread->state == STATE_BLOCKED ? waits->events.blocked : waits->events.preempted;
  waits->append (waits->data, trace, thread->end, thread->since_ns, period);
  trace.event = waits->events.wall_clock;
  waits->append (waits->data, trace, thread->end, thread->since_ns, period);
  thread->latest_sample = waits->tables->samples.length - 1;
}

/* A wait whose end was lost gets no more than it has: its length would be a guess. */
static void
see_running (Thread *thread, guint64 time_ns)
{
  if (thread->state == STATE_RUNNING)
    thread->unsampled_ns += take_time (thread, time_ns);
  else
    thread->since_ns = time_ns;
  thread->state = STATE_RUNNING;
}

static void
note_record (HlWaits *waits, const HlRecord *record)
{
  waits->now_ns = MAX (waits->now_ns, record->time_ns);
  waits->n_records_since_caught_up++;
  if (waits->watching_since_ns == 0
      && (record->type == PERF_RECORD_SAMPLE || hl_record_is_switch (record)))
    waits->watching_since_ns = record->time_ns;
}

void
hl_waits_add_sample (HlWaits *waits, const HlRecord *record, HlTrace trace, HlStackEnd end)
{
  Thread *thread = find_living_thread (waits, record);

  note_record (waits, record);
  if (thread == NULL)
    return;

  if (trace.event == waits->events.blocked)
    {
      see_running (thread, record->time_ns);
      thread->state = STATE_LEAVING;
      thread->trace = trace;
      thread->end = end;
    }
  else if (trace.event == waits->running_event)
    {
      /* The clock can tick on the way out, after the sample that said so. */
      if (thread->state != STATE_LEAVING)
        see_running (thread, record->time_ns);
      trace.event = waits->events.wall_clock;
      waits->append (waits->data, trace, end, record->time_ns,
                     waits->running_event_is_time ? record->sample.period : thread->unsampled_ns);
      thread->unsampled_ns = 0;
    }
}

static void
wait_without_stack (HlWaits *waits, Thread *thread, const HlRecord *record)
{
  HlLocation nowhere = hl_space_resolve (hl_spaces_get_process (waits->spaces, record->pid), 0, 0);
  guint32 frame = hl_tables_intern_frame (waits->tables, nowhere.binary, nowhere.address);

  see_running (thread, record->time_ns);
  thread->end = HL_STACK_UNCHECKED;
  thread->trace = (HlTrace){
    .stack = hl_tables_intern_stack (waits->tables, thread->end, frame),
    .task = hl_threads_intern_task (waits->names, record->pid, record->tid),
    .cpu = (gint16) CLAMP (record->cpu, -1, G_MAXINT16),
  };
}

static void
switch_out (HlWaits *waits, Thread *thread, const HlRecord *record)
{
  if (!waits->has_stacks)
    wait_without_stack (waits, thread, record);
  else if (thread->state != STATE_LEAVING) /* a filter took its sample, and not this record */
    {
      thread->state = STATE_UNKNOWN;
      return;
    }
  thread->since_ns = record->time_ns;
  thread->state =
      record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? STATE_PREEMPTED : STATE_BLOCKED;
}

static void
switch_in (HlWaits *waits, Thread *thread, const HlRecord *record)
{
  /* Only an event on the thread itself shows that it has been watched all along. */
  if (thread->state == STATE_UNSEEN && record->type == PERF_RECORD_SWITCH
      && record->time_ns > waits->watching_since_ns)
    {
      wait_without_stack (waits, thread, record);
      thread->since_ns = waits->watching_since_ns;
      thread->state = STATE_BLOCKED;
    }

  if (is_waiting (thread))
    append_wait (waits, thread, record->time_ns);
  thread->state = STATE_RUNNING;
  thread->since_ns = record->time_ns;
}

static void
append_all_waits (HlWaits *waits)
{
  GHashTableIter iter;
  gpointer thread;

  g_hash_table_iter_init (&iter, waits->threads);
  while (g_hash_table_iter_next (&iter, &thread, NULL))
    if (is_waiting (thread))
      append_wait (waits, thread, waits->now_ns);
  waits->caught_up_ns = waits->now_ns;
  waits->n_records_since_caught_up = 0;
}

void
hl_waits_apply (HlWaits *waits, const HlRecord *record)
{
  Thread *thread;

  note_record (waits, record);
  if (hl_record_stops_watching (record))
    {
      append_all_waits (waits);
      g_hash_table_remove_all (waits->threads);
      waits->watching_since_ns = 0;
    }
  else if (hl_record_is_switch (record) && (thread = find_living_thread (waits, record)) != NULL)
    (record->misc & PERF_RECORD_MISC_SWITCH_OUT ? switch_out : switch_in) (waits, thread, record);
  else if (record->type == PERF_RECORD_EXIT)
    get_thread (waits, record->task.tid)->state = STATE_EXITED;
  else if (record->type == PERF_RECORD_FORK && !record->task.synthesized)
    *get_thread (waits, record->task.tid) = (Thread){ record->task.tid, STATE_UNKNOWN };
  else if (record->type == PERF_RECORD_COMM && record->comm.exec)
    see_running (get_thread (waits, record->comm.tid), record->time_ns);
}

void
hl_waits_catch_up (HlWaits *waits, gboolean at_end)
{
  if (at_end
      || (waits->now_ns - waits->caught_up_ns >= MIN_PIECE_NS
          && waits->n_records_since_caught_up * MAX_PIECES_PER_RECORD
                 >= g_hash_table_size (waits->threads)))
    append_all_waits (waits);
}

/* A new sample for each wait carries its stack over into the new ids. */
void
hl_waits_prepare_to_forget (HlWaits *waits)
{
  append_all_waits (waits);
}

void
hl_waits_forget (HlWaits *waits, guint32 n_samples)
{
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, waits->threads);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    {
      Thread *thread = key;

      if (is_waiting (thread) && thread->latest_sample >= n_samples)
        {
          HlSample sample =
              hl_column_at (&waits->tables->samples, HlSample, thread->latest_sample - n_samples);

          thread->trace = hl_column_at (&waits->tables->traces, HlTrace, sample.trace);
        }
      else if (thread->state == STATE_EXITED)
        g_hash_table_iter_remove (&iter);
      else if (thread->state != STATE_RUNNING)
        thread->state = STATE_UNKNOWN;
    }
}
