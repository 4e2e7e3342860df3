#include "store/session.h"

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
};

static HlSession *
session_new (const char *symfs, gboolean live)
{
  HlSession *session = g_atomic_rc_box_new0 (HlSession);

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

HlSession *
hl_session_new_for_capture (HlCapture *capture)
{
  HlSession *session = session_new (NULL, TRUE);

  session->capture = capture;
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

  hl_profile_free (session->profile);
  hl_binaries_unref (session->binaries);
  g_clear_pointer (&session->capture, hl_capture_free);
  g_object_unref (session->stop);
  g_free (session->path);
}

void
hl_session_unref (HlSession *session)
{
  g_atomic_rc_box_release_full (session, session_clear);
}

static gboolean
read_source (HlSession *session, GError **error)
{
  g_autoptr (HlReader) reader = session->capture != NULL
                                    ? hl_reader_new_for_chunks (hl_capture_read, session->capture)
                                    : hl_reader_new_for_path (session->path, session->stop, error);

  return reader != NULL && hl_profile_read (session->profile, reader, session->stop, error);
}

static void
pass_cancellation (GCancellable *cancellable, gpointer stop)
{
  g_cancellable_cancel (stop);
}

gboolean
hl_session_run (HlSession *session, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gulong handler = 0;

  if (cancellable != NULL)
    handler =
        g_cancellable_connect (cancellable, G_CALLBACK (pass_cancellation), session->stop, NULL);
  read_source (session, &failure);
  g_cancellable_disconnect (cancellable, handler);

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
