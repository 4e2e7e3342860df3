#include "profile/snapshot.h"

#include "base/text.h"

HlSnapshot *
hl_snapshot_ref (HlSnapshot *snapshot)
{
  return g_atomic_rc_box_acquire (snapshot);
}

static void
clear_snapshot (gpointer data)
{
  HlSnapshot *snapshot = data;

  hl_column_clear (&snapshot->frames);
  hl_column_clear (&snapshot->stacks);
  hl_column_clear (&snapshot->tasks);
  hl_column_clear (&snapshot->traces);
  hl_column_clear (&snapshot->samples);
  g_free (snapshot->events);
  g_free (snapshot->totals);
  hl_binaries_unref (snapshot->binaries);
}

void
hl_snapshot_unref (HlSnapshot *snapshot)
{
  g_atomic_rc_box_release_full (snapshot, clear_snapshot);
}

double
hl_snapshot_get_share_in_range (const HlSnapshot *snapshot, const HlSample *sample, guint64 from_ns,
                                guint64 to_ns)
{
  if (sample->period == 0
      || !hl_snapshot_event_has_spans (snapshot,
                                       hl_snapshot_trace (snapshot, sample->trace)->event))
    return sample->time_ns >= from_ns && sample->time_ns < to_ns;

  guint64 start_ns = MAX (hl_span_get_start_ns (sample), from_ns);
  guint64 end_ns = MIN (sample->time_ns, to_ns);
  return end_ns > start_ns ? (double) (end_ns - start_ns) / (double) sample->period : 0;
}

gboolean
hl_attr_is_clock (const struct perf_event_attr *attr)
{
  return attr->type == PERF_TYPE_SOFTWARE
         && (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

gboolean
hl_snapshot_event_is_time (const HlSnapshot *snapshot, guint event)
{
  return event < snapshot->n_events
         && (hl_attr_is_clock (&snapshot->events[event].attr)
             || hl_snapshot_event_has_spans (snapshot, event));
}

char *
hl_snapshot_format_weight (const HlSnapshot *snapshot, guint event, double weight)
{
  return hl_snapshot_event_is_time (snapshot, event) ? hl_text_format_duration (weight)
                                                     : hl_text_format_count (weight);
}

guint
hl_snapshot_find_sampled_event (const HlSnapshot *snapshot)
{
  for (guint event = 0; event < snapshot->n_events; event++)
    if (snapshot->totals[event].n_samples > 0)
      return event;
  return 0;
}

/* Waiting is time too, but not the time that a clock counts. */
static gboolean
count_alike (const HlSnapshot *snapshot, guint event, const HlSnapshot *other, guint other_event)
{
  const struct perf_event_attr *a = &snapshot->events[event].attr;
  const struct perf_event_attr *b = &other->events[other_event].attr;

  return !hl_snapshot_event_has_spans (snapshot, event)
         && !hl_snapshot_event_has_spans (other, other_event) && a->exclude_user == b->exclude_user
         && ((a->type == b->type && a->config == b->config)
             || (hl_attr_is_clock (a) && hl_attr_is_clock (b)));
}

guint
hl_snapshot_find_same_event (const HlSnapshot *snapshot, const HlSnapshot *other, guint other_event)
{
  guint alike = snapshot->n_events;

  for (guint i = snapshot->n_events; i-- > 0 && other_event < other->n_events;)
    {
      if (g_strcmp0 (snapshot->events[i].name, other->events[other_event].name) == 0)
        return i;
      if (count_alike (snapshot, i, other, other_event))
        alike = i;
    }
  return alike;
}

guint64
hl_event_totals_count_truncated (const HlEventTotals *totals)
{
  return totals->n_samples - totals->n_stack_ends[HL_STACK_UNCHECKED]
         - totals->n_stack_ends[HL_STACK_COMPLETE];
}
