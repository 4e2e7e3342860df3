/* Covering every thread of a running process exactly once, while threads come and go. */
#pragma once

#include <glib.h>

typedef struct
{
  /* Opens events that new threads inherit. Fails with HL_CAPTURE_ERROR_NO_TARGET, leaving nothing
   * open, if the thread has gone. */
  gboolean (*open) (gpointer data, gint32 tid, GError **error);
  /* Closes them, which also takes them from the threads that inherited them. */
  void (*close) (gpointer data, gint32 tid);
} HlAttachFuncs;

/* @settled is set to FALSE if time ran out before it was certain that no thread is missing. */
gboolean hl_attach_process (gint32 pid, const HlAttachFuncs *funcs, gpointer data,
                            gboolean *settled, GError **error);
