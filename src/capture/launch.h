/* A child process that waits before its exec, so that events can be opened on it first. */
#pragma once

#include "capture/application.h"
#include "capture/spec.h"

typedef struct HlLaunch HlLaunch;

HlLaunch *hl_launch_new (const HlCaptureSpec *spec, GError **error);
/* A child that is still waiting ends; one that was released runs on. */
void hl_launch_free (HlLaunch *launch);

GPid hl_launch_get_pid (const HlLaunch *launch);

/* Returns once the exec has succeeded or failed. */
gboolean hl_launch_release (HlLaunch *launch, GError **error);

/* Returns FALSE while the child runs. */
gboolean hl_launch_get_wait_status (HlLaunch *launch, int *wait_status);
/* The name that it had when it ended. */
const char *hl_launch_get_final_name (const HlLaunch *launch);
