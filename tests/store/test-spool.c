#include "recordings.h"
#include "store/leftovers.h"

#include <glib/gstdio.h>
#include <sched.h>
#include <sys/mount.h>

#define N_SAMPLES 100000

/* Random addresses, so that it does not compress to nothing. */
static GByteArray *
large_stream (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GByteArray *stream = stream_new (FALSE);

  for (guint i = 1; i <= N_SAMPLES; i++)
    {
      stream_add_sample (stream, 0, MADE_UP_PID, i * MS, g_rand_int (random) / 2,
                         HL_STACK_COMPLETE);
      if (i % 100 == 0)
        hl_encode_finished_round (stream);
    }
  return stream;
}

static GPtrArray *
list_leftovers (guint n_expected)
{
  GPtrArray *leftovers = hl_leftovers_list ();

  g_test_queue_destroy ((GDestroyNotify) g_ptr_array_unref, leftovers);
  g_assert_cmpuint (leftovers->len, ==, n_expected);
  return leftovers;
}

static const HlLeftover *
get_only_leftover (void)
{
  return list_leftovers (1)->pdata[0];
}

/* Records the workload until that has run for a while, then signals the recorder alone. */
static guint64
record_until_signal (int signal_number, int *wait_status)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);

  g_subprocess_launcher_set_cwd (launcher, hl_test_path (""));
  g_subprocess_launcher_setenv (launcher, "XDG_STATE_HOME", g_get_user_state_dir (), TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);

  /* The workload dies of the closed pipe. */
  g_autoptr (GSubprocess) recorder = g_subprocess_launcher_spawn (
      launcher, NULL, HL_TEST_CLI, "record", "--", WORKLOAD, "split", "100000", NULL);
  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (recorder));
  guint64 time_ns = 0;

  for (guint round = 0; round < 40; round++)
    {
      g_autofree char *line = g_data_input_stream_read_line (lines, NULL, NULL, NULL);

      g_assert_nonnull (line);
      time_ns = g_ascii_strtoull (line, NULL, 10);
    }
  list_leftovers (0); /* it is not left over while it runs */

  g_subprocess_send_signal (recorder, signal_number);
  g_assert_true (g_subprocess_wait (recorder, NULL, NULL));
  *wait_status = g_subprocess_get_status (recorder);
  return time_ns;
}

static void
test_killed (void)
{
  if (!hl_test_need_root ())
    return;

  int status;
  guint64 killed_ns = record_until_signal (SIGKILL, &status);
  const HlLeftover *leftover = get_only_leftover ();
  g_autoptr (HlTestRun) next = hl_test_run (HL_TEST_CLI, "record", "-o", "next", "--", "true");
  g_autofree char *list = hl_test_output (HL_TEST_CLI, "save", "--list");

  g_assert_nonnull (strstr (leftover->title, "split"));
  g_assert_nonnull (strstr (next->err, "1 earlier recording was never saved"));
  g_assert_true (g_str_has_prefix (list, leftover->path));

  hl_test_succeed (HL_TEST_CLI, "save", "-i", leftover->path);
  list_leftovers (0);
  g_assert_cmpuint (load (hl_test_path ("perf.data"))->end_ns, >, killed_ns - 1000 * MS);
  g_assert_cmpfloat (
      json_object_get_double_member (find_row (report_rows (0, "--no-inline"), "symbol", "main"),
                                     "total_percent"),
      >, 95);
}

static void
test_interrupted (void)
{
  if (!hl_test_need_root ())
    return;

  int status;
  guint64 interrupted_ns = record_until_signal (SIGINT, &status);
  const HlSnapshot *saved = load (hl_test_path ("perf.data"));

  g_assert_cmpint (status, ==, 0);
  g_assert_null (saved->info.damage);
  g_assert_cmpuint (saved->totals[0].n_samples, >, 1400);
  g_assert_cmpuint (saved->end_ns, >, interrupted_ns - 500 * MS);
  list_leftovers (0);
}

static gpointer
run_session (gpointer session)
{
  g_assert_true (hl_session_run (session, NULL, NULL));
  return NULL;
}

static void
wait_for_samples (HlSession *session, guint n_samples)
{
  while (get_snapshot (session)->samples.length < n_samples)
    g_usleep (20000);
}

static void
test_saving_while_live (void)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();
  spec->command = g_strdupv (
      (char **) HL_TEST_ARGV ("sh", "-c", "exec \"$0\" split 9999 >/dev/null", WORKLOAD));

  g_autoptr (HlSession) session = hl_session_new_for_capture (hl_capture_start (spec, NULL, NULL));
  hl_session_enable_spool (session);
  GThread *thread = g_thread_new ("session", run_session, session);

  wait_for_samples (session, 1);
  guint n_shown = get_snapshot (session)->samples.length;
  wait_for_samples (session, n_shown + 1);
  guint n_early = load (save_as (session, "early", (HlSaveOptions){ 0 }))->samples.length;
  wait_for_samples (session, n_early + 100);
  hl_session_stop (session);
  g_thread_join (thread);
  kill (hl_capture_get_pid (hl_session_get_capture (session)), SIGKILL);

  g_assert_cmpuint (n_early, >=, n_shown);
  g_assert_true (hl_session_is_unsaved (session));
  g_assert_cmpuint (load (save_as (session, "all", (HlSaveOptions){ 0 }))->samples.length, ==,
                    get_snapshot (session)->samples.length);
  g_assert_false (hl_session_is_unsaved (session));
}

static void
test_stays_until_saved_or_discarded (void)
{
  g_autoptr (GByteArray) stream = stream_new (FALSE);

  hl_session_unref (open_piped (stream, G_MAXUINT64));
  list_leftovers (0);

  stream_add_sample (stream, 0, MADE_UP_PID, MS, 0x100, HL_STACK_COMPLETE);
  hl_session_unref (open_piped (stream, G_MAXUINT64));

  const char *path = get_only_leftover ()->path;
  g_autoptr (HlSession) recovered = open_recording (path);
  g_autoptr (GError) error = NULL;

  g_assert_true (hl_session_is_unsaved (recovered));
  g_assert_cmpuint (get_snapshot (recovered)->samples.length, ==, 1);
  g_assert_false (hl_leftover_discard (path, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_assert_false (hl_leftover_discard (hl_test_path (""), NULL));

  save_as (recovered, "first", (HlSaveOptions){ 0 });
  g_assert_false (hl_session_is_unsaved (recovered));
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  g_assert_cmpuint (load (save_as (recovered, "second", (HlSaveOptions){ 0 }))->samples.length, ==,
                    1);

  HlSession *unwanted = open_piped (stream, G_MAXUINT64);
  hl_session_discard (unwanted);
  g_assert_false (hl_session_is_unsaved (unwanted));
  hl_session_unref (unwanted);
  list_leftovers (0);
}

static void
test_cut_short (void)
{
  g_autoptr (GByteArray) stream = large_stream ();

  hl_session_unref (open_piped (stream, G_MAXUINT64));

  const char *path = get_only_leftover ()->path;
  hl_test_succeed ("sh", "-c", "truncate -s -1001 \"$0\"/segment-*", path);
  g_assert_cmpuint (load (path)->samples.length, >, N_SAMPLES * 9 / 10);
}

static void
test_bound (void)
{
  const guint64 bound_bytes = 300000;
  g_autoptr (GByteArray) stream = large_stream ();
  HlSession *session = open_piped (stream, bound_bytes);
  g_autofree char *notice = hl_session_dup_spool_notice (session);

  g_assert_nonnull (strstr (notice, "outgrew"));
  hl_session_unref (session);

  const HlLeftover *leftover = get_only_leftover ();
  const HlSnapshot *rest = load (leftover->path);

  g_assert_cmpuint (leftover->size_bytes, <, bound_bytes + 1000);
  g_assert_cmpuint (rest->samples.length, >, N_SAMPLES / 10);
  g_assert_cmpuint (rest->start_ns, ==, (N_SAMPLES - rest->samples.length + 1) * MS);
  g_assert_cmpuint (rest->end_ns, ==, N_SAMPLES * MS);
  g_assert_cmpstr (hl_snapshot_task (rest, 1)->comm, ==, "program");
  g_assert_cmpstr (hl_binary_get_name (hl_snapshot_frame (rest, 1)->binary), ==, "program");
}

static void
test_oldest_leftovers_go (void)
{
  g_autoptr (GByteArray) stream = large_stream ();

  for (guint i = 0; i < 3; i++)
    hl_session_unref (open_piped (stream, G_MAXUINT64));

  HlLeftover **before = (HlLeftover **) list_leftovers (3)->pdata;
  hl_leftovers_prune (before[0]->size_bytes + before[1]->size_bytes);
  list_leftovers (2);
  hl_leftovers_prune (1);
  g_assert_cmpstr (get_only_leftover ()->path, ==, before[0]->path);
}

static void
unmount (gpointer path)
{
  g_assert_no_errno (umount2 (path, MNT_DETACH));
}

static void
mount_small_disk (const char *path)
{
  g_assert_no_errno (unshare (CLONE_NEWNS));
  g_assert_no_errno (mount (NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
  g_assert_no_errno (g_mkdir_with_parents (path, 0700));
  g_assert_no_errno (mount ("none", path, "tmpfs", 0, "size=64k"));
  g_test_queue_destroy (unmount, (gpointer) path);
}

static void
test_full_disk (void)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (GByteArray) stream = large_stream ();
  g_autoptr (GError) error = NULL;

  mount_small_disk (g_get_user_state_dir ());
  mount_small_disk (hl_test_path ("disk"));
  hl_test_succeed ("sh", "-c", "echo earlier > disk/perf.data");

  g_autoptr (HlSession) session = open_piped (stream, G_MAXUINT64);
  g_autofree char *notice = hl_session_dup_spool_notice (session);

  g_assert_nonnull (strstr (notice, "No space left"));
  hl_session_save (session, hl_test_path ("disk/perf.data"), &(HlSaveOptions){ .keep_old = TRUE },
                   NULL, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  g_assert_true (hl_session_is_unsaved (session));

  g_autofree char *disk = hl_test_output ("sh", "-c", "ls -A disk; cat disk/perf.data");
  g_assert_cmpstr (disk, ==, "perf.data\nearlier\n");
  g_assert_cmpuint (load (save_as (session, "elsewhere", (HlSaveOptions){ 0 }))->samples.length, ==,
                    N_SAMPLES);
}

static void
test_record_on_full_disk (void)
{
  if (!hl_test_need_root ())
    return;

  mount_small_disk (g_get_user_state_dir ());
  g_assert_no_errno (g_mkdir (hl_test_path ("tmp"), 0700));
  g_assert_no_errno (symlink (g_get_user_state_dir (), hl_test_path ("disk")));

  g_autoptr (HlTestRun) run = hl_test_run (
      "sh", "-c",
      "head -c 100000 /dev/zero > disk/filler; unset G_TEST_TMPDIR; TMPDIR=tmp exec \"$@\"", "sh",
      HL_TEST_CLI, "record", "-o", "disk/perf.data", "--", WORKLOAD, "split", "5");

  g_assert_cmpint (run->status, ==, 1);
  g_assert_nonnull (strstr (run->err, "Cannot save “disk/perf.data”: No space left"));
  hl_test_succeed ("sh", "-c", "mv tmp/hotline-*.data rescued");
  g_assert_cmpuint (load (hl_test_path ("rescued"))->samples.length, >, 150);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/spool/killed", test_killed);
  g_test_add_func ("/spool/interrupted", test_interrupted);
  g_test_add_func ("/spool/saving-while-live", test_saving_while_live);
  g_test_add_func ("/spool/stays-until-saved-or-discarded", test_stays_until_saved_or_discarded);
  g_test_add_func ("/spool/cut-short", test_cut_short);
  g_test_add_func ("/spool/bound", test_bound);
  g_test_add_func ("/spool/oldest-leftovers-go", test_oldest_leftovers_go);
  g_test_add_func ("/spool/full-disk", test_full_disk);
  g_test_add_func ("/spool/record-on-full-disk", test_record_on_full_disk);
  return g_test_run ();
}
