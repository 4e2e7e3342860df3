/* Starting programs as a desktop needs it, and the ways in which a capture pauses and ends. */
#include "capture/kernel/system.h"
#include "capture/processes.h"
#include "capture/tally.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#define CALLS "-e syscalls:sys_enter_getppid --call-graph none"

static char *
record_output (HlCaptureSpec *spec, int *wait_status)
{
  const char *path = hl_test_path ("output");
  char *output = NULL;

  spec->output_fd = g_open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

  g_autoptr (TestTally) tally = test_record (spec);
  g_assert_true (hl_capture_get_wait_status (tally->capture, wait_status));
  close (spec->output_fd);
  g_file_get_contents (path, &output, NULL, NULL);
  return output;
}

static void
test_surroundings (void)
{
  HlCaptureSpec *spec =
      test_spec ("-- sh -c 'echo \"$1|$GREETING|${PWD##*/}\"; echo oops >&2; exit 7' sh 'a b;'");
  int wait_status;

  spec->environment = g_strsplit ("GREETING=x=ü", " ", -1);
  spec->working_folder = g_strdup (hl_test_path ("my földer"));
  test_refuse (spec, HL_CAPTURE_ERROR_NO_TARGET, "my földer");
  g_mkdir (spec->working_folder, 0700);

  g_autofree char *output = record_output (spec, &wait_status);
  g_assert_cmpstr (output, ==, "a b;|x=ü|my földer\noops\n");
  g_assert_cmpint (WEXITSTATUS (wait_status), ==, 7);

  *strchr (spec->environment[0], '=') = '\0';
  test_refuse (spec, HL_CAPTURE_ERROR_INVALID, "NAME=VALUE");
}

static void
test_program_inherits_nothing_of_ours (void)
{
  int wait_status;

  signal (SIGPIPE, SIG_IGN);
  g_autofree char *output = record_output (
      test_spec (
          "-- sh -c 'ls -l /proc/$$/fd 2>&1 | grep -c \"perf_event\\|eventfd\"; kill -PIPE $$' "),
      &wait_status);

  g_assert_cmpstr (output, ==, "0\n");
  g_assert_cmpint (WTERMSIG (wait_status), ==, SIGPIPE);
}

static void
end_launched (HlCapture *capture)
{
  g_assert_no_errno (kill (hl_capture_get_pid (capture), SIGKILL));
}

static void
test_stop_leaves_program_running (void)
{
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec ("-- WORKLOAD spin 60000")));
  int wait_status;

  test_tally_read (tally, 10);
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_STOPPED);
  g_assert_false (hl_capture_get_wait_status (tally->capture, &wait_status));

  GPid pid = hl_capture_get_pid (tally->capture);
  HlTaskStat stat;
  g_clear_pointer (&tally, test_tally_free);
  g_assert_true (hl_proc_read_stat (pid, 0, &stat));
  g_assert_cmpint (stat.state, !=, 'Z');

  /* Nor is it left a zombie. */
  kill (pid, SIGKILL);
  while (hl_proc_read_stat (pid, 0, &stat))
    g_usleep (1000);
}

static void
test_duration (void)
{
  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (TestTally) tally = test_record (test_spec ("--duration 0.2 -- sleep 600"));

  end_launched (tally->capture);
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_TIME_UP);
  g_assert_cmpint (g_get_monotonic_time () - start_us, >=, 200000);
}

static void
test_pause (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "10");
  HlCaptureSpec *spec = test_spec (CALLS " --off-cpu -p %d", peer->id);

  spec->start_paused = TRUE;

  g_autoptr (TestTally) tally = test_tally_new (test_start (spec));
  for (guint i = 0; i < 5; i++)
    {
      test_peer_ask (peer, "");
      test_tally_set_paused (tally, i % 2 != 0);
      g_assert_cmpint (hl_capture_is_paused (tally->capture), ==, i % 2 != 0);
    }
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);
  g_assert_cmpuint (test_tally_count (tally, 0, peer->id), ==, 20);
}

static void
test_paused_launch_follows_maps (void)
{
  HlCaptureSpec *spec = test_spec (CALLS " -- WORKLOAD call 10");

  spec->start_paused = TRUE;

  g_autoptr (TestTally) tally = test_record (spec);
  g_assert_cmpuint (tally->samples->len, ==, 0);
  g_assert_nonnull (strstr (tally->maps->str, test_get_workload ()));
}

static void
test_idle_capture_keeps_talking (void)
{
  g_autoptr (HlCapture) capture = test_start (test_spec ("-- sleep 600"));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 5; i++)
    g_bytes_unref (hl_capture_read (capture, cancellable, NULL));
  g_cancellable_cancel (cancellable);
  g_assert_null (hl_capture_read (capture, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  end_launched (capture);
}

static guint
count_descriptors (void)
{
  g_autoptr (GArray) fds = hl_ids_list ("/proc/self/fd");

  return fds->len;
}

static void
test_no_descriptor_is_left (void)
{
  guint n_before = 0;

  /* The first pass also opens what GLib keeps. */
  for (guint i = 0; i < 3; i++)
    {
      n_before = count_descriptors ();
      test_tally_free (test_record (test_spec ("--off-cpu -- false")));
      hl_capture_free (test_start (test_spec ("-G /")));
      hl_counters_free (hl_counters_start (test_spec ("-t %d", getpid ()), NULL, NULL));
      test_refuse (test_spec ("-- /etc/passwd"), HL_CAPTURE_ERROR_FAILED, "passwd");
    }
  g_assert_cmpuint (count_descriptors (), ==, n_before);
}

static void
write_file (const char *folder, const char *name, const char *contents)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (g_file_set_contents (path, contents, -1, NULL));
}

static HlCaptureSpec *
install_application (const char *id, const char *command_line)
{
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "applications", NULL);
  g_autofree char *entry = g_strdup_printf (
      "[Desktop Entry]\nType=Application\nName=Sample\nPath=/usr\nExec=%s\n", command_line);
  HlCaptureSpec *spec = test_spec ("-e cpu-clock -- unused");

  write_file (folder, id, entry);
  g_clear_pointer (&spec->command, g_strfreev);
  spec->application_id = g_strdup (id);
  return spec;
}

static void
test_application (void)
{
  HlCaptureSpec *spec =
      install_application ("sample.desktop", "sh -c 'echo $PWD \"$@\"' sh %c 5%% %U end");
  g_autofree char *title = hl_capture_spec_dup_title (spec);
  int wait_status;
  g_autofree char *output = record_output (spec, &wait_status);

  g_assert_cmpstr (title, ==, "Sample");
  g_assert_cmpstr (output, ==, "/usr Sample 5% end\n");

  spec->application_id[0] = 'x';
  test_refuse (spec, HL_CAPTURE_ERROR_NO_TARGET, "xample.desktop");
}

static void
test_application_that_forks (void)
{
  g_autofree char *line = g_strdup_printf ("sh -c '\"%s\" spin 150 &'", test_get_workload ());
  g_autoptr (TestTally) tally = test_record (install_application ("forker.desktop", line));

  g_assert_cmpuint (test_tally_count (tally, 0, hl_capture_get_pid (tally->capture)), >, 100);
}

static void
assert_follows_instance (const HlCaptureSpec *spec)
{
  g_autoptr (TestTally) tally = test_tally_new (test_start (spec));

  while (!test_has_notice (tally->capture, "handed over")
         || test_tally_count (tally, 0, hl_capture_get_pid (tally->capture)) < 20)
    {
      g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_RUNNING);
      test_tally_read (tally, tally->samples->len + 1);
    }

  GPid pid = hl_capture_get_pid (tally->capture);
  g_assert_cmpstr (g_hash_table_lookup (tally->names, GINT_TO_POINTER (pid)), ==,
                   "single-instance");
  end_launched (tally->capture);
  test_tally_read (tally, G_MAXUINT);
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_TARGET_EXITED);
}

/* It starts the services in the test's own data folder. */
static GSubprocess *
start_session_bus (void)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE);

  g_subprocess_launcher_setenv (launcher, "XDG_DATA_HOME", g_get_user_data_dir (), TRUE);

  GSubprocess *bus = g_subprocess_launcher_spawn (launcher, NULL, "dbus-daemon", "--session",
                                                  "--print-address", NULL);
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (bus));
  g_autofree char *address = g_data_input_stream_read_line (output, NULL, NULL, NULL);

  g_filter_input_stream_set_close_base_stream (G_FILTER_INPUT_STREAM (output), FALSE);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
  return bus;
}

static void
test_hand_over (void)
{
  const char *program = hl_test_built ("tests/capture/single-instance");
  g_autofree char *quoted = g_shell_quote (program);
  g_autofree char *service = g_strdup_printf (
      "[D-BUS Service]\nName=org.hotline.Single\nExec=%s --gapplication-service\n", quoted);
  g_autofree char *services = g_build_filename (g_get_user_data_dir (), "dbus-1/services", NULL);

  write_file (services, "org.hotline.Single.service", service);

  g_autoptr (GSubprocess) bus = start_session_bus ();
  const HlCaptureSpec *specs[] = {
    install_application ("org.hotline.Single.desktop", quoted),
    test_spec ("-e cpu-clock -- %s", quoted),
    install_application ("not-its-bus-name.desktop", quoted),
  };
  for (guint i = 0; i < G_N_ELEMENTS (specs); i++)
    {
      g_autoptr (TestPeer) first = test_peer_new (HL_TEST_ARGV (program, "--gapplication-service"));

      assert_follows_instance (specs[i]);
    }

  assert_follows_instance (
      install_application ("org.hotline.Single.desktop", "gapplication launch org.hotline.Single"));
  g_subprocess_force_exit (bus);
  g_subprocess_wait (bus, NULL, NULL);
}

static void
test_processes (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve-in-thread", "30");
  GPid pid = hl_proc_find_process (peer->id);

  test_peer_ask (peer, "s");

  g_autoptr (GPtrArray) processes = hl_processes_list ();
  const HlProcess *found = NULL;
  for (guint i = 0; i < processes->len; i++)
    {
      const HlProcess *process = processes->pdata[i];

      g_assert_cmpint (process->pid, !=, getpid ());
      found = process->pid == pid ? process : found;
    }

  g_assert_nonnull (found);
  g_assert_cmpstr (found->name, ==, "workload");
  g_assert_true (g_str_has_suffix (found->command_line, "workload serve-in-thread 30"));
  g_assert_cmpuint (found->uid, ==, getuid ());
  g_assert_cmpuint (found->n_threads, ==, 2);
  g_assert_cmpuint (found->cpu_time_ns, >=, 10000000);
  g_assert_cmpuint (found->resident_bytes, >, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
  test_add_as_root ("/launch/surroundings", test_surroundings);
  test_add_as_root ("/launch/inherits-nothing-of-ours", test_program_inherits_nothing_of_ours);
  test_add_as_root ("/launch/application", test_application);
  test_add_as_root ("/launch/application-that-forks", test_application_that_forks);
  test_add_as_root ("/launch/hand-over", test_hand_over);
  test_add_as_root ("/course/stop-leaves-program-running", test_stop_leaves_program_running);
  test_add_as_root ("/course/duration", test_duration);
  test_add_as_root ("/course/pause", test_pause);
  test_add_as_root ("/course/paused-launch-follows-maps", test_paused_launch_follows_maps);
  test_add_as_root ("/course/idle-capture-keeps-talking", test_idle_capture_keeps_talking);
  test_add_as_root ("/course/no-descriptor-is-left", test_no_descriptor_is_left);
  g_test_add_func ("/processes/list", test_processes);
  return g_test_run ();
}
