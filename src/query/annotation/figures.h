/* The columns of numbers beside an annotation, the same in the window and the terminal. */
#pragma once

#include "query/annotation/annotation.h"

#define HL_MAX_FIGURES (HL_MAX_SERIES + 1)

typedef enum
{
  HL_FIGURE_SELF,
  HL_FIGURE_TOTAL,
  HL_FIGURE_EVENT,  /* the Total of another event */
  HL_FIGURE_BEFORE, /* these three compare Totals */
  HL_FIGURE_AFTER,
  HL_FIGURE_CHANGE,
} HlFigureKind;

typedef struct
{
  HlFigureKind kind;
  guint series;
} HlFigure;

/* The columns for one of the files, or with HL_NO_INDEX for the instructions. Returns how many. */
guint hl_figures_list (const HlAnnotation *annotation, guint32 file, HlFigure *figures);

const char *hl_figure_get_title (HlFigure figure, const HlAnnotation *annotation);

/* Room for the longest text that the column is likely to have. */
guint hl_figure_count_characters (HlFigure figure, const HlAnnotation *annotation);

/* Empty for a spot without cost. A change within sampling noise starts with “≈”. */
char *hl_figure_dup_text (HlFigure figure, const HlAnnotation *annotation, HlSpot spot,
                          HlScale scale);

/* The figure's share of the function's Total, for a bar. A change has a sign, and is 0 within
 * noise. */
double hl_figure_get_fraction (HlFigure figure, const HlAnnotation *annotation, HlSpot spot);

/* All of a spot's costs in a phrase: shares, amounts and samples. */
char *hl_figures_dup_summary (const HlAnnotation *annotation, HlSpot spot, HlScale scale);
