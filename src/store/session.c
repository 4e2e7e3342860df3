#include "store/session.h"

#include "perfdata/format.h"
#include "store/cancel.h"
#include "store/leftovers.h"
#include "store/names.h"
#include "store/origin.h"
#include "store/spool-folder.h"
#include "store/spooler.h"
#include "store/watcher.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

struct HlSession
{
  char *path;
  HlCapture *capture;
  gboolean live;
  HlBinaries *binaries;
  HlProfile *profile;
  GCancellable *stop;

  /* Only while it runs, and only for that thread. */
  HlReader *reader;
  HlSpooler *spooler;

  /* What saving reads: at most one of these. Each is set once, and read atomically. */
  HlSpool *spool;
  HlOrigin *origin;

  GMutex lock;
  guint64 saved_revision; /* of the spool */
  gboolean finished, discarded;
  char *notice;
};

static HlSession *
session_new (const char *symfs, gboolean live)
{
  HlSession *session = g_atomic_rc_box_new0 (HlSession);

  g_mutex_init (&session->lock);
  session->live = live;
  session->binaries = hl_binaries_new (symfs);
  session->profile = hl_profile_new (session->binaries);
  session->stop = g_cancellable_new ();
  if (live)
    hl_profile_set_budget (session->profile, HL_LIVE_MEMORY_BUDGET_BYTES);
  return session;
}

static gboolean
is_pipe (const char *path)
{
  struct stat status;
  int result = g_str_equal (path, "-") ? fstat (STDIN_FILENO, &status) : stat (path, &status);

  return result == 0 && (S_ISFIFO (status.st_mode) || S_ISSOCK (status.st_mode));
}

HlSession *
hl_session_new_for_path (const char *path, const char *symfs)
{
  HlSession *session = session_new (symfs, is_pipe (path));

  session->path = g_strdup (path);
  return session;
}

static GBytes *
dup_kallsyms (gpointer capture)
{
  return hl_capture_dup_kallsyms (capture);
}

HlSession *
hl_session_new_for_capture (HlCapture *capture)
{
  HlSession *session = session_new (NULL, TRUE);

  session->capture = capture;
  hl_binaries_set_kallsyms_func (session->binaries, dup_kallsyms, capture, NULL);
  return session;
}

HlSession *
hl_session_ref (HlSession *session)
{
  return g_atomic_rc_box_acquire (session);
}

static void
session_clear (gpointer data)
{
  HlSession *session = data;

  g_clear_pointer (&session->spool, hl_spool_free);
  g_clear_pointer (&session->origin, hl_origin_free);
  hl_profile_free (session->profile);
  if (session->capture != NULL) /* snapshots keep the binaries for longer */
    hl_binaries_set_kallsyms_func (session->binaries, NULL, NULL, NULL);
  hl_binaries_unref (session->binaries);
  g_clear_pointer (&session->capture, hl_capture_free);
  g_object_unref (session->stop);
  g_mutex_clear (&session->lock);
  g_free (session->notice);
  g_free (session->path);
}

void
hl_session_unref (HlSession *session)
{
  g_atomic_rc_box_release_full (session, session_clear);
}

void
hl_session_enable_spool_full (HlSession *session, guint64 bound_bytes)
{
  if (!session->live || session->spool != NULL)
    return;

  g_autofree char *title = session->capture != NULL
                               ? hl_capture_spec_dup_title (hl_capture_get_spec (session->capture))
                               : g_strdup (_ ("Recording from a pipe"));
  session->spool = hl_spool_new (title, bound_bytes);
}

void
hl_session_enable_spool (HlSession *session)
{
  hl_session_enable_spool_full (session, HL_SPOOL_BOUND_BYTES);
}

static void
set_notice (HlSession *session, const char *notice)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&session->lock);

  g_free (session->notice);
  session->notice = g_strdup (notice);
}

static void
restore_names (HlSession *session, GBytes *names)
{
  g_autoptr (GError) error = NULL;

  if (names != NULL && !hl_names_restore (session->binaries, names, &error))
    set_notice (session, error->message);
}

static void
describe_machine (HlSession *session)
{
  const HlRecordingInfo *info = hl_reader_get_info (session->reader);

  hl_binaries_set_machine (session->binaries, info->architecture, info->kernel_release,
                           session->capture != NULL);
}

/* A stream describes its machine in records that come before any that the profile sees. */
static void
tap_first_record (const HlRecord *record, gpointer data)
{
  HlSession *session = data;

  describe_machine (session);
  if (session->spooler != NULL)
    hl_spooler_add (record, session->spooler);
  if (record->type != HL_RECORD_CAUGHT_UP)
    hl_profile_set_tap (session->profile, session->spooler != NULL ? hl_spooler_add : NULL,
                        session->spooler);
}

static gboolean
read_all (HlSession *session, HlReader *reader, HlSpooler *spooler, GError **error)
{
  session->reader = reader;
  session->spooler = spooler;
  describe_machine (session);
  hl_profile_set_tap (session->profile, tap_first_record, session);
  return hl_profile_read (session->profile, reader, session->stop, error);
}

static gboolean
read_file (HlSession *session, GError **error)
{
  g_atomic_pointer_set (&session->origin, hl_origin_new (session->path));
  hl_binaries_note_recording_file (session->binaries, session->path);

  g_autoptr (HlReader) reader = hl_reader_new_for_path (session->path, session->stop, error);
  if (reader == NULL)
    return FALSE;
  restore_names (session, hl_reader_get_feature (reader, HL_FEATURE_NAMES));
  return read_all (session, reader, NULL, error);
}

static gboolean
read_leftover (HlSession *session, GError **error)
{
  HlSpool *spool = hl_spool_open (session->path, error);
  if (spool == NULL)
    return FALSE;

  g_autoptr (GBytes) names = hl_spool_dup_names (spool);
  g_autoptr (HlReplay) replay = hl_replay_new (spool);
  g_autoptr (HlReader) reader = hl_reader_new_for_chunks (hl_replay_read, replay);

  restore_names (session, names);
  g_atomic_pointer_set (&session->spool, spool);
  return read_all (session, reader, NULL, error);
}

static void
stop_for_want_of_space (gpointer data)
{
  set_notice (data,
              _ ("The recording was stopped because the space for unsaved recordings is full."));
  hl_session_stop (data);
}

static gboolean
read_live (HlSession *session, GError **error)
{
  g_autoptr (HlReader) reader = session->capture != NULL
                                    ? hl_reader_new_for_chunks (hl_capture_read, session->capture)
                                    : hl_reader_new_for_path (session->path, session->stop, error);

  if (reader == NULL)
    return FALSE;
  if (session->spool == NULL)
    return read_all (session, reader, NULL, error);

  hl_leftovers_prune (HL_LEFTOVERS_BOUND_BYTES);

  HlWatcher *watcher = hl_watcher_new (session->profile, session->binaries, session->spool);
  HlSpooler *spooler = hl_spooler_new (session->spool, reader, stop_for_want_of_space, session);
  gboolean succeeded = read_all (session, reader, spooler, error);

  hl_spooler_free (spooler);
  hl_watcher_free (watcher);
  return succeeded;
}

/* With the lock held. */
static gboolean
is_unsaved (HlSession *session)
{
  HlSpool *spool = g_atomic_pointer_get (&session->spool);

  return spool != NULL && !session->discarded
         && hl_spool_get_revision (spool) > session->saved_revision;
}

/* With the lock held. */
static void
remove_spool_if_done (HlSession *session)
{
  HlSpool *spool = g_atomic_pointer_get (&session->spool);

  if (spool != NULL && (session->discarded || (session->finished && !is_unsaved (session))))
    hl_spool_remove (spool);
}

gboolean
hl_session_run (HlSession *session, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gulong handler = hl_cancellable_forward (cancellable, session->stop);

  if (session->live)
    read_live (session, &failure);
  else if (hl_spool_folder_is_at (session->path))
    read_leftover (session, &failure);
  else
    read_file (session, &failure);
  g_cancellable_disconnect (cancellable, handler);

  g_mutex_lock (&session->lock);
  session->finished = TRUE;
  remove_spool_if_done (session);
  g_mutex_unlock (&session->lock);

  gboolean stopped = g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
                     && !g_cancellable_is_cancelled (cancellable);
  if (failure == NULL || stopped)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

HlProfile *
hl_session_get_profile (HlSession *session)
{
  return session->profile;
}

HlCapture *
hl_session_get_capture (HlSession *session)
{
  return session->capture;
}

gboolean
hl_session_is_live (HlSession *session)
{
  return session->live;
}

void
hl_session_stop (HlSession *session)
{
  if (session->capture != NULL)
    hl_capture_stop (session->capture);
  else if (session->live)
    g_cancellable_cancel (session->stop);
}

static gboolean
save_spool (HlSession *session, HlSpool *spool, const char *path, const HlSaveOptions *options,
            GCancellable *cancellable, GError **error)
{
  guint64 revision = hl_spool_get_revision (spool);
  g_autoptr (HlReplay) replay = hl_replay_new (spool);
  g_autoptr (HlReader) reader = hl_reader_new_for_chunks (hl_replay_read, replay);

  if (!hl_save_recording (reader, session->binaries, path, options, cancellable, error))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&session->lock);
  if (!hl_save_options_has_range (options))
    session->saved_revision = MAX (session->saved_revision, revision);
  remove_spool_if_done (session);
  return TRUE;
}

gboolean
hl_session_save (HlSession *session, const char *path, const HlSaveOptions *options,
                 GCancellable *cancellable, GError **error)
{
  HlSpool *spool = g_atomic_pointer_get (&session->spool);
  HlOrigin *origin = g_atomic_pointer_get (&session->origin);

  if (spool != NULL)
    return save_spool (session, spool, path, options, cancellable, error);
  if (origin == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is nothing to save"));
      return FALSE;
    }

  g_autoptr (HlReader) reader = hl_origin_read_again (origin, cancellable, error);
  return reader != NULL
         && hl_save_recording (reader, session->binaries, path, options, cancellable, error);
}

gboolean
hl_session_is_unsaved (HlSession *session)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&session->lock);

  return is_unsaved (session);
}

void
hl_session_discard (HlSession *session)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&session->lock);

  session->discarded = TRUE;
  remove_spool_if_done (session);
}

char *
hl_session_dup_spool_notice (HlSession *session)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&session->lock);
  HlSpool *spool = g_atomic_pointer_get (&session->spool);

  return session->notice != NULL || spool == NULL ? g_strdup (session->notice)
                                                  : hl_spool_dup_notice (spool);
}
