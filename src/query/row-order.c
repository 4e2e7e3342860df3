#include "query/row-order.h"

#include <math.h>

typedef struct
{
  const char *text;          /* rising; NULL when ordering by weight */
  double weight, tie_weight; /* falling */
  guint32 index;
} SortKey;

const char *
hl_place_get_name (const HlPlace *place)
{
  if (place->file != NULL && (place->keys & HL_KEY_SYMBOL) == 0)
    return place->file;
  if (place->function != NULL)
    return hl_function_get_name (place->function, HL_NAME_PLAIN);
  if (place->dso != NULL)
    return place->dso;
  return place->comm != NULL ? place->comm : "";
}

static double
get_clear_change (HlWeight before, HlWeight after)
{
  return hl_weights_differ (before, after) ? fabs (after.period - before.period) : 0;
}

/* Changes within noise come last. A row with its callees below it is judged by its Total. */
static SortKey
get_change_key (const HlCost *before, const HlCost *now, HlTableKind kind)
{
  if (kind == HL_TABLE_FLAT)
    return (SortKey){ NULL, get_clear_change (before->self, now->self),
                      MAX (before->self.period, now->self.period) };
  return (SortKey){ NULL, get_clear_change (before->total, now->total),
                    MAX (before->total.period, now->total.period) };
}

static SortKey
get_key (const HlRow *row, const HlTableSpec *spec)
{
  const HlCost *now = &row->costs[HL_SIDE_CURRENT];
  const HlCost *before = &row->costs[HL_SIDE_BASELINE];

  switch (spec->order)
    {
    case HL_ORDER_TOTAL:
      return (SortKey){ NULL, now->total.period, now->self.period };
    case HL_ORDER_NAME:
      return (SortKey){ hl_place_get_name (row->place), -(double) row->place->line,
                        now->self.period };
    case HL_ORDER_DSO:
      return (SortKey){ row->place->dso != NULL ? row->place->dso : "", now->self.period,
                        now->total.period };
    case HL_ORDER_CHANGE:
      return get_change_key (before, now, spec->kind);
    default:
      return (SortKey){ NULL, now->self.period, now->total.period };
    }
}

static int
compare_keys (const void *key_a, const void *key_b)
{
  const SortKey *a = key_a;
  const SortKey *b = key_b;
  int by_text = a->text == b->text ? 0 : strcasecmp (a->text, b->text);

  if (by_text != 0)
    return by_text;
  if (a->weight != b->weight)
    return a->weight < b->weight ? 1 : -1;
  if (a->tie_weight != b->tie_weight)
    return a->tie_weight < b->tie_weight ? 1 : -1;
  return (a->index > b->index) - (a->index < b->index);
}

guint32 *
hl_rows_dup_order (const HlRow *rows, guint n_rows, const HlTableSpec *spec)
{
  g_autofree SortKey *keys = g_new (SortKey, n_rows);
  guint32 *order = g_new (guint32, n_rows);

  for (guint i = 0; i < n_rows; i++)
    {
      keys[i] = get_key (&rows[i], spec);
      keys[i].index = i;
    }
  if (n_rows > 1)
    qsort (keys, n_rows, sizeof *keys, compare_keys);
  for (guint i = 0; i < n_rows; i++)
    order[spec->reverse ? n_rows - 1 - i : i] = keys[i].index;
  return order;
}
