/* From a chain of run-time addresses to an interned stack. */
#pragma once

#include "profile/chain.h"
#include "profile/tables.h"

typedef struct HlStacks HlStacks;

HlStacks *hl_stacks_new (HlTables *tables, HlSpaces *spaces);
void hl_stacks_free (HlStacks *stacks);

/* Also settles the end of a chain made by frame pointers, and trims the junk that ends most. */
guint32 hl_stacks_intern (HlStacks *stacks, HlChain *chain, HlSpace *process, guint32 task,
                          guint64 time_ns);

/* To follow hl_tables_forget(). */
void hl_stacks_forget (HlStacks *stacks);
