/* Which samples show a thread back at its main loop, waiting in poll() or one of its kin. */
#pragma once

#include "query/analysis.h"

typedef struct HlLoops HlLoops;

HlLoops *hl_loops_new (HlAnalysis *analysis);
void hl_loops_free (HlLoops *loops);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLoops, hl_loops_free)

/* A poll that a handler makes on its own, as for a synchronous D-Bus call, is not the loop's. */
gboolean hl_loops_is_at_loop (const HlLoops *loops, guint32 trace);
