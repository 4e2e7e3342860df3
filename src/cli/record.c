#include "base/text.h"
#include "cli/commands.h"
#include "cli/live.h"
#include "cli/options.h"
#include "cli/saving.h"
#include "store/leftovers.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/wait.h>

#define NOTICE_INTERVAL_MS 1000

static void
mention_leftovers (void)
{
  g_autoptr (GPtrArray) leftovers = hl_leftovers_list ();

  if (leftovers->len > 0)
    hl_cli_notify (
        ngettext ("%u earlier recording was never saved; see “hotline-cli save --list”",
                  "%u earlier recordings were never saved; see “hotline-cli save --list”",
                  leftovers->len),
        leftovers->len);
}

static void
mention_losses (HlSession *session)
{
  g_autoptr (HlSnapshot) snapshot = hl_profile_dup_snapshot (hl_session_get_profile (session));
  g_autofree char *n_lost = hl_text_format_count ((double) snapshot->info.n_lost);
  g_autofree char *notice = hl_session_dup_spool_notice (session);

  if (snapshot->info.n_lost > 0)
    hl_cli_notify (ngettext ("%s sample was lost", "%s samples were lost", snapshot->info.n_lost),
                   n_lost);
  if (notice != NULL)
    hl_cli_notify ("%s", notice);
}

/* The spool may be on the disk that has just failed, and memory is about to go. */
static void
rescue (HlSession *session, const HlSaveOptions *options)
{
  g_autofree char *notice = hl_session_dup_spool_notice (session);
  g_autofree char *path =
      g_strdup_printf ("%s/hotline-%08x.data", g_get_tmp_dir (), g_random_int ());
  g_autoptr (GError) error = NULL;

  if (notice == NULL)
    hl_cli_notify ("%s", _ ("The recording is kept; see “hotline-cli save --list”"));
  else if (!hl_cli_save_session (session, path, options, &error))
    hl_cli_notify ("%s", error->message);
}

/* That of the command, as a shell would give it, if the command is what ended the capture. */
static int
get_exit_status (HlCapture *capture, gboolean interrupted)
{
  int status;

  if (interrupted || hl_capture_get_end (capture) != HL_CAPTURE_TARGET_EXITED
      || !hl_capture_get_wait_status (capture, &status))
    return EXIT_SUCCESS;
  return WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
}

static gboolean
note_signal (gpointer interrupted)
{
  *(gboolean *) interrupted = TRUE;
  return G_SOURCE_CONTINUE;
}

static int
record (HlCapture *capture, const HlCliOutput *output, GError **error)
{
  g_autoptr (HlSession) session = hl_session_new_for_capture (capture);
  g_autoptr (GError) capture_error = NULL;
  gboolean interrupted = FALSE;
  /* These outlast the capture, so that a second Ctrl-C does not cut the saving short. */
  const guint sources[] = {
    g_unix_signal_add (SIGINT, note_signal, &interrupted),
    g_unix_signal_add (SIGTERM, note_signal, &interrupted),
    g_unix_signal_add (SIGHUP, note_signal, &interrupted),
  };

  /* All of it was asked for, so only the disk bounds it. */
  hl_session_enable_spool_full (session, G_MAXUINT64);
  hl_cli_run_live (session, NOTICE_INTERVAL_MS, NULL, NULL, &capture_error);
  mention_losses (session);

  if (!hl_cli_save_session (session, hl_cli_output_get_path (output), &output->options, error))
    rescue (session, &output->options);
  else if (capture_error != NULL)
    g_propagate_error (error, g_steal_pointer (&capture_error));

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);
  return get_exit_status (capture, interrupted);
}

int
hl_cli_record (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = hl_cli_context_new (
      argv[0], _ ("[-- COMMAND…]"), _ ("Records a command, a process or the system to a file."));
  g_auto (HlCliOutput) output = { 0 };

  hl_cli_output_add_options (&output, context);

  g_autoptr (HlCaptureSpec) spec = hl_cli_parse_capture (context, argc, argv, error);
  if (spec == NULL || !hl_cli_output_check (&output, error))
    return EXIT_FAILURE;
  mention_leftovers ();

  HlCapture *capture = hl_capture_start (spec, NULL, error);
  return capture != NULL ? record (capture, &output, error) : EXIT_FAILURE;
}
