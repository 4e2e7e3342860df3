#include "base/sort.h"

guint32 *
hl_sort_new_order (guint count)
{
  guint32 *order = g_new (guint32, count);

  for (guint i = 0; i < count; i++)
    order[i] = i;
  return order;
}

void
hl_sort_by_rank (guint32 **order, const guint64 *ranks, guint count)
{
  g_autofree guint32 *spare = g_new (guint32, count);
  guint64 differing = 0;

  for (guint i = 1; i < count; i++)
    differing |= ranks[i] ^ ranks[0];
  for (guint shift = 0; shift < 64; shift += 8)
    if ((guint8) (differing >> shift) != 0)
      {
        guint32 starts[256 + 1] = { 0 };
        guint32 *from = *order;

        for (guint i = 0; i < count; i++)
          starts[(guint8) (ranks[i] >> shift) + 1]++;
        for (guint digit = 1; digit < 256; digit++)
          starts[digit] += starts[digit - 1];
        for (guint i = 0; i < count; i++)
          spare[starts[(guint8) (ranks[from[i]] >> shift)]++] = from[i];
        *order = spare;
        spare = from;
      }
}
