/* Captures that were neither saved nor discarded, because Hotline was killed or saving failed. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  char *path;       /* for hl_session_new_for_path(); saving that session whole removes it */
  char *title;      /* printable */
  GDateTime *ended; /* local time */
  guint64 size_bytes;
} HlLeftover;

/* Of HlLeftover, newest first, without those that a running Hotline has open. */
GPtrArray *hl_leftovers_list (void);

/* Its title even while it is open; for any other path, the base name. */
char *hl_leftover_dup_title (const char *path);

gboolean hl_leftover_discard (const char *path, GError **error);

/* Removes the oldest until the others fit @bound_bytes. The newest always stays. */
void hl_leftovers_prune (guint64 bound_bytes);
