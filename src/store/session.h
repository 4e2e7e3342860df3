/* One recording from its source to its profile and back to disk: what the window and the command
 * line both drive. */
#pragma once

#include "capture/capture.h"
#include "profile/profile.h"

typedef struct HlSession HlSession;

/* Neither blocks. @path may be "-"; @symfs may be NULL. The session takes over @capture. */
HlSession *hl_session_new_for_path (const char *path, const char *symfs);
HlSession *hl_session_new_for_capture (HlCapture *capture);
HlSession *hl_session_ref (HlSession *session);
void hl_session_unref (HlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSession, hl_session_unref)

/* Blocks until the source ends. After a failure the profile holds what came before it. */
gboolean hl_session_run (HlSession *session, GCancellable *cancellable, GError **error);

/* Any thread may call the rest. */
HlProfile *hl_session_get_profile (HlSession *session);
HlCapture *hl_session_get_capture (HlSession *session); /* NULL for a file or a pipe */

/* Whether samples arrive as they happen: a capture or a pipe. */
gboolean hl_session_is_live (HlSession *session);

/* Ends a capture or a pipe, keeping everything recorded so far. */
void hl_session_stop (HlSession *session);
