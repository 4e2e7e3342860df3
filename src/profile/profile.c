#include "profile/profile.h"

#include "perfdata/off-cpu.h"
#include "perfdata/record-filter.h"
#include "profile/carried.h"
#include "profile/stacks.h"
#include "profile/threads.h"
#include "profile/waits.h"

#define RECORDS_BETWEEN_CHECKS 4096
#define PROGRESS_STEPS 10000

/* Snapshots, spare capacity and the analyzer's caches each take about as much as the tables. */
#define BUDGET_PER_TABLE_BYTE 4

/* All that is known of a stretch of off-CPU time. */
#define SPAN_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct HlProfile
{
  HlBinaries *binaries;
  HlSpaces *spaces;
  HlUnwinder *unwinder;
  HlTables tables;
  HlThreads *threads;
  HlStacks *stacks;
  HlChain chain;
  HlCarried carried;
  HlWaits *waits; /* NULL without off-CPU time */
  gboolean events_settled;

  HlColumn totals; /* HlEventTotals, by event */
  guint64 start_ns, end_ns;
  guint64 n_forgotten;
  gsize budget;
  HlFilter *filter;

  HlRecordTap tap;
  gpointer tap_data;

  GMutex lock;
  HlSnapshot *published;
  gint progress; /* atomic */
};

static void
publish (HlProfile *profile, const HlReader *reader)
{
  HlSnapshot *snapshot = g_atomic_rc_box_new0 (HlSnapshot);

  if (reader != NULL)
    {
      const HlEventInfo *events = hl_reader_get_events (reader, &snapshot->n_events);

      snapshot->events = g_memdup2 (events, snapshot->n_events * sizeof (HlEventInfo));
      if (profile->waits != NULL)
        hl_waits_describe (profile->waits, snapshot);
      hl_column_pad (&profile->totals, sizeof (HlEventTotals), snapshot->n_events);
      snapshot->totals =
          g_memdup2 (profile->totals.items, snapshot->n_events * sizeof (HlEventTotals));
      snapshot->info = *hl_reader_get_info (reader);
    }
  snapshot->binaries = hl_binaries_ref (profile->binaries);
  snapshot->frames = hl_column_share (&profile->tables.frames);
  snapshot->stacks = hl_column_share (&profile->tables.stacks);
  snapshot->tasks = hl_column_share (&profile->tables.tasks);
  snapshot->traces = hl_column_share (&profile->tables.traces);
  snapshot->samples = hl_column_share (&profile->tables.samples);
  snapshot->start_ns = MIN (profile->start_ns, profile->end_ns);
  snapshot->end_ns = profile->end_ns;
  snapshot->n_forgotten = profile->n_forgotten;

  g_autoptr (HlSnapshot) previous = profile->published;
  g_mutex_lock (&profile->lock);
  profile->published = snapshot;
  g_mutex_unlock (&profile->lock);
}

HlProfile *
hl_profile_new (HlBinaries *binaries)
{
  HlProfile *profile = g_new0 (HlProfile, 1);

  profile->binaries = hl_binaries_ref (binaries);
  profile->spaces = hl_spaces_new (binaries);
  profile->unwinder = hl_unwinder_new ();
  hl_tables_init (&profile->tables);
  profile->threads = hl_threads_new (&profile->tables);
  profile->stacks = hl_stacks_new (&profile->tables, profile->spaces);
  profile->start_ns = G_MAXUINT64;
  profile->budget = G_MAXSIZE;
  g_mutex_init (&profile->lock);
  publish (profile, NULL);
  return profile;
}

void
hl_profile_free (HlProfile *profile)
{
  g_clear_pointer (&profile->waits, hl_waits_free);
  g_clear_pointer (&profile->filter, hl_filter_free);
  hl_carried_clear (&profile->carried);
  hl_stacks_free (profile->stacks);
  hl_threads_free (profile->threads);
  hl_tables_clear (&profile->tables);
  hl_unwinder_free (profile->unwinder);
  hl_spaces_free (profile->spaces);
  hl_column_clear (&profile->totals);
  hl_snapshot_unref (profile->published);
  hl_binaries_unref (profile->binaries);
  g_mutex_clear (&profile->lock);
  g_free (profile);
}

void
hl_profile_set_tap (HlProfile *profile, HlRecordTap tap, gpointer data)
{
  profile->tap = tap;
  profile->tap_data = data;
}

void
hl_profile_set_budget (HlProfile *profile, gsize bytes)
{
  profile->budget = bytes;
}

void
hl_profile_set_filter (HlProfile *profile, HlFilter *filter)
{
  profile->filter = filter;
}

static void
keep_within_budget (HlProfile *profile)
{
  HlColumn *samples = &profile->tables.samples;

  if (hl_tables_get_size (&profile->tables) <= profile->budget / BUDGET_PER_TABLE_BYTE
      || samples->length < 2)
    return;

  guint32 n_samples = samples->length / 2;
  if (profile->waits != NULL)
    hl_waits_prepare_to_forget (profile->waits);
  profile->n_forgotten += n_samples;
  hl_tables_forget (&profile->tables, n_samples);
  if (profile->waits != NULL)
    hl_waits_forget (profile->waits, n_samples);
  hl_threads_forget (profile->threads);
  hl_stacks_forget (profile->stacks);

  profile->start_ns = G_MAXUINT64;
  for (guint32 i = 0; i < samples->length; i++)
    profile->start_ns = MIN (profile->start_ns, hl_column_at (samples, HlSample, i).time_ns);
}

static void
append_sample (HlProfile *profile, HlTrace trace, HlStackEnd end, guint64 time_ns, guint64 period)
{
  hl_column_append (&profile->tables.samples, HlSample) =
      (HlSample){ time_ns, period, hl_tables_intern_trace (&profile->tables, trace) };
  profile->start_ns = MIN (profile->start_ns, time_ns);
  profile->end_ns = MAX (profile->end_ns, time_ns);

  if (trace.event >= profile->totals.length)
    hl_column_pad (&profile->totals, sizeof (HlEventTotals), trace.event + 1);
  HlEventTotals *totals = &hl_column_at (&profile->totals, HlEventTotals, trace.event);
  totals->n_samples++;
  totals->period += period;
  totals->n_stack_ends[end]++;
}

static void
append_span (gpointer data, HlTrace trace, HlStackEnd end, guint64 time_ns, guint64 period)
{
  HlProfile *profile = data;
  const HlTask *task = &hl_column_at (&profile->tables.tasks, HlTask, trace.task);
  HlFilterSample span = {
    .pid = task->pid, .tid = task->tid, .cpu = trace.cpu, .time = time_ns, .period = period
  };

  if (profile->filter != NULL && !hl_filter_matches (profile->filter, &span))
    return;
  append_sample (profile, trace, end, time_ns, period);
  profile->start_ns = MIN (profile->start_ns, time_ns - MIN (period, time_ns));
}

/* A stream has named all its events by the time of their first records. */
static void
look_for_waits (HlProfile *profile, const HlRecord *record, const HlReader *reader)
{
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (reader, &n_events);

  profile->waits = hl_waits_new (events, n_events, &profile->tables, profile->threads,
                                 profile->spaces, append_span, profile);
  profile->events_settled =
      profile->waits != NULL || record->type == PERF_RECORD_SAMPLE || hl_record_is_switch (record);
}

static void
tap_unwound (HlProfile *profile, const HlRecord *record)
{
  HlRecord unwound = *record;

  if (profile->chain.parts[0].context == PERF_CONTEXT_USER)
    unwound.misc = (record->misc & ~PERF_RECORD_MISC_CPUMODE_MASK) | PERF_RECORD_MISC_USER;
  unwound.sample.ip = profile->chain.entries[1];

  unwound.sample.callchain = profile->chain.entries;
  unwound.sample.callchain_length = profile->chain.length;
  unwound.sample.returns_adjusted = TRUE;
  unwound.sample.stack_end = profile->chain.end;
  profile->tap (&unwound, profile->tap_data);
}

static void
add_sample (HlProfile *profile, const HlRecord *record, const HlReader *reader)
{
  guint n_events;
  const HlEventInfo *event = &hl_reader_get_events (reader, &n_events)[record->event];
  HlSpace *process = hl_spaces_get_process (profile->spaces, record->pid);
  HlTrace trace = {
    .task = hl_threads_intern_task (profile->threads, record->pid, record->tid),
    .cpu = (gint16) CLAMP (record->cpu, -1, G_MAXINT16),
    .event = (guint16) record->event,
  };
  gboolean begins_wait =
      profile->waits != NULL && hl_waits_owns_event (profile->waits, record->event);

  hl_chain_build (&profile->chain, record, &event->attr, profile->unwinder, process);
  /* The scheduler is where all of them wait, and a withheld kernel address says nothing. */
  if (begins_wait || (record->sample.ip == 0 && event->attr.exclude_callchain_kernel))
    hl_chain_keep_user_part (&profile->chain);
  trace.stack =
      hl_stacks_intern (profile->stacks, &profile->chain, process, trace.task, record->time_ns);
  if (!begins_wait)
    append_sample (profile, trace, profile->chain.end, record->time_ns, record->sample.period);
  if (profile->waits != NULL)
    hl_waits_add_sample (profile->waits, record, trace, profile->chain.end);
  if (profile->tap != NULL)
    tap_unwound (profile, record);
}

static gboolean
add_filtered_sample (HlProfile *profile, const HlRecord *record, const HlReader *reader,
                     GError **error)
{
  guint n_events;
  guint64 sample_type = hl_reader_get_events (reader, &n_events)[record->event].attr.sample_type;
  gboolean begins_wait =
      profile->waits != NULL && hl_waits_owns_event (profile->waits, record->event);

  if (!hl_filter_check_recorded (profile->filter, begins_wait ? SPAN_SAMPLE_TYPE : sample_type,
                                 error))
    return FALSE;
  if (begins_wait || hl_filter_matches_record (profile->filter, record))
    add_sample (profile, record, reader);
  return TRUE;
}

static void
add_other (HlProfile *profile, const HlRecord *record, HlReader *reader)
{
  if (record->type == HL_RECORD_CAUGHT_UP)
    {
      if (profile->waits != NULL)
        hl_waits_catch_up (profile->waits, FALSE);
      publish (profile, reader);
    }
  else
    {
      if (profile->waits != NULL)
        hl_waits_apply (profile->waits, record);
      hl_spaces_apply (profile->spaces, record);
      hl_threads_apply (profile->threads, record);
      if (record->type == PERF_RECORD_MMAP)
        hl_carried_add_map (&profile->carried, reader, profile->binaries, profile->spaces, record);
    }
  if (profile->tap != NULL)
    profile->tap (record, profile->tap_data);
}

gboolean
hl_profile_read (HlProfile *profile, HlReader *reader, GCancellable *cancellable, GError **error)
{
  GError *failure = NULL;
  const HlRecord *record;

  for (guint64 n = 1; (record = hl_reader_next (reader, cancellable, &failure)) != NULL; n++)
    {
      if (!profile->events_settled)
        look_for_waits (profile, record, reader);
      if (record->type != PERF_RECORD_SAMPLE)
        add_other (profile, record, reader);
      else if (profile->filter == NULL)
        add_sample (profile, record, reader);
      else if (!add_filtered_sample (profile, record, reader, &failure))
        break;

      if (n % RECORDS_BETWEEN_CHECKS == 0)
        {
          g_atomic_int_set (&profile->progress,
                            (gint) (hl_reader_get_progress (reader) * PROGRESS_STEPS));
          keep_within_budget (profile);
        }
    }
  if (profile->waits != NULL)
    hl_waits_catch_up (profile->waits, TRUE);
  g_atomic_int_set (&profile->progress, PROGRESS_STEPS);
  publish (profile, reader);

  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

HlSnapshot *
hl_profile_dup_snapshot (HlProfile *profile)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&profile->lock);

  return hl_snapshot_ref (profile->published);
}

double
hl_profile_get_progress (HlProfile *profile)
{
  return (double) g_atomic_int_get (&profile->progress) / PROGRESS_STEPS;
}
