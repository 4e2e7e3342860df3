/* Copies the user's sampled binaries and their sampled source files into the private cache while a
 * recording runs, so that it can still be annotated after an edit and a rebuild. */
#pragma once

#include "symbols/binaries.h"

typedef struct HlKeeper HlKeeper;

HlKeeper *hl_keeper_new (HlBinaries *binaries);
/* Waits for the copies that are still to be made. */
void hl_keeper_free (HlKeeper *keeper);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlKeeper, hl_keeper_free)

/* To be called once for each new frame, from one thread at a time. It never blocks: the work is
 * done on a thread of the keeper's. System binaries are passed over. */
void hl_keeper_add (HlKeeper *keeper, HlBinary *binary, guint64 address);
