#include "query/charts/activity.h"

#include "base/id-map.h"

#include <math.h>

/* With fewer, steady work would flicker with the beat of the sampling clock. */
#define MIN_SAMPLES_PER_BUCKET 12

/* Everything (the first), a process or a thread: each may get a lane. Parents come first. */
typedef struct
{
  HlPlace place;
  guint32 parent, n_children;
  HlWeight total;
  double states_ns[HL_N_THREAD_STATES];
  HlLane *lane;
} Owner;

typedef struct
{
  HlActivity *activity;
  const HlSnapshot *snapshot;
  GArray *owners;
  HlIdMap processes, threads; /* to owners */
  guint32 *trace_owners;      /* the thread, or 0 where the trace does not count */
} Builder;

static Owner *
get_owner (const Builder *builder, guint32 index)
{
  return &g_array_index (builder->owners, Owner, index);
}

static guint32
intern_owner (Builder *builder, HlIdMap *map, guint32 parent, HlPlace place)
{
  guint32 index = hl_id_map_intern (map, hl_id_pair (place.pid, place.tid), builder->owners->len);

  if (index == builder->owners->len)
    {
      g_array_set_size (builder->owners, index + 1);
      get_owner (builder, parent)->n_children++;
    }
  /* The latest name wins: a process is best known by what it became. */
  get_owner (builder, index)->place = place;
  get_owner (builder, index)->parent = parent;
  return index;
}

static guint32
intern_thread (Builder *builder, const HlTask *task)
{
  guint32 process = intern_owner (builder, &builder->processes, 0,
                                  (HlPlace){ HL_KEY_PID, task->process_comm, task->pid });

  return intern_owner (builder, &builder->threads, process,
                       (HlPlace){ HL_KEY_PID | HL_KEY_TID, task->comm, task->pid, task->tid });
}

static gboolean
is_shown_event (const Builder *builder, guint event)
{
  return builder->activity->stalls != NULL
             ? hl_snapshot_event_has_spans (builder->snapshot, event)
             : event == builder->activity->analysis->sides[HL_SIDE_CURRENT].event;
}

/* Wall-clock samples pass for running; each wait also has one, which it has to take back. */
static HlThreadState
get_state (const Builder *builder, const HlSample *sample)
{
  const HlWaitEvents *waits = &builder->snapshot->waits;
  guint event = hl_snapshot_trace (builder->snapshot, sample->trace)->event;

  if (event == waits->wall_clock)
    return HL_THREAD_RUNNING;
  return event == waits->blocked ? HL_THREAD_BLOCKED : HL_THREAD_PREEMPTED;
}

static void
find_owners (Builder *builder)
{
  HlAnalysis *analysis = builder->activity->analysis;
  g_autofree guint32 *task_owners = g_new0 (guint32, builder->snapshot->tasks.length);

  g_array_set_size (builder->owners, 1);
  for (guint32 id = 1; id < builder->snapshot->traces.length; id++)
    {
      const HlTrace *trace = hl_snapshot_trace (builder->snapshot, id);

      if (!is_shown_event (builder, trace->event)
          || !hl_analysis_keeps_trace (analysis, HL_SIDE_CURRENT, id))
        continue;

      if (task_owners[trace->task] == 0)
        task_owners[trace->task] =
            intern_thread (builder, hl_snapshot_task (builder->snapshot, trace->task));
      builder->trace_owners[id] = task_owners[trace->task];
    }
}

static guint32
get_sample_owner (const Builder *builder, const HlSample *sample)
{
  const HlActivity *activity = builder->activity;

  if (sample->time_ns < activity->from_ns
      || (activity->stalls != NULL ? hl_span_get_start_ns (sample) : sample->time_ns)
             >= activity->to_ns)
    return 0;
  return builder->trace_owners[sample->trace];
}

static void
weigh_span (const Builder *builder, Owner *thread, const HlSample *span)
{
  HlThreadState state = get_state (builder, span);
  double time_ns =
      round ((double) span->period
             * hl_snapshot_get_share_in_range (builder->snapshot, span, builder->activity->from_ns,
                                               builder->activity->to_ns));

  thread->states_ns[state] += time_ns;
  if (state != HL_THREAD_RUNNING)
    thread->states_ns[HL_THREAD_RUNNING] -= time_ns;
  thread->total = (HlWeight){ thread->states_ns[HL_THREAD_RUNNING], thread->total.samples + 1 };
}

static void
weigh_owners (Builder *builder)
{
  for (guint32 i = 0; i < builder->snapshot->samples.length; i++)
    {
      const HlSample *sample = hl_snapshot_sample (builder->snapshot, i);
      guint32 thread = get_sample_owner (builder, sample);

      if (thread != 0 && builder->activity->stalls != NULL)
        weigh_span (builder, get_owner (builder, thread), sample);
      else if (thread != 0)
        {
          get_owner (builder, thread)->total.period += (double) sample->period;
          get_owner (builder, thread)->total.samples++;
        }
    }
  for (guint32 i = builder->owners->len - 1; i > 0; i--)
    {
      const Owner *owner = get_owner (builder, i);

      get_owner (builder, owner->parent)->total.period += owner->total.period;
      get_owner (builder, owner->parent)->total.samples += owner->total.samples;
      for (HlThreadState state = 0; state < HL_N_THREAD_STATES; state++)
        get_owner (builder, owner->parent)->states_ns[state] += owner->states_ns[state];
    }
}

/* A power of two, so that the buckets of a growing capture keep their bounds between refreshes. */
static void
choose_buckets (HlActivity *activity, const Owner *everything, guint max_buckets)
{
  guint64 last_ns = activity->to_ns - activity->from_ns - 1;
  guint limit = (guint) CLAMP (everything->total.samples / MIN_SAMPLES_PER_BUCKET,
                               MIN (128, max_buckets), max_buckets);

  activity->bucket_ns = 1;
  while (last_ns / activity->bucket_ns >= limit && activity->bucket_ns <= G_MAXUINT64 / 2)
    activity->bucket_ns *= 2;
  activity->n_buckets = last_ns / activity->bucket_ns + 1;
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const Owner *first = *(Owner *const *) a, *second = *(Owner *const *) b;

  return (first->total.period < second->total.period)
         - (first->total.period > second->total.period);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const HlPlace *first = &(*(Owner *const *) a)->place, *second = &(*(Owner *const *) b)->place;

  if (first->keys != 0 && second->keys != 0 && first->pid != second->pid)
    return first->pid < second->pid ? -1 : 1;
  if (first->keys != second->keys)
    return first->keys < second->keys ? -1 : 1;
  return (first->tid > second->tid) - (first->tid < second->tid);
}

static void
choose_lanes (Builder *builder, guint max_lanes)
{
  HlActivity *activity = builder->activity;
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  gboolean one_process = get_owner (builder, 0)->n_children == 1;

  for (guint32 i = one_process ? 1 : 0; i < builder->owners->len; i++)
    {
      Owner *owner = get_owner (builder, i);

      if (owner->total.samples > 0
          && !(owner->place.keys & HL_KEY_TID
               && get_owner (builder, owner->parent)->n_children == 1))
        g_ptr_array_add (chosen, owner);
    }

  /* The sort is stable, so no thread is chosen without its process. */
  g_ptr_array_sort (chosen, compare_weights);
  activity->n_lanes = MIN (chosen->len, max_lanes);
  activity->n_hidden_lanes = chosen->len - activity->n_lanes;
  g_ptr_array_set_size (chosen, activity->n_lanes);
  g_ptr_array_sort (chosen, compare_ids);

  activity->lanes = g_new0 (HlLane, activity->n_lanes);
  for (guint i = 0; i < chosen->len; i++)
    {
      Owner *owner = chosen->pdata[i];
      const HlLane *above = get_owner (builder, owner->parent)->lane;

      owner->lane = &activity->lanes[i];
      *owner->lane = (HlLane){ owner->place, above != NULL ? above->depth + 1 : 0, owner->total,
                               g_new0 (double, activity->n_buckets) };
      memcpy (owner->lane->states_ns, owner->states_ns, sizeof owner->states_ns);
      for (HlThreadState state = HL_THREAD_PREEMPTED;
           activity->stalls != NULL && state < HL_N_THREAD_STATES; state++)
        owner->lane->waits_ns[state] = g_new0 (double, activity->n_buckets);
    }
}

static void
add_to_lane (HlLane *lane, guint bucket, guint64 period)
{
  if (lane == NULL)
    return;
  lane->periods[bucket] += (double) period;
  lane->peak = MAX (lane->peak, lane->periods[bucket]);
}

static void
spread_over_lane (const Builder *builder, HlLane *lane, const HlSample *span)
{
  const HlActivity *activity = builder->activity;
  HlThreadState state = get_state (builder, span);
  guint64 at_ns = MAX (hl_span_get_start_ns (span), activity->from_ns) - activity->from_ns;
  guint64 end_ns = MIN (span->time_ns, activity->to_ns) - activity->from_ns;

  while (lane != NULL && at_ns < end_ns)
    {
      guint bucket = at_ns / activity->bucket_ns;
      guint64 step_ns = MIN (end_ns - at_ns, activity->bucket_ns - at_ns % activity->bucket_ns);

      lane->periods[bucket] += state == HL_THREAD_RUNNING ? (double) step_ns : -(double) step_ns;
      if (state != HL_THREAD_RUNNING)
        lane->waits_ns[state][bucket] += (double) step_ns;
      at_ns += step_ns;
    }
}

/* A full lane is at least one CPU's time. */
static void
find_state_peaks (HlActivity *activity)
{
  for (HlLane *lane = activity->lanes; lane < activity->lanes + activity->n_lanes; lane++)
    {
      lane->peak = (double) activity->bucket_ns;
      for (guint i = 0; i < activity->n_buckets; i++)
        lane->peak = MAX (lane->peak, lane->periods[i] + lane->waits_ns[HL_THREAD_PREEMPTED][i]);
    }
}

static void
fill_lanes (Builder *builder)
{
  const HlActivity *activity = builder->activity;
  int shift = __builtin_ctzll (activity->bucket_ns);

  for (guint32 i = 0; i < builder->snapshot->samples.length; i++)
    {
      const HlSample *sample = hl_snapshot_sample (builder->snapshot, i);
      guint32 index = get_sample_owner (builder, sample);

      if (index == 0)
        continue;

      guint bucket = (sample->time_ns - activity->from_ns) >> shift;
      const Owner *thread = get_owner (builder, index);
      HlLane *lanes[] = { thread->lane, get_owner (builder, thread->parent)->lane,
                          get_owner (builder, 0)->lane };

      for (guint j = 0; j < G_N_ELEMENTS (lanes); j++)
        if (activity->stalls != NULL)
          spread_over_lane (builder, lanes[j], sample);
        else
          add_to_lane (lanes[j], bucket, sample->period);
    }
}

HlActivity *
hl_activity_new (HlAnalysis *analysis, const HlActivitySpec *spec)
{
  const HlSnapshot *snapshot = analysis->sides[HL_SIDE_CURRENT].snapshot;
  HlActivity *activity = g_new0 (HlActivity, 1);

  activity->analysis = hl_analysis_ref (analysis);
  activity->from_ns = spec->to_ns != 0 ? spec->from_ns : snapshot->start_ns;
  activity->to_ns = spec->to_ns != 0 ? spec->to_ns : snapshot->end_ns + 1;
  if (snapshot->samples.length == 0 || activity->to_ns <= activity->from_ns)
    return activity;

  g_autoptr (GArray) owners = g_array_new (FALSE, TRUE, sizeof (Owner));
  g_autofree guint32 *trace_owners = g_new0 (guint32, snapshot->traces.length);
  Builder builder = { activity, snapshot, owners, .trace_owners = trace_owners };

  if (snapshot->waits.recorded
      && hl_snapshot_event_is_time (snapshot, analysis->sides[HL_SIDE_CURRENT].event))
    activity->stalls = hl_stalls_new (analysis, HL_FRAME_NS, HL_STALLS_SHOWN);
  find_owners (&builder);
  weigh_owners (&builder);
  choose_buckets (activity, get_owner (&builder, 0), spec->max_buckets);
  choose_lanes (&builder, spec->max_lanes);
  fill_lanes (&builder);
  if (activity->stalls != NULL)
    find_state_peaks (activity);
  hl_id_map_clear (&builder.processes);
  hl_id_map_clear (&builder.threads);
  return activity;
}

void
hl_activity_free (HlActivity *activity)
{
  for (guint i = 0; i < activity->n_lanes; i++)
    {
      g_free (activity->lanes[i].periods);
      for (HlThreadState state = 0; state < HL_N_THREAD_STATES; state++)
        g_free (activity->lanes[i].waits_ns[state]);
    }
  g_clear_pointer (&activity->stalls, hl_stalls_free);
  g_free (activity->lanes);
  hl_analysis_unref (activity->analysis);
  g_free (activity);
}
