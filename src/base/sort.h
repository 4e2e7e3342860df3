#pragma once

#include <glib.h>

/* The indexes from 0 to @count, for hl_sort_by_rank(). */
guint32 *hl_sort_new_order (guint count);

/* Stably sorts the indexes in @order, which it may reallocate, by their rising @ranks. It is a
 * radix sort: on a large symbol table or 100,000 rows, comparing takes longer than all other work.
 */
void hl_sort_by_rank (guint32 **order, const guint64 *ranks, guint count);
