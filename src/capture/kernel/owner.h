/* Whether a task is a user's own, as the kernel decides it for ptrace. */
#pragma once

#include <glib.h>

typedef struct
{
  guint32 uid;
  GArray *gids; /* of guint32 */
} HlOwner;

/* A descriptor that stays with thread @tid even if its number is given to another; -1 if none. */
int hl_task_pin (gint32 tid);
gboolean hl_task_has_ended (int task_fd);

/* For root, which tries as @owner. Fails with NO_TARGET if the task has gone, else with DENIED. */
gboolean hl_owner_check (const HlOwner *owner, int task_fd, GError **error);

/* The same question about the calling process's own user, for a task that exists. */
gboolean hl_task_is_foreign (gint32 tid);
