#include "app/views/sheet.h"

#include "app/views/wording.h"

#include <glib/gi18n.h>

/* Widths are in digits. */
#define SHARE_WIDTH 7
#define AMOUNT_WIDTH 9
#define MIN_NAME_WIDTH 26
#define MIN_INDENTED_NAME_WIDTH 44
#define LOCATION_WIDTH 20
#define DSO_WIDTH 16

void
hl_cell_clear (HlCell *cell)
{
  g_free (cell->text);
  g_free (cell->detail);
}

guint
hl_sheet_get_n_rows (const HlSheet *sheet)
{
  return sheet->table != NULL ? sheet->table->n_rows : 0;
}

static gboolean
is_comparison (const HlSheet *sheet)
{
  return sheet->table != NULL && hl_is_comparison (sheet->table->analysis);
}

static gboolean
is_flat (const HlSheet *sheet)
{
  return sheet->spec.kind == HL_TABLE_FLAT;
}

static gboolean
has_lines (const HlSheet *sheet)
{
  return (sheet->spec.keys & HL_KEY_SRCLINE) != 0;
}

static gboolean
has_field (const HlSheet *sheet, HlField field)
{
  gboolean is_main = is_flat (sheet) || sheet->spec.kind == HL_TABLE_TREE;

  switch (field)
    {
    case HL_FIELD_SELF:
      return !is_comparison (sheet) && is_main;
    case HL_FIELD_TOTAL:
      return !is_comparison (sheet);
    case HL_FIELD_BEFORE:
    case HL_FIELD_AFTER:
      return is_comparison (sheet) && is_main;
    case HL_FIELD_CHANGE:
      return is_comparison (sheet);
    case HL_FIELD_TOTAL_CHANGE:
      return is_comparison (sheet) && is_flat (sheet);
    case HL_FIELD_SOURCE:
    case HL_FIELD_FUNCTION:
      return has_lines (sheet);
    case HL_FIELD_DSO:
      return !has_lines (sheet);
    default:
      return TRUE;
    }
}

/* Gives @wanted pixels of the spare room to a column, if there are as many. */
static gboolean
grant (int *spare, int wanted)
{
  if (*spare < wanted)
    return FALSE;
  *spare -= wanted;
  return TRUE;
}

/* Names come first, then the main figures, the module, the figures' details and the rest. */
HlSheetLayout
hl_sheet_lay_out (const HlSheet *sheet, int width, float digit_width)
{
  HlSheetLayout layout = { 0 };
  int digit = (int) (digit_width + 0.5f);
  int figure =
      (is_comparison (sheet) ? AMOUNT_WIDTH + 1 : SHARE_WIDTH) * digit + 2 * HL_CELL_PADDING;
  int detail = (is_comparison (sheet) ? SHARE_WIDTH : AMOUNT_WIDTH - 1) * digit;
  HlField wide = has_lines (sheet) ? HL_FIELD_SOURCE : HL_FIELD_NAME;
  HlField last = has_lines (sheet) ? HL_FIELD_FUNCTION : HL_FIELD_DSO;
  int name = (sheet->spec.kind == HL_TABLE_TREE ? MIN_INDENTED_NAME_WIDTH : MIN_NAME_WIDTH) * digit;
  int spare = width - name;
  int n_figures = 0;

  for (HlField field = 0; field <= HL_FIELD_CHANGE; field++)
    n_figures += has_field (sheet, field);
  spare -= n_figures * figure;
  if (has_lines (sheet))
    spare -= layout.width[HL_FIELD_NAME] = MIN (LOCATION_WIDTH * digit, width / 4);

  if (last == HL_FIELD_DSO && !is_comparison (sheet) && grant (&spare, DSO_WIDTH * digit))
    layout.width[last] = DSO_WIDTH * digit;
  layout.detailed = grant (&spare, n_figures * detail);
  figure += layout.detailed ? detail : 0;
  for (HlField field = 0; field <= HL_FIELD_CHANGE; field++)
    layout.width[field] = has_field (sheet, field) ? figure : 0;
  if (has_field (sheet, HL_FIELD_TOTAL_CHANGE) && layout.detailed && grant (&spare, figure))
    layout.width[HL_FIELD_TOTAL_CHANGE] = figure;
  if (layout.width[last] == 0 && grant (&spare, DSO_WIDTH * digit))
    layout.width[last] = DSO_WIDTH * digit;
  if (layout.width[last] > 0)
    {
      int bonus = MIN (spare / 4, 10 * digit);

      layout.width[last] += bonus;
      spare -= bonus;
    }
  layout.width[wide] = MAX (name + spare, 0);

  for (HlField field = 1; field < HL_N_FIELDS; field++)
    layout.x[field] = layout.x[field - 1] + layout.width[field - 1];
  return layout;
}

static const char *
get_name_title (const HlSheet *sheet)
{
  if (sheet->spec.kind == HL_TABLE_CALLERS)
    return _ ("Callers");
  if (sheet->spec.kind == HL_TABLE_CALLEES)
    return _ ("Callees");
  return has_lines (sheet) ? _ ("Line") : _ ("Function");
}

const char *
hl_sheet_get_title (const HlSheet *sheet, HlField field)
{
  switch (field)
    {
    case HL_FIELD_SELF:
      return _ ("Self");
    case HL_FIELD_TOTAL:
      return _ ("Total");
    case HL_FIELD_BEFORE:
      return is_flat (sheet) ? _ ("Self Before") : _ ("Total Before");
    case HL_FIELD_AFTER:
      return is_flat (sheet) ? _ ("Self After") : _ ("Total After");
    case HL_FIELD_CHANGE:
      return _ ("Change");
    case HL_FIELD_TOTAL_CHANGE:
      return _ ("Total Change");
    case HL_FIELD_SOURCE:
      return _ ("Source");
    case HL_FIELD_FUNCTION:
      return _ ("Function");
    case HL_FIELD_DSO:
      return _ ("Module");
    default:
      return get_name_title (sheet);
    }
}

gboolean
hl_sheet_get_order (const HlSheet *sheet, HlField field, HlOrder *order)
{
  switch (field)
    {
    case HL_FIELD_SELF:
      *order = HL_ORDER_SELF;
      return TRUE;
    case HL_FIELD_TOTAL:
      *order = HL_ORDER_TOTAL;
      return TRUE;
    case HL_FIELD_AFTER:
      *order = is_flat (sheet) ? HL_ORDER_SELF : HL_ORDER_TOTAL;
      return TRUE;
    case HL_FIELD_CHANGE:
      *order = HL_ORDER_CHANGE;
      return TRUE;
    case HL_FIELD_NAME:
      *order = HL_ORDER_NAME;
      return TRUE;
    case HL_FIELD_DSO:
      *order = HL_ORDER_DSO;
      return TRUE;
    default:
      return FALSE;
    }
}

/* A comparison is about time first: one function's share moves whenever another's time does. */
static HlCell
make_weight_cell (const HlAnalysis *analysis, HlSide side, HlWeight weight)
{
  if (weight.samples <= 0)
    return (HlCell){ g_strdup ("–"), .dim = TRUE };

  double percent = hl_analysis_get_percent (analysis, side, weight.period);
  char *share = hl_wording_dup_percent (percent);
  char *amount = hl_wording_dup_amount (analysis, side, weight.period);

  if (!hl_is_comparison (analysis))
    return (HlCell){ share, amount, percent / 100 };

  double longest = MAX (analysis->sides[HL_SIDE_CURRENT].whole.period,
                        analysis->sides[HL_SIDE_BASELINE].whole.period);
  return (HlCell){ amount, share, longest > 0 ? weight.period / longest : 0 };
}

static HlCell
make_change_cell (const HlAnalysis *analysis, HlWeight before, HlWeight after)
{
  if (before.samples <= 0 && after.samples <= 0)
    return (HlCell){ g_strdup ("–"), .dim = TRUE };
  if (!hl_weights_differ (before, after))
    /* Translators: in a narrow column, for a change that sampling noise explains. */
    return (HlCell){ g_strdup (_ ("≈ noise")),
                     hl_wording_dup_share_change (analysis, before, after), .dim = TRUE };
  return (HlCell){
    hl_wording_dup_amount_change (analysis, before, after),
    hl_wording_dup_share_change (analysis, before, after),
    .trend = after.period > before.period ? 1 : -1,
  };
}

static HlCell
make_figure_cell (const HlSheet *sheet, const HlRow *row, HlField field)
{
  const HlAnalysis *analysis = sheet->table->analysis;
  gboolean of_self =
      field == HL_FIELD_SELF
      || (is_flat (sheet) && field != HL_FIELD_TOTAL && field != HL_FIELD_TOTAL_CHANGE);
  HlWeight weights[HL_N_SIDES] = { 0 };

  for (HlSide side = 0; side < HL_N_SIDES && !sheet->idle; side++)
    weights[side] = of_self ? row->costs[side].self : row->costs[side].total;

  if (field == HL_FIELD_CHANGE || field == HL_FIELD_TOTAL_CHANGE)
    return make_change_cell (analysis, weights[HL_SIDE_BASELINE], weights[HL_SIDE_CURRENT]);

  HlSide side = field == HL_FIELD_BEFORE ? HL_SIDE_BASELINE : HL_SIDE_CURRENT;
  return make_weight_cell (analysis, side, weights[side]);
}

static const char *
get_source (const HlSheet *sheet, guint row)
{
  return sheet->sources != NULL ? sheet->sources->pdata[row] : NULL;
}

HlCell
hl_sheet_dup_cell (const HlSheet *sheet, guint row, HlField field, HlNameStyle style)
{
  const HlPlace *place = sheet->table->rows[row].place;
  const HlFunction *function = place->function;

  if (hl_field_is_numeric (field))
    return make_figure_cell (sheet, &sheet->table->rows[row], field);
  if (field == HL_FIELD_NAME)
    return (HlCell){
      hl_wording_dup_place (place, style),
      function != NULL && function->inlined && !has_lines (sheet) ? g_strdup (_ ("inlined")) : NULL,
      .dim = sheet->idle,
    };
  if (field == HL_FIELD_SOURCE && get_source (sheet, row) != NULL)
    return (HlCell){ g_strdup (get_source (sheet, row)), .dim = sheet->idle };
  if (field == HL_FIELD_SOURCE)
    return (HlCell){ g_strdup (place->file != NULL ? _ ("No source") : _ ("No line information")),
                     .dim = TRUE };
  if (function == NULL)
    return (HlCell){ 0 };
  return (HlCell){
    g_strdup (field == HL_FIELD_DSO ? place->dso : hl_function_get_name (function, style)),
    .dim = TRUE,
  };
}

char *
hl_sheet_dup_summary (const HlSheet *sheet, guint row, const char *separator)
{
  const HlRow *shown = &sheet->table->rows[row];
  g_autofree char *summary = hl_wording_dup_summary (sheet->table->analysis, shown->place,
                                                     sheet->idle ? NULL : shown->costs, separator);

  if (shown->is_caller && is_flat (sheet))
    return g_strdup_printf (_ ("Called by %s"), summary);
  return g_strjoin (separator, summary, get_source (sheet, row), NULL);
}

static void
append_value (GString *text, const char *value)
{
  gsize start = text->len;

  g_string_append (text, value != NULL ? value : "");
  g_strdelimit (text->str + start, "\t", ' ');
}

static void
append_row (GString *text, const HlSheet *sheet, guint row)
{
  for (HlField field = 0; field < HL_N_FIELDS; field++)
    {
      if (!has_field (sheet, field))
        continue;

      g_auto (HlCell) cell = hl_sheet_dup_cell (sheet, row, field, HL_NAME_FULL);
      if (field == HL_FIELD_NAME)
        g_string_append_printf (text, "%*s", 2 * sheet->table->rows[row].depth, "");
      append_value (text, cell.text);
      if (hl_field_is_numeric (field))
        g_string_append_printf (text, "\t%s", cell.detail != NULL ? cell.detail : "");
      else if (cell.detail != NULL)
        g_string_append_printf (text, " (%s)", cell.detail);
      g_string_append_c (text, '\t');
    }
  text->str[text->len - 1] = '\n';
}

char *
hl_sheet_dup_text (const HlSheet *sheet, guint first_row, guint n_rows)
{
  GString *text = g_string_new (NULL);

  for (HlField field = 0; field < HL_N_FIELDS; field++)
    if (has_field (sheet, field))
      g_string_append_printf (text, hl_field_is_numeric (field) ? "%s\t\t" : "%s\t",
                              hl_sheet_get_title (sheet, field));
  text->str[text->len - 1] = '\n';

  for (guint row = first_row; row < first_row + n_rows; row++)
    append_row (text, sheet, row);
  return g_string_free (text, FALSE);
}
