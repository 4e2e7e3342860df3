/* A table as it is shown: which columns fit, and what stands in each cell. */
#pragma once

#include "query/table.h"

/* From left to right. */
typedef enum
{
  HL_FIELD_SELF,
  HL_FIELD_TOTAL,
  HL_FIELD_BEFORE,
  HL_FIELD_AFTER,
  HL_FIELD_CHANGE,
  HL_FIELD_TOTAL_CHANGE,
  HL_FIELD_NAME,
  HL_FIELD_SOURCE,
  HL_FIELD_FUNCTION,
  HL_FIELD_DSO,
  HL_N_FIELDS
} HlField;

typedef struct
{
  HlTableSpec spec;
  HlTable *table;     /* NULL until the first result */
  GPtrArray *sources; /* for lines, each row's text or NULL; else NULL */
  gboolean idle;      /* the rows are those of an earlier interval, and have no samples now */

  /* Of the rows in view, so that a deep tree can keep its names in sight. */
  guint min_depth, max_depth;
} HlSheet;

#define HL_CELL_PADDING 8

typedef struct
{
  int x[HL_N_FIELDS], width[HL_N_FIELDS]; /* no width where the column is not shown */
  gboolean detailed;                      /* whether there is room for the cells' details */
} HlSheetLayout;

typedef struct
{
  char *text, *detail; /* either may be NULL */
  double bar;          /* 0 to 1 */
  int trend;           /* 1 for more than before, -1 for less, 0 for no clear change */
  gboolean dim;
} HlCell;

void hl_cell_clear (HlCell *cell);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCell, hl_cell_clear)

guint hl_sheet_get_n_rows (const HlSheet *sheet);

HlSheetLayout hl_sheet_lay_out (const HlSheet *sheet, int width, float digit_width);
const char *hl_sheet_get_title (const HlSheet *sheet, HlField field);
/* Returns FALSE if the rows cannot be sorted by @field. */
gboolean hl_sheet_get_order (const HlSheet *sheet, HlField field, HlOrder *order);

HlCell hl_sheet_dup_cell (const HlSheet *sheet, guint row, HlField field, HlNameStyle style);
char *hl_sheet_dup_summary (const HlSheet *sheet, guint row, const char *separator);

/* Titles and rows, with whole names and tabs between the values. Any thread may call this. */
char *hl_sheet_dup_text (const HlSheet *sheet, guint first_row, guint n_rows);

static inline gboolean
hl_field_is_numeric (HlField field)
{
  return field < HL_FIELD_NAME;
}
