/* Joining a caller's cancellable to one that can also be cancelled from within. */
#pragma once

#include <gio/gio.h>

static inline void
hl_cancellable_pass_on (GCancellable *outer, gpointer inner)
{
  g_cancellable_cancel (inner);
}

/* @outer may be NULL. End it with g_cancellable_disconnect(). */
static inline gulong
hl_cancellable_forward (GCancellable *outer, GCancellable *inner)
{
  return outer == NULL
             ? 0
             : g_cancellable_connect (outer, G_CALLBACK (hl_cancellable_pass_on), inner, NULL);
}
