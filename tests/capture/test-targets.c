/* What a capture follows: commands, processes, threads, users, groups and CPUs. */
#include "capture/kernel/system.h"
#include "capture/tally.h"

#include <errno.h>
#include <sys/ioctl.h>

#define CALLS "-e syscalls:sys_enter_getppid --call-graph none"
#define NOBODY 65534
#define AS_NOBODY "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"

static void
assert_each_thread_has (const TestTally *tally, guint n_threads, guint n_samples)
{
  g_autoptr (GHashTable) counts = test_tally_by_thread (tally);
  g_autoptr (GList) values = g_hash_table_get_values (counts);

  g_assert_cmpuint (hl_reader_get_info (tally->reader)->n_lost, ==, 0);
  g_assert_cmpuint (g_hash_table_size (counts), ==, n_threads);
  for (GList *link = values; link != NULL; link = link->next)
    g_assert_cmpuint (GPOINTER_TO_UINT (link->data), ==, n_samples);
}

static void
test_launch_follows_family (void)
{
  g_autoptr (TestTally) tally = test_record (test_spec (CALLS " -- WORKLOAD call-in-family 100"));
  int wait_status = -1;

  assert_each_thread_has (tally, 3, 100);
  g_assert_cmpstr (
      g_hash_table_lookup (tally->names, GINT_TO_POINTER (hl_capture_get_pid (tally->capture))), ==,
      "workload");
  g_assert_nonnull (strstr (tally->maps->str, "/ld-linux"));
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_TARGET_EXITED);
  g_assert_true (hl_capture_get_wait_status (tally->capture, &wait_status));
  g_assert_cmpint (wait_status, ==, 0);
}

static void
test_attach_to_process (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve-in-thread", "50");
  gint32 pid = hl_proc_find_process (peer->id);
  g_autoptr (TestTally) tally =
      test_tally_new (test_start (test_spec (CALLS " -p %d,%d", pid, pid)));
  gint32 tid = peer->id;

  test_peer_ask (peer, "");
  g_clear_pointer (&peer, test_peer_free);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (tally->samples->len, ==, 50);
  g_assert_cmpuint (test_tally_count (tally, 0, tid), ==, 50);
  g_assert_cmpstr (g_hash_table_lookup (tally->names, GINT_TO_POINTER (tid)), ==, "workload");
  g_assert_nonnull (strstr (tally->maps->str, test_get_workload ()));
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_TARGET_EXITED);
}

static void
test_attach_to_thread (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve-in-thread", "50");
  gint32 tid = peer->id;
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec ("-e cpu-clock -t %d", tid)));

  test_peer_ask (peer, "s");
  g_clear_pointer (&peer, test_peer_free);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (tally->samples->len, >, 25);
  g_assert_cmpuint (test_tally_count (tally, 0, tid), ==, tally->samples->len);
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_TARGET_EXITED);
}

#define CHURN_RUNS 8

static void
test_churn_samples_each_thread_once (void)
{
  for (guint i = 0; i < CHURN_RUNS; i++)
    {
      g_autoptr (TestPeer) peer = test_peer_new_workload ("churn", "5");
      g_autoptr (TestTally) tally =
          test_tally_new (test_start (test_spec (CALLS " -p %d", peer->id)));
      guint n_threads = test_peer_ask (peer, "");

      test_tally_read (tally, G_MAXUINT);
      g_assert_false (test_has_notice (tally->capture, "too fast"));
      assert_each_thread_has (tally, n_threads, 5);
    }
}

static void
test_churn_counts_exactly (void)
{
  for (guint i = 0; i < CHURN_RUNS; i++)
    {
      g_autoptr (TestPeer) peer = test_peer_new_workload ("churn", "5");
      g_autoptr (HlCounters) counters =
          hl_counters_start (test_spec (CALLS " -p %d", peer->id), NULL, NULL);
      guint n_threads = test_peer_ask (peer, "");
      g_autoptr (GArray) counts = test_finish_counting (counters);

      g_assert_cmpuint (g_array_index (counts, HlCount, 0).count, ==, 5 * n_threads);
    }
}

static void
test_system (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "70");
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec (CALLS " -a")));

  test_peer_ask (peer, "");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (test_tally_count (tally, 0, peer->id), ==, 70);
  g_assert_cmpstr (g_hash_table_lookup (tally->names, GINT_TO_POINTER (peer->id)), ==, "workload");
  g_assert_nonnull (strstr (tally->maps->str, test_get_workload ()));
  g_assert_nonnull (strstr (tally->maps->str, "[kernel.kallsyms]_text"));
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_STOPPED);
}

static void
assert_only_on_cpu (const TestTally *tally, gint32 cpu)
{
  g_assert_cmpuint (tally->samples->len, >, 0);
  for (guint i = 0; i < tally->samples->len; i++)
    g_assert_cmpint (g_array_index (tally->samples, TestSample, i).cpu, ==, cpu);
}

static void
test_chosen_cpu (void)
{
  g_autoptr (TestTally) tally = test_record (test_spec ("-e cpu-clock -C 0 -- WORKLOAD spin 50"));

  assert_only_on_cpu (tally, 0);
  test_refuse (test_spec ("-C 8000"), HL_CAPTURE_ERROR_NO_TARGET, "8000: There is no such CPU");
}

/* The kernel's answer for an offline CPU is played by a filter: a test may not unplug one. */
static void
test_offline_cpu (void)
{
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  test_break_perf_events (ENODEV, 1);

  g_autoptr (TestTally) all = test_record (test_spec ("-e cpu-clock -a -- WORKLOAD spin 50"));
  g_assert_cmpuint (all->samples->len, >, 0);
  for (guint i = 0; i < all->samples->len; i++)
    g_assert_cmpint (g_array_index (all->samples, TestSample, i).cpu, !=, 1);

  if (sysconf (_SC_NPROCESSORS_CONF) > 1)
    {
      g_autoptr (TestTally) two =
          test_record (test_spec ("-e cpu-clock -C 0-1 -- WORKLOAD spin 50"));

      assert_only_on_cpu (two, 0);
      g_assert_true (test_has_notice (two->capture, "offline"));
      test_refuse (test_spec ("-C 1"), HL_CAPTURE_ERROR_NO_TARGET, "online");
    }
}

/* What going offline does to a CPU's events: they stop, and nothing starts them again. */
static void
stop_all_events (void)
{
  g_autoptr (GArray) fds = hl_ids_list ("/proc/self/fd");

  for (guint i = 0; i < fds->len; i++)
    ioctl (g_array_index (fds, gint32, i), PERF_EVENT_IOC_DISABLE, 0);
}

static void
test_cpus_come_back (void)
{
  g_autoptr (TestPeer) peer =
      test_peer_new (HL_TEST_ARGV ("taskset", "-c", "0", test_get_workload (), "serve", "10"));
  const HlCaptureSpec *spec = test_spec (CALLS " --filter 'common_pid == %d' -C 0", peer->id);
  g_autoptr (TestTally) tally = test_tally_new (test_start (spec));
  g_autoptr (HlCounters) counters = hl_counters_start (spec, NULL, NULL);

  test_peer_ask (peer, "");
  stop_all_events ();
  for (guint n_notices = 0; n_notices == 0 || !test_has_notice (tally->capture, "came back");)
    {
      g_auto (GStrv) notices = hl_counters_dup_notices (counters);

      n_notices = g_strv_length (notices);
      g_usleep (10000);
    }
  test_peer_ask (peer, "");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_autoptr (GArray) counts = hl_counters_read (counters, NULL, NULL);
  g_assert_cmpuint (g_array_index (counts, HlCount, 0).count, ==, 20);
  g_assert_cmpuint (tally->samples->len, ==, 20);
}

static void
test_user_under_churn (void)
{
  g_autoptr (TestPeer) others = test_peer_new_workload ("storm", "30");
  g_autoptr (TestPeer) own = test_peer_new (
      HL_TEST_ARGV (AS_NOBODY, "sh", "-c", "echo $$; while read l; do /bin/true; echo 0; done"));
  g_autoptr (TestTally) tally = test_tally_new (
      test_start (test_spec ("-e page-faults -c 1 --call-graph none -u %d", NOBODY)));
  g_autoptr (TestPeer) later =
      test_peer_new (HL_TEST_ARGV (AS_NOBODY, "sh", "-c", "echo $$; read line"));

  for (guint i = 0; i < 50; i++)
    test_peer_ask (own, "");
  test_peer_ask (others, "s");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_autoptr (GHashTable) counts = test_tally_by_thread (tally);
  g_assert_cmpuint (g_hash_table_size (counts), >=, 50 + 1);
  g_assert_cmpuint (test_tally_count (tally, 0, later->id), >, 0);
  g_assert_cmpuint (test_tally_count (tally, 0, getpid ()), ==, 0);
  g_assert_cmpuint (test_tally_count (tally, 0, others->id), ==, 0);
}

static void
test_control_group (void)
{
  g_autoptr (TestTally) tally = test_record (test_spec (CALLS " -G / -- WORKLOAD call 40"));

  g_assert_cmpuint (test_tally_count (tally, 0, hl_capture_get_pid (tally->capture)), ==, 40);
  test_refuse (test_spec ("-G no/such/group"), HL_CAPTURE_ERROR_NO_TARGET, "no/such/group");
}

static void
test_missing_targets (void)
{
  test_refuse (test_spec ("-p %d", G_MAXINT32), HL_CAPTURE_ERROR_NO_TARGET, "2147483647");
  test_refuse (test_spec ("-t %d", G_MAXINT32), HL_CAPTURE_ERROR_NO_TARGET, "2147483647");
  test_refuse (test_spec ("-- no-such-program"), HL_CAPTURE_ERROR_NO_TARGET, "no-such-program");
  test_refuse (test_spec ("-- ./no-such-program"), HL_CAPTURE_ERROR_NO_TARGET, "no-such-program");
  test_refuse (test_spec ("-- /etc/passwd"), HL_CAPTURE_ERROR_FAILED, "Permission denied");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  test_add_as_root ("/targets/launch-follows-family", test_launch_follows_family);
  test_add_as_root ("/targets/process", test_attach_to_process);
  test_add_as_root ("/targets/thread", test_attach_to_thread);
  test_add_as_root ("/targets/churn/samples-each-thread-once", test_churn_samples_each_thread_once);
  test_add_as_root ("/targets/churn/counts-exactly", test_churn_counts_exactly);
  test_add_as_root ("/targets/system", test_system);
  test_add_as_root ("/targets/chosen-cpu", test_chosen_cpu);
  test_add_as_root ("/targets/offline-cpu", test_offline_cpu);
  test_add_as_root ("/targets/cpus-come-back", test_cpus_come_back);
  test_add_as_root ("/targets/user-under-churn", test_user_under_churn);
  test_add_as_root ("/targets/control-group", test_control_group);
  test_add_as_root ("/targets/missing", test_missing_targets);
  return g_test_run ();
}
