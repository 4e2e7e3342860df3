/* Secures, while a capture runs, what may be gone by the time someone looks at it: the user's
 * binaries and sources, and the names of kernel and JIT code. It works on a thread of its own. */
#pragma once

#include "profile/profile.h"
#include "store/spool.h"

typedef struct HlWatcher HlWatcher;

/* Borrows all three. */
HlWatcher *hl_watcher_new (HlProfile *profile, HlBinaries *binaries, HlSpool *spool);
/* Catches up with the profile first. */
void hl_watcher_free (HlWatcher *watcher);
