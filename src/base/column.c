#include "base/column.h"

#include <string.h>

#define FIRST_CAPACITY 64

void
hl_column_clear (HlColumn *column)
{
  if (column->storage != NULL)
    g_bytes_unref (column->storage);
  else
    g_free (column->items);
  *column = (HlColumn){ 0 };
}

void
hl_column_grow (HlColumn *column, gsize item_size)
{
  column->capacity = MAX (column->capacity * 2, FIRST_CAPACITY);
  if (column->storage == NULL)
    {
      column->items = g_realloc_n (column->items, column->capacity, item_size);
      return;
    }

  gpointer items = g_malloc_n (column->capacity, item_size);
  column->items = memcpy (items, column->items, column->length * item_size);
  g_clear_pointer (&column->storage, g_bytes_unref);
}

void
hl_column_pad (HlColumn *column, gsize item_size, guint32 length)
{
  if (length <= column->length)
    return;
  while (column->capacity < length)
    hl_column_grow (column, item_size);
  memset ((char *) column->items + column->length * item_size, 0,
          (length - column->length) * item_size);
  column->length = length;
}

HlColumn
hl_column_share (HlColumn *column)
{
  if (column->items == NULL)
    return (HlColumn){ 0 };
  if (column->storage == NULL)
    column->storage = g_bytes_new_with_free_func (column->items, 0, g_free, column->items);
  return (HlColumn){ column->items, column->length, column->length, g_bytes_ref (column->storage) };
}
