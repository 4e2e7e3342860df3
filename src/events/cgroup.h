/* Control groups, by their path within the hierarchy that perf events follow. */
#pragma once

#include <glib.h>

/* A descriptor of the group's folder, or -1. No @path leads out of the hierarchy. */
int hl_cgroup_open (const char *path);

/* What samples from the group carry as their cgroup. */
gboolean hl_cgroup_get_id (const char *path, guint64 *id);
