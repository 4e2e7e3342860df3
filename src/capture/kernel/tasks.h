/* What existed before a capture began, and so appears in none of the kernel's records. */
#pragma once

#include "capture/kernel/owner.h"

/* For each process its id, its threads' ids and names, and its executable lines of /proc/PID/maps.
 */
#define HL_TASKS_TYPE "a(ia(iay)ay)"

/* A floating HL_TASKS_TYPE, without the processes that have gone or are not @owner's, if given. */
GVariant *hl_tasks_describe (const GArray *pids, const HlOwner *owner);
