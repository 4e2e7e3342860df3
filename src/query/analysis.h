/* A query applied to a snapshot: one weight for each trace, from which every view is computed. */
#pragma once

#include "query/function.h"
#include "query/query.h"

/* What queries on one profile have in common: names, lines and call paths, each worked out once.
 * One thread at a time may compute with it; results keep it alive and may go to any thread. */
typedef struct HlAnalyzer HlAnalyzer;

HlAnalyzer *hl_analyzer_new (void);
HlAnalyzer *hl_analyzer_ref (HlAnalyzer *analyzer);
void hl_analyzer_unref (HlAnalyzer *analyzer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlAnalyzer, hl_analyzer_unref)

/* Sample counts are fractions under decay. */
typedef struct
{
  double period, samples;
} HlWeight;

static inline void
hl_weight_add (HlWeight *sum, HlWeight weight)
{
  sum->period += weight.period;
  sum->samples += weight.samples;
}

/* Whether two weights of one thing differ by more than sampling noise explains: by over four
 * standard deviations, and by over a tenth, which runs of one program easily do. */
gboolean hl_weights_differ (HlWeight before, HlWeight after);

typedef struct HlTraceFilter HlTraceFilter;

/* In a comparison the other profile is the baseline, and every view has both sides. */
typedef enum
{
  HL_SIDE_CURRENT,
  HL_SIDE_BASELINE,
  HL_N_SIDES
} HlSide;

typedef struct
{
  HlSnapshot *snapshot; /* NULL for the baseline outside a comparison */
  guint event;
  HlWeight *weights;     /* by trace; zero where the query drops it */
  HlWeight whole;        /* what percentages divide by, and what the header shows */
  HlWeight kept;         /* what the filters left */
  HlTraceFilter *filter; /* private */
} HlAnalysisSide;

typedef struct
{
  HlAnalyzer *analyzer;
  HlQuery query;
  HlAnalysisSide sides[HL_N_SIDES];
  GPtrArray *trees; /* private */
} HlAnalysis;

/* @baseline may be NULL. An analyzer serves one profile and one baseline, or none, for life. */
HlAnalysis *hl_analysis_new (HlAnalyzer *analyzer, HlSnapshot *snapshot, HlSnapshot *baseline,
                             const HlQuery *query);
HlAnalysis *hl_analysis_ref (HlAnalysis *analysis);
void hl_analysis_unref (HlAnalysis *analysis);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlAnalysis, hl_analysis_unref)

static inline guint
hl_analysis_count_sides (const HlAnalysis *analysis)
{
  return analysis->sides[HL_SIDE_BASELINE].snapshot != NULL ? HL_N_SIDES : 1;
}

/* @period as a percentage of the side's whole; 0 where that is empty. */
double hl_analysis_get_percent (const HlAnalysis *analysis, HlSide side, double period);

/* Whether the view filters keep the trace, whatever its event and time. */
gboolean hl_analysis_keeps_trace (HlAnalysis *analysis, HlSide side, guint32 trace);

/* One level of a frame: the function whose symbol holds it, or a function inlined there. */
typedef struct
{
  const HlFunction *function;
  const char *file; /* interned; NULL where unknown */
  guint32 line;
} HlLevel;

/* The symbol that holds a frame. It needs no debug info. */
const HlFunction *hl_analysis_get_function (HlAnalysis *analysis, HlSide side, guint32 frame);

/* All levels of a frame, the symbol's first and the innermost last, whatever the query says. There
 * is at least one. Valid until the next call. */
const HlLevel *hl_analysis_get_levels (HlAnalysis *analysis, HlSide side, guint32 frame,
                                       guint *n_levels);

/* The same for the frame of a charged stack: under My Code, they end with the user's own. */
const HlLevel *hl_analysis_get_leaf_levels (HlAnalysis *analysis, HlSide side, guint32 frame,
                                            guint *n_levels);

/* The stack that is charged for @stack: itself, or under My Code the nearest caller in the user's
 * own code, if there is one. */
guint32 hl_analysis_get_charged_stack (HlAnalysis *analysis, HlSide side, guint32 stack);
