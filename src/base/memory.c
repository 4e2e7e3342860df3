#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#define LARGE_BYTES (256 * 1024)

gpointer
hl_alloc_table (gsize n_items, gsize item_size)
{
  char *table = g_malloc0_n (n_items, item_size);
  gsize size = n_items * item_size;

  if (size >= LARGE_BYTES)
    {
      gsize into_page = (guintptr) table % (gsize) getpagesize ();

      madvise (table - into_page, size + into_page, MADV_HUGEPAGE);
      madvise (table - into_page, size + into_page, MADV_POPULATE_WRITE);
    }
  return table;
}
