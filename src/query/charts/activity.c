#include "query/charts/activity.h"

#include "base/id-map.h"

/* With fewer, steady work would flicker with the beat of the sampling clock. */
#define MIN_SAMPLES_PER_BUCKET 12

/* Everything (the first), a process or a thread: each may get a lane. Parents come first. */
typedef struct
{
  HlPlace place;
  guint32 parent, n_children;
  HlWeight total;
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

static void
find_owners (Builder *builder)
{
  HlAnalysis *analysis = builder->activity->analysis;

  g_array_set_size (builder->owners, 1);
  for (guint32 id = 1; id < builder->snapshot->traces.length; id++)
    {
      const HlTrace *trace = hl_snapshot_trace (builder->snapshot, id);

      if (trace->event != analysis->sides[HL_SIDE_CURRENT].event
          || !hl_analysis_keeps_trace (analysis, HL_SIDE_CURRENT, id))
        continue;

      const HlTask *task = hl_snapshot_task (builder->snapshot, trace->task);
      guint32 process = intern_owner (builder, &builder->processes, 0,
                                      (HlPlace){ HL_KEY_PID, task->process_comm, task->pid });
      builder->trace_owners[id] =
          intern_owner (builder, &builder->threads, process,
                        (HlPlace){ HL_KEY_PID | HL_KEY_TID, task->comm, task->pid, task->tid });
    }
}

static guint32
get_sample_owner (const Builder *builder, const HlSample *sample)
{
  if (sample->time_ns < builder->activity->from_ns || sample->time_ns >= builder->activity->to_ns)
    return 0;
  return builder->trace_owners[sample->trace];
}

static void
weigh_owners (Builder *builder)
{
  for (guint32 i = 0; i < builder->snapshot->samples.length; i++)
    {
      const HlSample *sample = hl_snapshot_sample (builder->snapshot, i);
      guint32 thread = get_sample_owner (builder, sample);

      if (thread != 0)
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
      add_to_lane (thread->lane, bucket, sample->period);
      add_to_lane (get_owner (builder, thread->parent)->lane, bucket, sample->period);
      add_to_lane (get_owner (builder, 0)->lane, bucket, sample->period);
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

  find_owners (&builder);
  weigh_owners (&builder);
  choose_buckets (activity, get_owner (&builder, 0), spec->max_buckets);
  choose_lanes (&builder, spec->max_lanes);
  fill_lanes (&builder);
  hl_id_map_clear (&builder.processes);
  hl_id_map_clear (&builder.threads);
  return activity;
}

void
hl_activity_free (HlActivity *activity)
{
  for (guint i = 0; i < activity->n_lanes; i++)
    g_free (activity->lanes[i].periods);
  g_free (activity->lanes);
  hl_analysis_unref (activity->analysis);
  g_free (activity);
}
