/* Who gets what from the helper, and what they are told otherwise. */
#include "events/mistake.h"
#include "helper/rig.h"

#include <sys/resource.h>

#define CALLS "-e syscalls:sys_enter_getppid"
#define OWN "org.hotline.profile-own"
#define SYSTEM "org.hotline.profile-system"

static guint
count_kernel_addresses (const TestTally *tally)
{
  guint count = 0;

  for (guint i = 0; i < tally->samples->len; i++)
    count += g_array_index (tally->samples, TestSample, i).has_kernel_address;
  return count;
}

/* Three busy threads, at the default rate and stack size. */
static void
assert_loses_nothing (void)
{
  g_autoptr (TestTally) tally = test_record (test_spec ("-- WORKLOAD spin-in-family 300"));

  g_assert_cmpuint (tally->samples->len, >, 700);
  g_assert_cmpuint (hl_reader_get_info (tally->reader)->n_lost, ==, 0);
}

static void
test_own_records_user_space (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestTally) tally = test_record (test_spec ("-- WORKLOAD spin-in-family 50"));
  g_autoptr (GHashTable) threads = test_tally_by_thread (tally);

  g_assert_cmpuint (g_hash_table_size (threads), ==, 3);
  g_assert_cmpuint (g_array_index (tally->samples, TestSample, 50).stack_size, >, 0);
  g_assert_true (hl_capture_lacks_kernel (tally->capture));
  g_assert_true (test_has_notice (tally->capture, "kernel is left out"));
}

static void
test_own_sees_no_kernel_address (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestTally) busy =
      test_record (test_spec ("-e cpu-clock,page-faults,context-switches -F 10000 --off-cpu -- "
                              "WORKLOAD call-in-family 300000"));
  g_autoptr (TestTally) waiting = test_record (test_spec ("--off-cpu -- WORKLOAD nap 20"));

  g_assert_cmpuint (test_tally_count (busy, 0, TEST_ANY), >, 20);
  g_assert_cmpuint (test_tally_count (waiting, 1, TEST_ANY), >=, 10);
  g_assert_cmpuint (count_kernel_addresses (busy) + count_kernel_addresses (waiting), ==, 0);
  g_assert_cmpuint (busy->n_kernel_records + waiting->n_kernel_records, ==, 0);
  g_assert_null (hl_capture_dup_kallsyms (busy->capture));
}

static void
test_own_attaches_and_counts (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestPeer) peer = test_peer_new_workload ("churn", "1");
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec ("-p %d", peer->id)));
  test_peer_ask (peer, "");
  test_tally_read (tally, G_MAXUINT);
  g_assert_nonnull (strstr (tally->maps->str, test_get_workload ()));
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_TARGET_EXITED);

  g_autoptr (GArray) counts = test_count (test_spec ("-e context-switches -- WORKLOAD nap 30"));
  g_assert_cmpuint (g_array_index (counts, HlCount, 0).count, >=, 15);
}

static void
test_system_records_everything (void)
{
  g_autoptr (TestPeer) roots = test_peer_new_workload ("serve", "60");

  rig_become_without_perf ("hl-system");

  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec (CALLS " -g -a")));
  test_peer_ask (roots, "");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (test_tally_count (tally, 0, roots->id), ==, 60);
  g_assert_nonnull (strstr (tally->maps->str, test_get_workload ()));
  g_assert_false (hl_capture_lacks_kernel (tally->capture));

  /* Even after the helper has let go. */
  rig_wait_for (0, RIG_COUNT_HELPER_EVENTS);
  g_autoptr (GBytes) kallsyms = hl_capture_dup_kallsyms (tally->capture);
  const char *text = g_bytes_get_data (kallsyms, NULL);
  const char *name = memmem (text, g_bytes_get_size (kallsyms), " T schedule\n", 12);
  g_assert_cmpuint (g_ascii_strtoull (name - 16, NULL, 16), !=, 0);
}

static void
test_system_filters_and_counts (void)
{
  rig_become_without_perf ("hl-system");

  g_autoptr (GArray) counts = test_count (test_spec (CALLS " -- WORKLOAD call-in-family 500"));
  g_assert_cmpuint (g_array_index (counts, HlCount, 0).count, ==, 1500);

  g_autoptr (TestTally) mine =
      test_record (test_spec ("-e cpu-clock -u hl-system -- WORKLOAD spin 50"));
  g_autoptr (TestTally) theirs =
      test_record (test_spec ("-e cpu-clock -u hl-denied -- WORKLOAD spin 50"));
  g_autoptr (TestTally) group = test_record (test_spec (CALLS " -G / -- WORKLOAD call 9"));
  g_assert_cmpuint (test_tally_count (mine, 0, hl_capture_get_pid (mine->capture)), >, 20);
  g_assert_cmpuint (theirs->samples->len, ==, 0);
  g_assert_cmpuint (test_tally_count (group, 0, hl_capture_get_pid (group->capture)), ==, 9);
}

static void
test_system_implies_own (void)
{
  rig_become_without_perf ("hl-system");

  g_autoptr (TestTally) tally = test_record (test_spec ("-e cpu-clock:u -- WORKLOAD spin 30"));
  g_assert_cmpuint (tally->samples->len, >, 10);
  g_assert_false (hl_capture_lacks_kernel (tally->capture));
}

static void
assert_suggests (const char *flags, const char *suggestion)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hl_capture_start (test_spec ("%s -- true", flags), NULL, &error));
  g_assert_nonnull (hl_mistake_from_error (error));
  g_assert_cmpstr (hl_mistake_from_error (error)->suggestion, ==, suggestion);
}

static void
test_tracepoint_mistakes (void)
{
  rig_become_without_perf ("hl-system");
  assert_suggests ("-e sched:sched_swich", "sched:sched_switch");
  assert_suggests ("-e sched:sched_switch --filter 'prev_pd == 1'", "prev_pid");
}

static void
test_refusals_say_what_to_do (void)
{
  g_autoptr (TestPeer) roots = test_peer_new_workload ("serve", "1");

  rig_become_without_perf ("hl-denied");
  test_refuse (test_spec ("-- true"), HL_CAPTURE_ERROR_DENIED, "grant you “" OWN "”");
  test_refuse (test_spec ("-a"), HL_CAPTURE_ERROR_DENIED, "grant you “" SYSTEM "”");
  test_refuse (test_spec ("-u hl-denied"), HL_CAPTURE_ERROR_DENIED, SYSTEM);
  test_refuse (test_spec ("-p %d", roots->id), HL_CAPTURE_ERROR_DENIED, SYSTEM);
  test_refuse (test_spec (CALLS " -- true"), HL_CAPTURE_ERROR_DENIED, SYSTEM);
}

static void
test_not_installed (void)
{
  const char *reload =
      "gdbus call -y -d org.freedesktop.DBus -o / -m org.freedesktop.DBus.ReloadConfig";

  rig_become_without_perf ("hl-system");
  rig_wait_for (0, "echo " RIG_HELPER_PID);
  rig_ask_root ("mv /run/hl/services/* /run/hl; %s", reload);
  g_autoptr (GError) error = NULL;
  g_autoptr (HlCapture) capture = hl_capture_start (test_spec ("-- true"), NULL, &error);
  rig_ask_root ("mv /run/hl/*.service /run/hl/services; %s", reload);

  g_assert_null (capture);
  g_assert_error (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_NO_HELPER);
  g_assert_nonnull (strstr (error->message, "Install"));

  g_setenv ("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/run/hl/no-bus", TRUE);
  test_refuse (test_spec ("-- true"), HL_CAPTURE_ERROR_NO_HELPER, "Install");
}

static void
test_password_is_asked_once (void)
{
  rig_become_without_perf ("hl-asked");
  rig_start_agent (RIG_AGENT_ACCEPTS);

  g_autoptr (TestTally) first = test_record (test_spec ("-- WORKLOAD spin 20"));
  g_autoptr (TestTally) second = test_record (test_spec ("-- WORKLOAD spin 20"));
  g_assert_cmpuint (MIN (first->samples->len, second->samples->len), >, 0);
  rig_wait_for_agent_log (OWN "\n");
}

static void
test_unlock (void)
{
  rig_become_without_perf ("hl-asked");
  rig_start_agent (RIG_AGENT_ACCEPTS);

  g_autoptr (HlCapture) locked = test_start (test_spec ("-- WORKLOAD call 2000000000"));
  g_autoptr (HlCaptureSpec) spec = hl_capture_dup_unlocked_spec (locked);
  g_autoptr (TestTally) tally = test_tally_new (test_start (spec));
  test_tally_read (tally, 100);
  kill (hl_capture_get_pid (locked), SIGKILL);

  g_assert_true (hl_capture_lacks_kernel (locked));
  g_assert_false (hl_capture_lacks_kernel (tally->capture));
  g_assert_cmpuint (test_tally_count (tally, 0, hl_capture_get_pid (locked)), ==, 100);
  g_assert_cmpuint (count_kernel_addresses (tally), >, 0);
  rig_wait_for_agent_log (OWN "\n" SYSTEM "\n");
}

static void
test_dismissed_dialog (void)
{
  g_autoptr (GError) error = NULL;

  rig_become_without_perf ("hl-asked");
  rig_start_agent (RIG_AGENT_DISMISSES);
  g_assert_null (hl_capture_start (test_spec ("-- true"), NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  rig_wait_for_agent_log (OWN "\n");
}

static gpointer
cancel_when_asked (gpointer cancellable)
{
  rig_wait_for_agent_log (SYSTEM "\n");
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_cancelling_closes_dialog (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  rig_become_without_perf ("hl-asked");
  rig_start_agent (RIG_AGENT_WAITS);

  GThread *canceller = g_thread_new (NULL, cancel_when_asked, cancellable);
  g_assert_null (hl_capture_start (test_spec ("-a"), cancellable, &error));
  g_thread_join (canceller);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  rig_wait_for_agent_log (SYSTEM "\ncancel\n");
}

static gboolean
kernel_allows_user_space_only (void)
{
  g_autofree char *level = NULL;

  g_file_get_contents ("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL);
  return g_strcmp0 (level, "2\n") == 0;
}

static void
skip_for_other_level (void)
{
  g_test_skip ("needs kernel.perf_event_paranoid = 2");
}

static void
test_no_password_for_what_the_kernel_allows (void)
{
  rig_become ("hl-asked");
  rig_start_agent (RIG_AGENT_DISMISSES);

  g_autoptr (TestTally) tally = test_record (test_spec ("-- WORKLOAD spin 50"));
  g_assert_cmpuint (tally->samples->len, >, 25);
  g_assert_true (hl_capture_lacks_kernel (tally->capture));

  assert_loses_nothing ();

  /* Context switches happen in the kernel: unknown is not zero. */
  g_autoptr (GArray) counts = test_count (test_spec ("-- WORKLOAD nap 3"));
  g_assert_true (g_array_index (counts, HlCount, 0).supported);
  g_assert_false (g_array_index (counts, HlCount, 1).supported);
  rig_wait_for_agent_log ("");

  g_setenv ("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/run/hl/no-bus", TRUE);
  g_autoptr (TestTally) waits = test_record (test_spec ("--off-cpu -- WORKLOAD nap 20"));
  g_assert_cmpuint (waits->n_switches, >=, 20);
  g_assert_true (test_has_notice (waits->capture, "without its stacks"));
}

static void
test_no_lockable_memory (void)
{
  g_assert_no_errno (setrlimit (RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 }));
  rig_become_without_perf ("hl-own");

  g_autoptr (TestTally) tally = test_record (test_spec ("-- WORKLOAD spin 100"));
  g_assert_cmpuint (tally->samples->len, >, 50);
}

static void
test_loses_nothing (void)
{
  assert_loses_nothing ();
  rig_become_without_perf ("hl-own");
  assert_loses_nothing ();
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  rig_add ("/own/records-user-space", test_own_records_user_space);
  rig_add ("/own/sees-no-kernel-address", test_own_sees_no_kernel_address);
  rig_add ("/own/attaches-and-counts", test_own_attaches_and_counts);
  rig_add ("/own/no-lockable-memory", test_no_lockable_memory);
  rig_add ("/own/loses-nothing", test_loses_nothing);
  rig_add ("/system/records-everything", test_system_records_everything);
  rig_add ("/system/filters-and-counts", test_system_filters_and_counts);
  rig_add ("/system/implies-own", test_system_implies_own);
  rig_add ("/system/tracepoint-mistakes", test_tracepoint_mistakes);
  rig_add ("/refusal/says-what-to-do", test_refusals_say_what_to_do);
  rig_add ("/refusal/not-installed", test_not_installed);
  rig_add ("/password/asked-once", test_password_is_asked_once);
  rig_add ("/password/unlock", test_unlock);
  rig_add ("/password/dismissed", test_dismissed_dialog);
  rig_add ("/password/cancelling-closes-dialog", test_cancelling_closes_dialog);
  if (kernel_allows_user_space_only ())
    rig_add ("/password/needless", test_no_password_for_what_the_kernel_allows);
  else
    g_test_add_func ("/password/needless", skip_for_other_level);
  return g_test_run ();
}
