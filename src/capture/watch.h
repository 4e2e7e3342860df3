/* Notices when the last of some processes or threads has ended. */
#pragma once

#include <glib.h>

typedef struct HlWatch HlWatch;

HlWatch *hl_watch_new (void);
void hl_watch_free (HlWatch *watch);

/* A task that has already ended is passed over. */
void hl_watch_add_process (HlWatch *watch, GPid pid);
void hl_watch_add_thread (HlWatch *watch, gint32 tid);

/* Forgets the tasks that have ended, and returns whether any is left. */
gboolean hl_watch_update (HlWatch *watch);

/* Becomes readable when one of the processes ends; -1 if there is none. A thread gives no such
 * sign, and has to be asked after. */
int hl_watch_get_fd (const HlWatch *watch);
