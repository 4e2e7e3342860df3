#pragma once

#include <glib.h>

/* g_new0() for a table that is about to be touched all over. A large one is mapped at once and in
 * huge pages, since faulting it in page by page costs more than filling it. */
#define hl_new_table(Type, n_items) ((Type *) hl_alloc_table ((n_items), sizeof (Type)))

gpointer hl_alloc_table (gsize n_items, gsize item_size);
