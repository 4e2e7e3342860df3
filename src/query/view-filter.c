#include "query/view-filter.h"

#include "query/analyzer.h"

#define KIND(kind) (1u << HL_VIEW_FILTER_##kind)
#define PROCESS_KINDS (KIND (PID) | KIND (TID))
#define TASK_KINDS (PROCESS_KINDS | KIND (COMM))
#define FRAME_KINDS (KIND (DSO) | KIND (SYMBOL))

typedef enum
{
  UNDECIDED,
  KEEP,
  DROP,
} Verdict;

struct HlTraceFilter
{
  HlAnalysis *analysis;
  HlSide side;
  guint kinds; /* those in use */
  guint8 *task_verdicts, *frame_verdicts, *mode_verdicts;
};

HlTraceFilter *
hl_trace_filter_new (HlAnalysis *analysis, HlSide side)
{
  const HlSnapshot *snapshot = analysis->sides[side].snapshot;
  HlTraceFilter *filter = g_new0 (HlTraceFilter, 1);

  filter->analysis = analysis;
  filter->side = side;
  for (guint i = 0; i < analysis->query.n_filters; i++)
    filter->kinds |= 1u << analysis->query.filters[i].kind;
  if (side == HL_SIDE_BASELINE)
    filter->kinds &= ~PROCESS_KINDS; /* another run had other ids */
  filter->task_verdicts = g_new0 (guint8, snapshot->tasks.length);
  filter->frame_verdicts = g_new0 (guint8, snapshot->frames.length);
  filter->mode_verdicts = g_new0 (guint8, snapshot->frames.length);
  return filter;
}

void
hl_trace_filter_free (HlTraceFilter *filter)
{
  g_free (filter->task_verdicts);
  g_free (filter->frame_verdicts);
  g_free (filter->mode_verdicts);
  g_free (filter);
}

/* Both the innermost function shown and the symbol around it hold the instruction. */
static gboolean
frame_has_name (HlTraceFilter *filter, guint32 frame, const char *name)
{
  HlFrames *frames = hl_analyzer_get_frames (filter->analysis->analyzer, filter->side);
  HlShowFlags show = hl_query_get_show_flags (&filter->analysis->query) | HL_SHOW_AS_LEAF;
  guint n_levels;
  const HlLevel *levels = hl_frames_get_shown (frames, frame, show, &n_levels);

  return hl_function_has_name (levels[n_levels - 1].function, name)
         || hl_function_has_name (levels[0].function, name);
}

/* Without the kernel's map, its addresses are still the upper half. */
static gboolean
is_in_kernel (const HlFrame *frame)
{
  HlBinaryKind kind = hl_binary_get_kind (frame->binary);

  return kind == HL_BINARY_KERNEL || (kind == HL_BINARY_UNKNOWN && frame->address > G_MAXINT64);
}

/* @id is a task or a frame, as the filter's kind says. */
static gboolean
matches (HlTraceFilter *filter, const HlViewFilter *view_filter, guint32 id)
{
  const HlSnapshot *snapshot = filter->analysis->sides[filter->side].snapshot;
  const char *value = view_filter->value;

  switch (view_filter->kind)
    {
    case HL_VIEW_FILTER_PID:
      return hl_snapshot_task (snapshot, id)->pid == g_ascii_strtoll (value, NULL, 10);
    case HL_VIEW_FILTER_TID:
      return hl_snapshot_task (snapshot, id)->tid == g_ascii_strtoll (value, NULL, 10);
    case HL_VIEW_FILTER_COMM:
      return hl_snapshot_task (snapshot, id)->comm == value;
    case HL_VIEW_FILTER_DSO:
      return hl_binary_get_name (hl_snapshot_frame (snapshot, id)->binary) == value
             || g_strcmp0 (hl_binary_get_path (hl_snapshot_frame (snapshot, id)->binary), value)
                    == 0;
    case HL_VIEW_FILTER_SYMBOL:
      return frame_has_name (filter, id, value);
    default:
      return is_in_kernel (hl_snapshot_frame (snapshot, id));
    }
}

static Verdict
decide (HlTraceFilter *filter, guint kinds, guint32 id)
{
  const HlQuery *query = &filter->analysis->query;
  guint required = 0;
  guint met = 0;

  for (const HlViewFilter *f = query->filters; f < query->filters + query->n_filters; f++)
    {
      guint kind = (1u << f->kind) & kinds;
      gboolean matched = kind != 0 && matches (filter, f, id);

      if (f->exclude && matched)
        return DROP;
      required |= f->exclude ? 0 : kind;
      met |= matched ? kind : 0;
    }
  return (required & ~met) == 0 ? KEEP : DROP;
}

static gboolean
passes (HlTraceFilter *filter, guint kinds, guint8 *verdicts, guint32 id)
{
  if (verdicts[id] == UNDECIDED)
    verdicts[id] = decide (filter, kinds & filter->kinds, id);
  return verdicts[id] == KEEP;
}

gboolean
hl_trace_filter_keeps (HlTraceFilter *filter, guint32 trace_id)
{
  if (filter->kinds == 0)
    return TRUE;

  const HlSnapshot *snapshot = filter->analysis->sides[filter->side].snapshot;
  const HlTrace *trace = hl_snapshot_trace (snapshot, trace_id);

  if (!passes (filter, TASK_KINDS, filter->task_verdicts, trace->task))
    return FALSE;

  /* Where a sample was taken does not change with who is charged for it. */
  if ((filter->kinds & KIND (KERNEL)) != 0
      && !passes (filter, KIND (KERNEL), filter->mode_verdicts,
                  hl_snapshot_stack (snapshot, trace->stack)->frame))
    return FALSE;
  if ((filter->kinds & FRAME_KINDS) == 0)
    return TRUE;

  guint32 charged = hl_analysis_get_charged_stack (filter->analysis, filter->side, trace->stack);
  return passes (filter, FRAME_KINDS, filter->frame_verdicts,
                 hl_snapshot_stack (snapshot, charged)->frame);
}
