#include "query/analysis.h"

#include "base/memory.h"
#include "query/analyzer.h"
#include "query/view-filter.h"

#include <math.h>

#define DECAY_PER_REFRESH (7.0 / 8.0)

/* See hl_weights_differ(). */
#define NOISE_DEVIATIONS 4
#define NOISE_SHARE 0.1

static inline void
add_sample (HlAnalysisSide *side, const HlSample *sample, double factor)
{
  hl_weight_add (&side->weights[sample->trace],
                 (HlWeight){ (double) sample->period * factor, factor });
}

/* Samples are numbered from the start of the recording, forgotten ones included. */
static void
add_interval (HlAnalysisSide *side, guint64 first, guint64 end, double factor)
{
  const HlSample *samples = side->snapshot->samples.items;
  guint64 n_forgotten = side->snapshot->n_forgotten;

  end = MIN (MAX (end, n_forgotten) - n_forgotten, side->snapshot->samples.length);
  for (guint64 i = MAX (first, n_forgotten) - n_forgotten; i < end; i++)
    add_sample (side, &samples[i], factor);
}

static void
add_range (HlAnalysisSide *side, guint64 from_ns, guint64 to_ns)
{
  for (guint32 i = 0; i < side->snapshot->samples.length; i++)
    {
      const HlSample *sample = hl_snapshot_sample (side->snapshot, i);
      double share = hl_snapshot_get_share_in_range (side->snapshot, sample, from_ns, to_ns);

      if (share > 0)
        add_sample (side, sample, share);
    }
}

static void
add_history (HlAnalysisSide *side, const HlQuery *query)
{
  if (query->to_ns != 0)
    add_range (side, query->from_ns, query->to_ns);
  else if (query->history == HL_HISTORY_ALL || query->n_ticks == 0)
    add_interval (side, 0, G_MAXUINT64, 1);
  else
    {
      guint n_intervals =
          query->history == HL_HISTORY_ZERO ? 1 : MIN (query->n_ticks, HL_MAX_TICKS - 1);

      for (guint age = 0; age < n_intervals; age++)
        add_interval (side, age + 1 < query->n_ticks ? query->ticks[age + 1] : 0, query->ticks[age],
                      pow (DECAY_PER_REFRESH, age));
    }
}

static void
weigh_side (HlAnalysis *analysis, HlSide side_id)
{
  const HlQuery *query = &analysis->query;
  HlAnalysisSide *side = &analysis->sides[side_id];

  side->filter = hl_trace_filter_new (analysis, side_id);
  side->weights = hl_new_table (HlWeight, side->snapshot->traces.length);
  if (side_id == HL_SIDE_CURRENT)
    add_history (side, query);
  else if (query->baseline_to_ns != 0)
    add_range (side, query->baseline_from_ns, query->baseline_to_ns);
  else
    add_interval (side, 0, G_MAXUINT64, 1);

  for (guint32 trace = 1; trace < side->snapshot->traces.length; trace++)
    {
      HlWeight weight = side->weights[trace];

      if (weight.samples == 0)
        continue;

      gboolean of_event = hl_snapshot_trace (side->snapshot, trace)->event == side->event;
      if (of_event)
        hl_weight_add (&side->whole, weight);
      if (of_event && hl_trace_filter_keeps (side->filter, trace))
        hl_weight_add (&side->kept, weight);
      else
        side->weights[trace] = (HlWeight){ 0 };
    }
  if (query->relative)
    side->whole = side->kept;
}

HlAnalysis *
hl_analysis_new (HlAnalyzer *analyzer, HlSnapshot *snapshot, HlSnapshot *baseline,
                 const HlQuery *query)
{
  HlAnalysis *analysis = g_atomic_rc_box_new0 (HlAnalysis);

  analysis->analyzer = hl_analyzer_ref (analyzer);
  analysis->query = *query;
  analysis->sides[HL_SIDE_CURRENT] = (HlAnalysisSide){ hl_snapshot_ref (snapshot), query->event };
  if (baseline != NULL)
    analysis->sides[HL_SIDE_BASELINE] = (HlAnalysisSide){
      hl_snapshot_ref (baseline),
      hl_snapshot_find_same_event (baseline, snapshot, query->event),
    };

  hl_analyzer_prepare (analysis);
  for (HlSide side = 0; side < hl_analysis_count_sides (analysis); side++)
    weigh_side (analysis, side);
  return analysis;
}

HlAnalysis *
hl_analysis_ref (HlAnalysis *analysis)
{
  return g_atomic_rc_box_acquire (analysis);
}

static void
clear_analysis (gpointer data)
{
  HlAnalysis *analysis = data;

  g_clear_pointer (&analysis->trees, g_ptr_array_unref);
  hl_analyzer_unref (analysis->analyzer);
  for (HlSide side = hl_analysis_count_sides (analysis); side-- > 0;)
    {
      hl_trace_filter_free (analysis->sides[side].filter);
      g_free (analysis->sides[side].weights);
      hl_snapshot_unref (analysis->sides[side].snapshot);
    }
}

void
hl_analysis_unref (HlAnalysis *analysis)
{
  g_atomic_rc_box_release_full (analysis, clear_analysis);
}

double
hl_analysis_get_percent (const HlAnalysis *analysis, HlSide side, double period)
{
  double whole = analysis->sides[side].whole.period;

  /* Decayed sums taken in another order may differ in their last bit. */
  return whole > 0 ? MIN (100 * period / whole, 100) : 0;
}

gboolean
hl_analysis_keeps_trace (HlAnalysis *analysis, HlSide side, guint32 trace)
{
  return hl_trace_filter_keeps (analysis->sides[side].filter, trace);
}

const HlFunction *
hl_analysis_get_function (HlAnalysis *analysis, HlSide side, guint32 frame)
{
  return hl_frames_get_function (hl_analyzer_get_frames (analysis->analyzer, side), frame);
}

const HlLevel *
hl_analysis_get_levels (HlAnalysis *analysis, HlSide side, guint32 frame, guint *n_levels)
{
  return hl_frames_get_levels (hl_analyzer_get_frames (analysis->analyzer, side), frame, n_levels);
}

const HlLevel *
hl_analysis_get_leaf_levels (HlAnalysis *analysis, HlSide side, guint32 frame, guint *n_levels)
{
  HlShowFlags show = hl_query_get_show_flags (&analysis->query) | HL_SHOW_INLINED | HL_SHOW_AS_LEAF;

  return hl_frames_get_shown (hl_analyzer_get_frames (analysis->analyzer, side), frame, show,
                              n_levels);
}

guint32
hl_analysis_get_charged_stack (HlAnalysis *analysis, HlSide side, guint32 stack)
{
  if (!analysis->query.my_code)
    return stack;

  const HlSnapshot *snapshot = analysis->sides[side].snapshot;
  HlFrames *frames = hl_analyzer_get_frames (analysis->analyzer, side);

  for (guint32 s = stack; !hl_stack_is_root (s); s = hl_snapshot_stack (snapshot, s)->parent)
    if (hl_frames_is_mine (frames, hl_snapshot_stack (snapshot, s)->frame))
      return s;
  return stack;
}

/* A weight made of n samples varies by chance like a Poisson count: by one part in the root of n.
 */
static double
get_variance (HlWeight weight)
{
  return weight.samples > 0 ? weight.period * weight.period / weight.samples : 0;
}

gboolean
hl_weights_differ (HlWeight before, HlWeight after)
{
  double difference = fabs (after.period - before.period);

  return difference > NOISE_DEVIATIONS * sqrt (get_variance (before) + get_variance (after))
         && difference > NOISE_SHARE * MAX (before.period, after.period);
}
