/* An append-only array that other threads can read without a lock: a share keeps the items it saw
 * alive and in place however the column grows afterwards. A zeroed HlColumn is empty and ready. */
#pragma once

#include <glib.h>

typedef struct
{
  gpointer items;
  guint32 length;
  guint32 capacity;
  GBytes *storage; /* owns @items once they have been shared */
} HlColumn;

void hl_column_clear (HlColumn *column);
void hl_column_grow (HlColumn *column, gsize item_size);

/* Appends zeroed items until there are at least @length. */
void hl_column_pad (HlColumn *column, gsize item_size, guint32 length);

/* A read-only view of the items so far, to be released with hl_column_clear(). */
HlColumn hl_column_share (HlColumn *column);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlColumn, hl_column_clear)

static inline gpointer
hl_column_extend (HlColumn *column, gsize item_size)
{
  if (G_UNLIKELY (column->length == column->capacity))
    hl_column_grow (column, item_size);
  return (char *) column->items + item_size * column->length++;
}

/* The new last item, uninitialized, as an lvalue. */
#define hl_column_append(column, Type) (*(Type *) hl_column_extend ((column), sizeof (Type)))
#define hl_column_at(column, Type, index) (((Type *) (column)->items)[index])
