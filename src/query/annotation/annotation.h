/* One function's cost by source line and by instruction. It never changes, so any thread may read
 * it. Files, lines and instructions do not depend on the weights, so a refresh leaves them be. */
#pragma once

#include "query/tree.h"
#include "source/listing.h"
#include "source/source.h"

#define HL_MAX_SERIES 5

typedef struct
{
  const HlFunction *function;
  gboolean charge_skid; /* move an imprecise sample to the instruction that ran before it */
  gboolean all_events;  /* add a series for each other event that has samples */
} HlAnnotationSpec;

typedef struct
{
  const char *name; /* as in the debug info; interned */
  const HlSource *source;
  HlSourceStatus status; /* the source's, or CHANGED if that lacks some of the lines */
  guint32 first_line, n_lines;

  /* In a comparison. */
  const HlSourceText *text_before; /* NULL where it is not at hand */
  gboolean is_comparable;          /* whether the baseline's lines could be matched with these */
} HlAnnotatedFile;

typedef struct
{
  guint32 file;
  guint32 number;        /* for a removed line, that of the line which it would follow */
  guint32 number_before; /* in the baseline; 0 if unknown or new */
  gboolean is_removed;   /* only the baseline has it */
} HlAnnotatedLine;

/* The costs of one event on one side. Self is at the innermost level of inlining, Total at each. */
typedef struct
{
  HlSide side;
  guint event;
  const char *event_name;
  gboolean is_time;
  HlWeight whole;
  HlCost *function, *files, *lines, *instructions; /* the baseline's instructions are all zero */
} HlSeries;

typedef enum
{
  HL_SPOT_LINE,
  HL_SPOT_INSTRUCTION,
} HlSpotKind;

/* A line or an instruction. Its index is HL_NO_INDEX where there is none. */
typedef struct
{
  HlSpotKind kind;
  guint32 index;
} HlSpot;

/* What a line or an instruction calls, with its Total in the first series. */
typedef struct
{
  HlSpot from;
  const HlFunction *function; /* NULL for an inlined call */
  const char *inlined;        /* else its name, mangled */
  guint32 line;               /* and its hottest line, or HL_NO_INDEX */
  HlWeight total;
} HlCallee;

/* Many samples landed on an instruction for which the one before is more likely to blame. */
typedef struct
{
  guint32 landed, likely; /* instructions */
} HlSkid;

typedef struct
{
  HlAnalysis *analysis;
  HlAnnotationSpec spec; /* with the function as it is now known, if it has been named since */
  HlBinary *binary;
  HlListing *listing;
  guint32 *instruction_lines; /* the innermost line of each, or HL_NO_INDEX */

  guint32 n_files, n_lines;
  HlAnnotatedFile *files; /* the function's own is the first */
  HlAnnotatedLine *lines; /* those that have code, by file and number */

  guint n_series;
  HlSeries series[HL_MAX_SERIES]; /* the query's event, its baseline if any, the other events */

  guint32 n_calls, n_skids;
  HlCallee *calls; /* by spot, the heaviest first */
  HlSkid *skids;   /* none while skid is charged */
  gboolean can_skid;

  /* private */
  GArray *symbols;
  guint generation;
} HlAnnotation;

/* @previous may be NULL; if it is of the same code, its listing is used again. */
HlAnnotation *hl_annotation_new (HlAnalysis *analysis, const HlAnnotationSpec *spec,
                                 const HlAnnotation *previous);
HlAnnotation *hl_annotation_ref (HlAnnotation *annotation);
void hl_annotation_unref (HlAnnotation *annotation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlAnnotation, hl_annotation_unref)

/* NULL outside a comparison. */
const HlSeries *hl_annotation_get_baseline (const HlAnnotation *annotation);

/* The line with this number in the current text, or HL_NO_INDEX if it has no code. */
guint32 hl_annotation_find_line (const HlAnnotation *annotation, const char *file, guint32 number);

/* The spots that have any cost, hottest first, as indices (guint32). Heat is the cost of the spot's
 * own code and of the calls it makes, which together are the function's Total. */
GArray *hl_annotation_rank (const HlAnnotation *annotation, HlSpotKind kind);

const HlCallee *hl_annotation_get_calls (const HlAnnotation *annotation, HlSpot spot,
                                         guint *n_calls);

/* The skid for which @spot is likely to blame, or NULL. Skid within one line does not mark it. */
const HlSkid *hl_annotation_get_skid (const HlAnnotation *annotation, HlSpot spot);

HlCost hl_series_get_cost (const HlSeries *series, HlSpot spot);

/* How costs become percentages. */
typedef struct
{
  gboolean local;      /* of the function's Self and Total, not of the whole profile */
  gboolean of_samples; /* not of the period */
} HlScale;

double hl_series_get_self_percent (const HlSeries *series, HlScale scale, HlWeight self);
double hl_series_get_total_percent (const HlSeries *series, HlScale scale, HlWeight total);
