/* One recording from its source to its profile and back to disk: what the window and the command
 * line both drive. */
#pragma once

#include "capture/capture.h"
#include "profile/profile.h"
#include "store/save.h"

typedef struct HlSession HlSession;

/* What a live session's profile may take in memory before its oldest samples go. */
#define HL_LIVE_MEMORY_BUDGET_BYTES ((gsize) 512 * 1024 * 1024)

/* What one unsaved capture may take on disk before its oldest samples go, and what all that were
 * left over may take together. */
#define HL_SPOOL_BOUND_BYTES G_GUINT64_CONSTANT (1000000000)
#define HL_LEFTOVERS_BOUND_BYTES G_GUINT64_CONSTANT (4000000000)

/* Neither blocks. @path may be "-" or a leftover's; @symfs may be NULL. The session takes over
 * @capture. */
HlSession *hl_session_new_for_path (const char *path, const char *symfs);
HlSession *hl_session_new_for_capture (HlCapture *capture);
HlSession *hl_session_ref (HlSession *session);
void hl_session_unref (HlSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSession, hl_session_unref)

/* Call before running. A capture or a pipe is then written to disk as it arrives, which is what
 * lets it be saved. Unless it is saved whole or discarded, it stays there as a leftover (see
 * leftovers.h). A file needs none of this, and ignores it. */
void hl_session_enable_spool (HlSession *session);
/* The same with another bound. */
void hl_session_enable_spool_full (HlSession *session, guint64 bound_bytes);

/* Blocks until the source ends. After a failure the profile holds what came before it. */
gboolean hl_session_run (HlSession *session, GCancellable *cancellable, GError **error);

/* Any thread may call the rest. */
HlProfile *hl_session_get_profile (HlSession *session);
HlCapture *hl_session_get_capture (HlSession *session); /* NULL for a file or a pipe */

/* Whether samples arrive as they happen: a capture or a pipe. */
gboolean hl_session_is_live (HlSession *session);

/* Ends a capture or a pipe, keeping everything recorded so far. */
void hl_session_stop (HlSession *session);

/* Blocks. Works on every kind of session, also while it runs. A failure leaves both the session
 * and whatever was at @path as they were. */
gboolean hl_session_save (HlSession *session, const char *path, const HlSaveOptions *options,
                          GCancellable *cancellable, GError **error);

/* Whether it has samples that are in no file of the user's: ask before closing it. */
gboolean hl_session_is_unsaved (HlSession *session);

/* The user does not want it kept: no leftover will remain. The profile stays usable. */
void hl_session_discard (HlSession *session);

/* A translated sentence while the spool is in trouble (a full disk, its bound), or if the names
 * inside a recording could not be used; else NULL. */
char *hl_session_dup_spool_notice (HlSession *session);
