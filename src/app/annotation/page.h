/* The rows of one view of an annotation: the lines of one file, or the instructions. */
#pragma once

#include "query/annotation/figures.h"

typedef struct
{
  HlScale scale;
  gboolean line_numbers;
  gboolean trusts_changed; /* the user asked to see a changed file anyway */
} HlPageOptions;

typedef struct
{
  guint32 index;  /* the annotation's line or instruction; HL_NO_INDEX for a line without code */
  guint32 number; /* the source line; 0 if there is none */
} HlPageRow;

typedef struct
{
  HlAnnotation *annotation;
  HlPageOptions options;
  HlSpotKind kind;
  guint32 file;
  const HlSourceText *text; /* NULL where the rows are only the lines that have code */
  guint32 n_rows;
  HlPageRow *rows;
  guint n_figures;
  HlFigure figures[HL_MAX_FIGURES];
  double highest_period;
} HlPage;

/* The text that a page of @file would show, or NULL. */
const HlSourceText *hl_page_find_text (const HlAnnotatedFile *file, HlPageOptions options);

/* Instructions are numbered by their line in @file, which for them may be HL_NO_INDEX. */
HlPage *hl_page_new (HlAnnotation *annotation, HlSpotKind kind, guint32 file,
                     HlPageOptions options);
void hl_page_free (HlPage *page);

/* Whether two pages show the same file or code, and whether even their text is the same. */
gboolean hl_page_has_same_subject (const HlPage *a, const HlPage *b);
gboolean hl_page_has_same_text (const HlPage *a, const HlPage *b);
GString *hl_page_dup_text (const HlPage *page);

/* Any @row may be asked about. */
HlSpot hl_page_get_spot (const HlPage *page, guint32 row);
gboolean hl_page_is_removed (const HlPage *page, guint32 row);
/* The row's Total beside the page's highest, from 0 to 1. */
double hl_page_get_heat (const HlPage *page, guint32 row);

/* HL_NO_INDEX if the page lacks it. */
guint32 hl_page_find_index (const HlPage *page, guint32 index);
guint32 hl_page_find_number (const HlPage *page, guint32 number);

/* Whether the row is @other's counterpart: an instruction of that line, or the other way round. */
gboolean hl_page_is_linked (const HlPage *page, guint32 row, HlSpot other);
