/* The CPUs and processes that a spec means. */
#pragma once

#include "capture/spec.h"

/* Whether the target is a set of tasks, and not of CPUs. */
gboolean hl_target_is_tasks (HlTarget target);

/* Arrays of gint32. The CPUs ascend, and include those that are offline, as they may come back. */
GArray *hl_target_list_cpus (const HlCaptureSpec *spec, GError **error);
/* The processes that the target lies in, each once. */
GArray *hl_target_list_processes (const HlCaptureSpec *spec, GError **error);
