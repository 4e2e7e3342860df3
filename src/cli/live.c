#include "cli/live.h"

#include "capture/options.h"
#include "cli/options.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

typedef struct
{
  HlSession *session;
  HlCliRefreshFunc refresh; /* NULL once it has had enough */
  gpointer data;
  guint n_notices_shown;
  GAsyncResult *result;
} Run;

HlCaptureSpec *
hl_cli_parse_capture (GOptionContext *context, int argc, char **argv, GError **error)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();

  g_option_context_add_group (context, hl_capture_options_new (spec));
  g_option_context_set_strict_posix (context, TRUE);
  if (!g_option_context_parse (context, &argc, &argv, error)
      || !hl_capture_options_finish (spec, argv + 1, error))
    return NULL;
  return g_steal_pointer (&spec);
}

static void
show_new_notices (Run *run)
{
  g_auto (GStrv) notices = hl_capture_dup_notices (hl_session_get_capture (run->session));

  for (; run->n_notices_shown < g_strv_length (notices); run->n_notices_shown++)
    hl_cli_notify ("%s", notices[run->n_notices_shown]);
}

static void
refresh_once (Run *run, gboolean is_last)
{
  g_autoptr (HlSnapshot) snapshot = hl_profile_dup_snapshot (hl_session_get_profile (run->session));

  show_new_notices (run);
  if (run->refresh != NULL && !run->refresh (snapshot, is_last, run->data))
    {
      run->refresh = NULL;
      hl_session_stop (run->session);
    }
}

static gboolean
on_interval (gpointer run)
{
  refresh_once (run, FALSE);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_signal (gpointer session)
{
  hl_session_stop (session);
  return G_SOURCE_CONTINUE;
}

static void
run_session (GTask *task, gpointer source, gpointer session, GCancellable *cancellable)
{
  GError *error = NULL;

  if (hl_session_run (session, cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_session_ended (GObject *source, GAsyncResult *result, gpointer data)
{
  Run *run = data;

  run->result = g_object_ref (result);
}

static void
mention_survivor (HlCapture *capture)
{
  int wait_status;

  if (hl_capture_get_pid (capture) != 0 && hl_capture_get_end (capture) != HL_CAPTURE_TARGET_EXITED
      && !hl_capture_get_wait_status (capture, &wait_status))
    hl_cli_notify (_ ("The command is still running, as process %d"), hl_capture_get_pid (capture));
}

gboolean
hl_cli_run_live (HlSession *session, guint interval_ms, HlCliRefreshFunc refresh, gpointer data,
                 GError **error)
{
  Run run = { session, refresh, data };
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_session_ended, &run);
  const guint sources[] = {
    g_timeout_add (interval_ms, on_interval, &run),
    g_unix_signal_add (SIGINT, on_signal, session),
    g_unix_signal_add (SIGTERM, on_signal, session),
    g_unix_signal_add (SIGHUP, on_signal, session),
  };

  show_new_notices (&run);
  g_task_set_task_data (task, session, NULL);
  g_task_run_in_thread (task, run_session);
  while (run.result == NULL)
    g_main_context_iteration (NULL, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);

  g_autoptr (GAsyncResult) result = run.result;
  refresh_once (&run, TRUE);
  mention_survivor (hl_session_get_capture (session));
  return g_task_propagate_boolean (G_TASK (result), error);
}
