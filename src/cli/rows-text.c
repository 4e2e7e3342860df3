#include "cli/rows-text.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

/* One long name should not push every other row's next column aside. */
#define MAX_ALIGNED_WIDTH 48
#define MAX_NUMBER_COLUMNS 6

/* Cells row by row, the headings first. Numbers come before names. */
typedef struct
{
  GPtrArray *cells;
  guint n_numbers, n_columns;
} Grid;

static void
add_cell (Grid *grid, char *text)
{
  g_ptr_array_add (grid->cells, text);
}

static const char *
get_key_heading (HlKeys key)
{
  switch (key)
    {
    case HL_KEY_COMM:
      return _ ("Command");
    case HL_KEY_PID:
      return _ ("Process");
    case HL_KEY_TID:
      return _ ("Thread");
    case HL_KEY_CPU:
      return _ ("CPU");
    case HL_KEY_DSO:
      return _ ("Module");
    case HL_KEY_SYMBOL:
      return _ ("Function");
    default:
      return _ ("Line");
    }
}

static void
add_headings (Grid *grid, const HlCliView *view, const HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  gboolean is_time = hl_snapshot_event_is_time (side->snapshot, side->event);
  const char *costs[] = { _ ("Self"), _ ("Total"), is_time ? _ ("Time") : _ ("Count"),
                          _ ("Samples"), NULL };
  const char *changes[] = { _ ("Before"), "%", _ ("After"), "%", _ ("Change"), "", NULL };

  for (const char **h = hl_analysis_count_sides (analysis) > 1 ? changes : costs; *h != NULL; h++)
    add_cell (grid, g_strdup (*h));
  grid->n_numbers = grid->cells->len;
  for (guint i = 0; i < view->n_columns; i++)
    add_cell (grid, g_strdup (get_key_heading (view->columns[i])));
  grid->n_columns = grid->cells->len;
}

static char *
format_percent (const HlAnalysis *analysis, HlSide side, HlWeight weight)
{
  return g_strdup_printf ("%.2f%%", hl_analysis_get_percent (analysis, side, weight.period));
}

static char *
format_period (const HlAnalysis *analysis, double period)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];

  return hl_snapshot_format_weight (side->snapshot, side->event, period);
}

static void
add_cost (Grid *grid, const HlAnalysis *analysis, const HlCost *cost)
{
  add_cell (grid, format_percent (analysis, HL_SIDE_CURRENT, cost->self));
  add_cell (grid, format_percent (analysis, HL_SIDE_CURRENT, cost->total));
  add_cell (grid, format_period (analysis, cost->self.period));
  add_cell (grid, hl_text_format_count (cost->self.samples));
}

static char *
describe_change (HlWeight before, HlWeight after)
{
  if (!hl_weights_differ (before, after))
    return g_strdup (_ ("noise"));
  if (before.period == 0 || after.period == 0)
    return g_strdup (before.period == 0 ? _ ("new") : _ ("gone"));
  return g_strdup_printf ("%.2fx", after.period / before.period);
}

static void
add_change (Grid *grid, const HlAnalysis *analysis, HlWeight before, HlWeight after)
{
  g_autofree char *change = format_period (analysis, fabs (after.period - before.period));

  add_cell (grid, format_period (analysis, before.period));
  add_cell (grid, format_percent (analysis, HL_SIDE_BASELINE, before));
  add_cell (grid, format_period (analysis, after.period));
  add_cell (grid, format_percent (analysis, HL_SIDE_CURRENT, after));
  add_cell (grid, g_strconcat (after.period < before.period ? "-" : "+", change, NULL));
  add_cell (grid, describe_change (before, after));
}

static char *
format_key (const HlRow *row, HlKeys key)
{
  g_autofree char *text = hl_place_dup_text (row->place, key);

  if (key != HL_KEY_SYMBOL || (row->depth == 0 && !row->place->function->inlined))
    return g_steal_pointer (&text);
  return g_strdup_printf ("%*s%s%s", 2 * row->depth, "", text,
                          row->place->function->inlined ? _ (" (inlined)") : "");
}

static void
add_row (Grid *grid, const HlCliView *view, const HlAnalysis *analysis, const HlRow *row)
{
  const HlCost *now = &row->costs[HL_SIDE_CURRENT];
  const HlCost *before = &row->costs[HL_SIDE_BASELINE];

  if (hl_analysis_count_sides (analysis) == 1)
    add_cost (grid, analysis, now);
  else if (view->table.kind == HL_TABLE_FLAT)
    add_change (grid, analysis, before->self, now->self);
  else
    add_change (grid, analysis, before->total, now->total);
  for (guint i = 0; i < view->n_columns; i++)
    add_cell (grid, format_key (row, view->columns[i]));
}

static void
print_grid (const Grid *grid)
{
  int widths[MAX_NUMBER_COLUMNS + HL_CLI_MAX_KEYS] = { 0 };
  guint last = grid->n_columns - 1;

  for (guint i = 0; i < grid->cells->len; i++)
    if (i % grid->n_columns != last)
      {
        int *width = &widths[i % grid->n_columns];
        *width = CLAMP ((int) g_utf8_strlen (grid->cells->pdata[i], -1), *width, MAX_ALIGNED_WIDTH);
      }
  for (guint i = 0; i < grid->cells->len; i++)
    {
      const char *text = grid->cells->pdata[i];
      guint column = i % grid->n_columns;
      int padding = column == last ? 0 : MAX (widths[column] - (int) g_utf8_strlen (text, -1), 0);
      gboolean is_number = column < grid->n_numbers;

      printf ("%s%*s%s%*s%s",
              column > 0 ? "  "
              : i == 0   ? "# "
                         : "  ",
              is_number ? padding : 0, "", text, is_number ? 0 : padding, "",
              column == last ? "\n" : "");
    }
}

static void
print_title (const HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  g_autofree char *samples = hl_text_format_count (side->whole.samples);
  g_autofree char *period = format_period (analysis, side->whole.period);

  printf ("# %s: ", side->snapshot->events[side->event].name);
  printf (ngettext ("%s in %s sample", "%s in %s samples", (gulong) side->whole.samples), period,
          samples);
  printf ("%s\n", analysis->query.history == HL_HISTORY_DECAY ? " [decay]" : "");
}

static void
print_quality (const HlAnalysisSide *side)
{
  const HlRecordingInfo *info = &side->snapshot->info;
  const HlEventTotals *totals = &side->snapshot->totals[side->event];
  guint64 n_complete = totals->n_stack_ends[HL_STACK_COMPLETE];
  guint64 n_stacks = n_complete + hl_event_totals_count_truncated (totals);

  printf (_ ("# Lost: %'lu, throttled: %'lu"), (gulong) info->n_lost, (gulong) info->n_throttled);
  if (n_stacks > 0)
    printf (_ (", complete stacks: %.1f%%"),
            floor (1000 * (double) n_complete / (double) n_stacks) / 10);
  if (side->snapshot->n_forgotten > 0)
    printf (_ (", oldest samples dropped from memory: %'lu"), (gulong) side->snapshot->n_forgotten);
  printf ("\n#\n");
}

static const char *
explain_emptiness (const HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];

  if (side->kept.samples > 0 || analysis->query.n_filters > 0)
    return _ ("Nothing matches.");
  if (analysis->query.history == HL_HISTORY_ZERO)
    return _ ("Idle: no samples in this interval.");
  return _ ("No samples.");
}

void
hl_cli_print_table (const HlCliView *view, const HlTable *table)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  Grid grid = { cells };

  print_title (table->analysis);
  print_quality (&table->analysis->sides[HL_SIDE_CURRENT]);
  if (table->n_rows == 0)
    {
      printf ("# %s\n\n", explain_emptiness (table->analysis));
      return;
    }

  add_headings (&grid, view, table->analysis);
  for (guint i = 0; i < table->n_rows; i++)
    add_row (&grid, view, table->analysis, &table->rows[i]);
  print_grid (&grid);
  putchar ('\n');
}
