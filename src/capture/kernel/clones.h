/* A new thread copies its creator's events long before it appears in /proc, and its creator can be
 * preempted in between. Events that are opened or enabled meanwhile would miss it. */
#pragma once

#include <glib.h>

/* Waits, for half a second at most, until no thread of @pid can still be in a clone() that began
 * before this call. @meanwhile, if given, is called again and again. */
void hl_clones_wait (gint32 pid, void (*meanwhile) (gpointer data), gpointer data);
