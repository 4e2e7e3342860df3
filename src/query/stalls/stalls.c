#include "query/stalls/stalls.h"

#include "base/id-map.h"
#include "base/text.h"
#include "profile/span.h"
#include "query/stalls/loops.h"

#include <glib/gi18n.h>

/* A stretch that samples cover less than this part of was not watched: the capture was paused. */
#define MIN_COVERAGE 0.1

typedef struct
{
  HlStall stall;
  guint32 first_sample, end_sample;
  guint64 sampled_ns;
} Stretch;

typedef struct
{
  guint n_visits;
  gboolean seen;
  Stretch away; /* since its last visit to the loop */
} Thread;

typedef struct
{
  const HlSnapshot *snapshot;
  HlLoops *loops;
  guint64 longer_than_ns;
  HlColumn threads;
  HlIdMap thread_numbers; /* by tid: its index plus one */
  GArray *stretches;
} Finder;

static Thread *
get_thread (Finder *finder, gint32 tid)
{
  guint32 number =
      hl_id_map_intern (&finder->thread_numbers, (guint32) tid, finder->threads.length + 1);

  hl_column_pad (&finder->threads, sizeof (Thread), number);
  return &hl_column_at (&finder->threads, Thread, number - 1);
}

guint64
hl_stall_get_length_ns (const HlStall *stall)
{
  return stall->to_ns - MIN (stall->from_ns, stall->to_ns);
}

static void
keep_if_stall (Finder *finder, Stretch stretch)
{
  guint64 length_ns = hl_stall_get_length_ns (&stretch.stall);

  if (length_ns <= finder->longer_than_ns
      || (double) stretch.sampled_ns < MIN_COVERAGE * (double) length_ns)
    return;
  double *time_ns = stretch.stall.time_ns;
  time_ns[HL_THREAD_RUNNING] =
      MAX ((double) length_ns - time_ns[HL_THREAD_BLOCKED] - time_ns[HL_THREAD_PREEMPTED], 0);
  g_array_append_val (finder->stretches, stretch);
}

static void
visit_loop (Finder *finder, Thread *thread, const HlSample *sample, guint32 index)
{
  guint64 start_ns = hl_snapshot_get_sample_start_ns (finder->snapshot, sample);

  thread->away.stall.to_ns = start_ns;
  if (thread->n_visits > 0)
    keep_if_stall (finder, thread->away);
  thread->n_visits += start_ns > thread->away.stall.from_ns; /* else the same wait goes on */
  thread->away = (Stretch){ .stall.from_ns = sample->time_ns, .first_sample = index + 1 };
}

static void
add_sample (Finder *finder, guint32 index)
{
  const HlWaitEvents *waits = &finder->snapshot->waits;
  const HlSample *sample = hl_snapshot_sample (finder->snapshot, index);
  const HlTrace *trace = hl_snapshot_trace (finder->snapshot, sample->trace);
  const HlTask *task = hl_snapshot_task (finder->snapshot, trace->task);
  Thread *thread = get_thread (finder, task->tid);
  Stretch *away = &thread->away;

  /* A wait that began before the capture has no stack. An idle program's is that of its loop. */
  gboolean was_idle =
      !thread->seen && trace->event == waits->blocked
      && hl_snapshot_stack (finder->snapshot, trace->stack)->parent == HL_STACK_UNCHECKED;

  thread->seen = TRUE;
  if (was_idle || hl_loops_is_at_loop (finder->loops, sample->trace))
    {
      if (trace->event != waits->wall_clock) /* those only repeat the others */
        visit_loop (finder, thread, sample, index);
    }
  else if (trace->event == waits->blocked)
    away->stall.time_ns[HL_THREAD_BLOCKED] += (double) sample->period;
  else if (trace->event == waits->preempted)
    away->stall.time_ns[HL_THREAD_PREEMPTED] += (double) sample->period;
  else if (trace->event == waits->wall_clock && sample->time_ns > away->stall.from_ns)
    {
      away->stall.task = *task;
      away->stall.to_ns = sample->time_ns;
      away->sampled_ns += sample->period;
      away->end_sample = index + 1;
    }
}

/* Returns how many threads run a loop. */
static guint
find_stretches (Finder *finder)
{
  guint n_loops = 0;

  for (guint32 i = 0; i < finder->snapshot->samples.length; i++)
    add_sample (finder, i);

  for (guint32 i = 0; i < finder->threads.length; i++)
    {
      Thread *thread = &hl_column_at (&finder->threads, Thread, i);

      if (thread->n_visits < 2) /* one poll makes no loop */
        continue;
      n_loops++;
      thread->away.stall.unfinished = TRUE;
      keep_if_stall (finder, thread->away);
    }
  return n_loops;
}

static HlLevel
get_charged_level (HlAnalysis *mine, guint32 stack)
{
  const HlSnapshot *snapshot = mine->sides[HL_SIDE_CURRENT].snapshot;
  guint32 charged = hl_analysis_get_charged_stack (mine, HL_SIDE_CURRENT, stack);
  guint n_levels;
  const HlLevel *levels = hl_analysis_get_leaf_levels (
      mine, HL_SIDE_CURRENT, hl_snapshot_stack (snapshot, charged)->frame, &n_levels);

  return levels[n_levels - 1];
}

static void
find_culprit (HlAnalysis *mine, Stretch *stretch)
{
  const HlSnapshot *snapshot = mine->sides[HL_SIDE_CURRENT].snapshot;
  HlStall *stall = &stretch->stall;
  g_auto (HlIdMap) numbers = { 0 }; /* by function and line */
  g_auto (HlColumn) periods = { 0 };

  for (guint32 i = stretch->first_sample; i < stretch->end_sample; i++)
    {
      const HlSample *sample = hl_snapshot_sample (snapshot, i);
      const HlTrace *trace = hl_snapshot_trace (snapshot, sample->trace);

      if (trace->event != snapshot->waits.wall_clock || sample->time_ns <= stall->from_ns
          || hl_snapshot_task (snapshot, trace->task)->tid != stall->task.tid)
        continue;

      HlLevel level = get_charged_level (mine, trace->stack);
      guint32 number = hl_id_map_intern (&numbers, hl_id_pair (level.function->id, level.line),
                                         periods.length + 1);

      hl_column_pad (&periods, sizeof (guint64), number);
      guint64 period = hl_column_at (&periods, guint64, number - 1) += sample->period;
      if (period >= stall->culprit_ns)
        {
          stall->culprit = level;
          stall->culprit_ns = period;
        }
    }
  stall->culprit_ns = MIN (stall->culprit_ns, hl_stall_get_length_ns (stall));
}

static int
compare_longest_first (gconstpointer a, gconstpointer b)
{
  guint64 first_ns = hl_stall_get_length_ns (&((const Stretch *) a)->stall);
  guint64 second_ns = hl_stall_get_length_ns (&((const Stretch *) b)->stall);

  return (first_ns < second_ns) - (first_ns > second_ns);
}

HlStalls *
hl_stalls_new (HlAnalysis *analysis, guint64 longer_than_ns, guint max_stalls)
{
  HlSnapshot *snapshot = analysis->sides[HL_SIDE_CURRENT].snapshot;
  HlStalls *stalls = g_new0 (HlStalls, 1);

  stalls->analysis = hl_analysis_ref (analysis);
  stalls->longer_than_ns = longer_than_ns;
  if (!snapshot->waits.recorded)
    return stalls;

  g_autoptr (HlLoops) loops = hl_loops_new (analysis);
  g_autoptr (GArray) stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  Finder finder = { snapshot, loops, longer_than_ns, .stretches = stretches };

  stalls->n_loops = find_stretches (&finder);
  hl_column_clear (&finder.threads);
  hl_id_map_clear (&finder.thread_numbers);
  g_array_sort (stretches, compare_longest_first);

  g_autoptr (HlAnalysis) mine =
      hl_analysis_new (analysis->analyzer, snapshot, analysis->sides[HL_SIDE_BASELINE].snapshot,
                       &(HlQuery){ .my_code = TRUE, .event = snapshot->waits.wall_clock });
  stalls->n_found = stretches->len;
  stalls->n_stalls = MIN (stretches->len, max_stalls);
  stalls->stalls = g_new (HlStall, stalls->n_stalls);
  for (guint i = 0; i < stalls->n_stalls; i++)
    {
      find_culprit (mine, &g_array_index (stretches, Stretch, i));
      stalls->stalls[i] = g_array_index (stretches, Stretch, i).stall;
    }
  return stalls;
}

void
hl_stalls_free (HlStalls *stalls)
{
  hl_analysis_unref (stalls->analysis);
  g_free (stalls->stalls);
  g_free (stalls);
}

void
hl_stall_select (const HlStall *stall, const HlSnapshot *snapshot, HlQuery *query)
{
  g_autofree char *tid = g_strdup_printf ("%d", stall->task.tid);

  query->event = snapshot->waits.wall_clock;
  query->from_ns = stall->from_ns;
  query->to_ns = stall->to_ns;
  query->my_code = query->relative = TRUE;
  query->n_filters = 0;
  hl_query_add_filter (query, HL_VIEW_FILTER_TID, tid, FALSE);
}

char *
hl_stall_dup_culprit (const HlStall *stall, HlNameStyle style)
{
  const char *function = hl_function_get_name (stall->culprit.function, style);

  if (stall->culprit.file == NULL)
    return g_strdup (function);

  g_autofree char *base = g_path_get_basename (stall->culprit.file);
  g_autofree char *file = hl_text_dup_printable (base, -1);
  return g_strdup_printf ("%s (%s:%u)", function, file, stall->culprit.line);
}

char *
hl_stalls_dup_summary (const HlStalls *stalls)
{
  g_autofree char *limit = hl_text_format_duration ((double) stalls->longer_than_ns);

  if (stalls->n_loops == 0)
    return g_strdup (_ ("No thread was seen to keep returning to poll, select or epoll"));
  if (stalls->n_found == 0)
    return g_strdup_printf (_ ("No thread stayed away from its main loop for longer than %s"),
                            limit);
  if (stalls->n_stalls < stalls->n_found)
    return g_strdup_printf (ngettext ("The longest %u of %u stall longer than %s",
                                      "The longest %u of %u stalls longer than %s",
                                      stalls->n_found),
                            stalls->n_stalls, stalls->n_found, limit);
  return g_strdup_printf (
      ngettext ("%u stall longer than %s", "%u stalls longer than %s", stalls->n_found),
      stalls->n_found, limit);
}
