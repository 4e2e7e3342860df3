/* Address ranges, which may nest, searched by address. A zeroed HlRanges is empty and ready. */
#pragma once

#include "base/column.h"

typedef struct
{
  guint64 start, end;
  gconstpointer data;
  guint32 tag;
  guint32 outer; /* private: one more than the index of the last range before that ends later */
} HlRange;

typedef struct
{
  HlColumn items;
  gboolean indexed;
} HlRanges;

void hl_ranges_clear (HlRanges *ranges);
void hl_ranges_add (HlRanges *ranges, guint64 start, guint64 end, gconstpointer data, guint32 tag);

/* By start, and equal starts in order of addition. Ends may be changed until the next search. */
void hl_ranges_sort (HlRanges *ranges);

/* Of the ranges that hold @address, the one that starts last; NULL without. */
HlRange *hl_ranges_find (HlRanges *ranges, guint64 address);
/* The first range that starts above @address; NULL without. */
HlRange *hl_ranges_find_next (HlRanges *ranges, guint64 address);

static inline HlRange *
hl_ranges_begin (const HlRanges *ranges)
{
  return ranges->items.items;
}

static inline guint32
hl_ranges_get_count (const HlRanges *ranges)
{
  return ranges->items.length;
}
