#include "query/row-order.h"

#include "base/sort.h"

#include <math.h>

typedef struct
{
  const char *text;          /* rising; NULL when ordering by weight */
  double weight, tie_weight; /* falling */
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
      return (SortKey){ hl_place_get_name (row->place), G_MAXUINT32 - row->place->line,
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

/* Rises as a weight, which is never negative, falls. */
static guint64
get_rank (double weight)
{
  guint64 bits;

  memcpy (&bits, &weight, sizeof bits);
  return ~bits;
}

static gint
compare_texts (gconstpointer index_a, gconstpointer index_b, gpointer data)
{
  const char *const *texts = data;
  const char *a = texts[*(const guint32 *) index_a];
  const char *b = texts[*(const guint32 *) index_b];

  return a == b ? 0 : strcasecmp (a, b);
}

guint32 *
hl_rows_dup_order (const HlRow *rows, guint n_rows, const HlTableSpec *spec)
{
  g_autofree const char **texts = g_new (const char *, n_rows);
  g_autofree guint64 *ranks = g_new (guint64, n_rows);
  g_autofree guint64 *tie_ranks = g_new (guint64, n_rows);
  guint32 *order = hl_sort_new_order (n_rows);

  for (guint i = 0; i < n_rows; i++)
    {
      SortKey key = get_key (&rows[i], spec);

      texts[i] = key.text;
      ranks[i] = get_rank (key.weight);
      tie_ranks[i] = get_rank (key.tie_weight);
    }
  hl_sort_by_rank (&order, tie_ranks, n_rows);
  hl_sort_by_rank (&order, ranks, n_rows);
  if (n_rows > 1 && texts[0] != NULL)
    g_qsort_with_data (order, (gint) n_rows, sizeof *order, compare_texts, texts);

  for (guint i = 0; spec->reverse && i < n_rows / 2; i++)
    {
      guint32 first = order[i];

      order[i] = order[n_rows - 1 - i];
      order[n_rows - 1 - i] = first;
    }
  return order;
}
