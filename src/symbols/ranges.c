#include "symbols/ranges.h"

#include "base/sort.h"

void
hl_ranges_clear (HlRanges *ranges)
{
  hl_column_clear (&ranges->items);
}

void
hl_ranges_add (HlRanges *ranges, guint64 start, guint64 end, gconstpointer data, guint32 tag)
{
  hl_column_append (&ranges->items, HlRange) = (HlRange){ start, end, data, tag };
  ranges->indexed = FALSE;
}

static void
sort_by_start (HlRange *items, guint32 count)
{
  g_autofree HlRange *unsorted = g_memdup2 (items, count * sizeof *items);
  g_autofree guint64 *starts = g_new (guint64, count);
  g_autofree guint32 *order = hl_sort_new_order (count);

  for (guint32 i = 0; i < count; i++)
    starts[i] = items[i].start;
  hl_sort_by_rank (&order, starts, count);
  for (guint32 i = 0; i < count; i++)
    items[i] = unsorted[order[i]];
}

void
hl_ranges_sort (HlRanges *ranges)
{
  HlRange *items = hl_ranges_begin (ranges);
  guint32 count = hl_ranges_get_count (ranges);
  guint32 n_sorted = 1;

  while (n_sorted < count && items[n_sorted - 1].start <= items[n_sorted].start)
    n_sorted++;
  if (n_sorted < count)
    sort_by_start (items, count);
  ranges->indexed = FALSE;
}

static void
build_index (HlRanges *ranges)
{
  HlRange *items = hl_ranges_begin (ranges);

  hl_ranges_sort (ranges);
  for (guint32 i = 0; i < hl_ranges_get_count (ranges); i++)
    {
      guint32 outer = i;

      while (outer > 0 && items[outer - 1].end <= items[i].end)
        outer = items[outer - 1].outer;
      items[i].outer = outer;
    }
  ranges->indexed = TRUE;
}

static guint32
count_starting_by (HlRanges *ranges, guint64 address)
{
  const HlRange *items = hl_ranges_begin (ranges);
  guint32 low = 0, high = hl_ranges_get_count (ranges);

  if (!ranges->indexed)
    build_index (ranges);
  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (items[middle].start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

HlRange *
hl_ranges_find (HlRanges *ranges, guint64 address)
{
  HlRange *items = hl_ranges_begin (ranges);
  guint32 position = count_starting_by (ranges, address);

  while (position > 0 && items[position - 1].end <= address)
    position = items[position - 1].outer;
  return position > 0 ? &items[position - 1] : NULL;
}

HlRange *
hl_ranges_find_next (HlRanges *ranges, guint64 address)
{
  guint32 position = count_starting_by (ranges, address);

  return position < hl_ranges_get_count (ranges) ? &hl_ranges_begin (ranges)[position] : NULL;
}
