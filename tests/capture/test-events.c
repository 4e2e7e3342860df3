/* What is sampled and counted, how often, and what happens to it on the way to the reader. */
#include "capture/stream.h"
#include "capture/tally.h"

#define CALLS "-e syscalls:sys_enter_getppid"

static gboolean
has_hardware_counters (void)
{
  g_autoptr (GArray) counts = test_count (test_spec ("-e cycles -- true"));

  return g_array_index (counts, HlCount, 0).supported;
}

static void
test_default_event (void)
{
  g_autoptr (TestTally) tally = test_record (test_spec ("-- WORKLOAD spin 200"));
  const HlEventInfo *event = test_tally_get_event (tally, 0);
  gboolean hardware = has_hardware_counters ();

  g_assert_cmpstr (event->name, ==, hardware ? "cycles" : "cpu-clock");
  g_assert_cmpint (test_has_notice (tally->capture, "cpu-clock"), ==, !hardware);
  g_assert_cmpuint (hl_capture_get_frequency_hz (tally->capture), ==, HL_DEFAULT_FREQUENCY_HZ);
  g_assert_cmpuint (tally->samples->len, >, 150);
  g_assert_false (hl_capture_lacks_kernel (tally->capture));
  g_assert_nonnull (hl_reader_get_info (tally->reader)->kernel_release);

  g_autoptr (GBytes) kallsyms = hl_capture_dup_kallsyms (tally->capture);
  g_assert_nonnull (memmem (g_bytes_get_data (kallsyms, NULL), g_bytes_get_size (kallsyms),
                            " schedule\n", strlen (" schedule\n")));

  if (!hardware)
    test_refuse (test_spec ("-e cycles -- true"), HL_CAPTURE_ERROR_UNSUPPORTED,
                 "cycles: This computer");
}

static void
test_modifiers_make_two_events (void)
{
  g_autoptr (TestTally) tally =
      test_record (test_spec ("-e cpu-clock:u,cpu-clock:k -F 5000 -g -- WORKLOAD call 500000"));

  g_assert_cmpstr (test_tally_get_event (tally, 0)->name, ==, "cpu-clock:u");
  g_assert_cmpstr (test_tally_get_event (tally, 1)->name, ==, "cpu-clock:k");
  g_assert_cmpuint (test_tally_count (tally, 0, TEST_ANY), >, 0);
  g_assert_cmpuint (test_tally_count (tally, 1, TEST_ANY), >, 0);
  for (guint i = 0; i < tally->samples->len; i++)
    {
      const TestSample *sample = &g_array_index (tally->samples, TestSample, i);

      g_assert_cmpint (sample->in_kernel, ==, sample->event == 1);
    }
}

static void
test_period (void)
{
  g_autoptr (TestTally) tally =
      test_record (test_spec (CALLS " -c 10 -g -- taskset -c 0 WORKLOAD call 1000"));

  g_assert_cmpuint (tally->samples->len, ==, 100);
  g_assert_cmpuint (test_tally_sum (tally, 0), ==, 1000);
  g_assert_cmpuint (hl_capture_get_frequency_hz (tally->capture), ==, 0);
}

static void
test_rate_is_lowered (void)
{
  g_autoptr (HlCapture) capture = test_start (test_spec ("-e dummy -F 2000000000 -g -- true"));

  g_assert_cmpuint (hl_capture_get_frequency_hz (capture), <, 2000000000);
  g_assert_true (test_has_notice (capture, "rate is lowered"));
}

static void
test_stack_modes (void)
{
  g_autoptr (TestTally) dwarf = test_record (test_spec (CALLS " -- env -i WORKLOAD call 100"));
  g_autoptr (TestTally) small =
      test_record (test_spec (CALLS " --call-graph dwarf,60 -- WORKLOAD call 1"));
  g_autoptr (TestTally) fp = test_record (test_spec (CALLS " --call-graph fp -- WORKLOAD call 1"));
  g_autoptr (TestTally) none =
      test_record (test_spec (CALLS " --call-graph none -- WORKLOAD call 1"));
  const TestSample *sample = &g_array_index (dwarf->samples, TestSample, 99);

  g_assert_cmpuint (sample->stack_size, >, 0);
  g_assert_cmpuint (sample->callchain_length, >, 0);
  /* The room that the stack did not fill is gone. */
  g_assert_cmpuint (sample->stack_size, <, HL_DEFAULT_STACK_BYTES / 2);
  g_assert_cmpuint (dwarf->n_bytes, <, 100 * (sample->stack_size + 1024) + 65536);

  g_assert_cmpuint (g_array_index (small->samples, TestSample, 0).stack_size, ==, 64);
  g_assert_cmpuint (g_array_index (fp->samples, TestSample, 0).stack_size, ==, 0);
  g_assert_cmpuint (g_array_index (fp->samples, TestSample, 0).callchain_length, >, 0);
  g_assert_cmpuint (g_array_index (none->samples, TestSample, 0).callchain_length, ==, 0);
}

static void
test_filters (void)
{
  g_autoptr (TestPeer) first = test_peer_new_workload ("serve", "40");
  g_autoptr (TestPeer) second = test_peer_new_workload ("serve", "40");
  g_autoptr (TestTally) tally = test_tally_new (test_start (
      test_spec ("-e cpu-clock --filter 'pid == %d' " CALLS " --filter 'common_pid == %d' "
                 "-e task-clock --filter 'uid == 12345' -p %d,%d",
                 first->id, second->id, first->id, second->id)));

  test_peer_ask (first, "s");
  test_peer_ask (second, "s");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (test_tally_count (tally, 0, first->id), >, 20);
  g_assert_cmpuint (test_tally_count (tally, 0, second->id), ==, 0);
  g_assert_cmpuint (test_tally_count (tally, 1, first->id), ==, 0);
  g_assert_cmpuint (test_tally_count (tally, 1, second->id), ==, 40);
  g_assert_cmpuint (test_tally_count (tally, 2, TEST_ANY), ==, 0);
}

static void
test_mistake_starts_nothing (void)
{
  const char *witness = hl_test_path ("started");
  g_autoptr (GError) error = NULL;

  g_assert_null (hl_capture_start (test_spec ("-e cpu-clok -- touch '%s'", witness), NULL, &error));
  g_assert_cmpstr (hl_mistake_from_error (error)->suggestion, ==, "cpu-clock");
  g_assert_false (g_file_test (witness, G_FILE_TEST_EXISTS));
}

static void
test_group_read (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "1000");
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec (
      "-e '{syscalls:sys_exit_getppid,syscalls:sys_enter_getppid}:S' -g -t %d", peer->id)));

  test_peer_ask (peer, "");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (test_tally_sum (tally, 0), ==, 1000);
  g_assert_cmpuint (test_tally_sum (tally, 1), ==, 1000);
  test_refuse (test_spec ("-e '{cpu-clock,page-faults}:S' --filter 'pid == 1' -- true"),
               HL_CAPTURE_ERROR_INVALID, "cannot be filtered");
}

static void
test_off_cpu (void)
{
  g_autoptr (TestTally) tally = test_record (test_spec ("--off-cpu -- WORKLOAD nap 20"));

  g_assert_cmpstr (test_tally_get_event (tally, 1)->name, ==, "off-cpu");
  g_assert_cmpuint (test_tally_count (tally, 1, TEST_ANY), >=, 10);
  g_assert_cmpuint (tally->n_switches, >=, 2 * test_tally_count (tally, 1, TEST_ANY));
}

/* Far more than the rings and the queue hold, with nobody reading until the end. */
static void
test_every_loss_is_counted (void)
{
  const guint n_calls = 150000;
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "150000");
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec (CALLS " -p %d", peer->id)));

  test_peer_ask (peer, "");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);

  guint64 n_lost = hl_reader_get_info (tally->reader)->n_lost;
  g_assert_cmpuint (tally->samples->len + n_lost, ==, n_calls);
  g_assert_cmpuint (tally->n_bytes, <, HL_MAX_BACKLOG_BYTES + (4 << 20));
}

static void
test_exact_counts (void)
{
  g_autoptr (GArray) counts = test_count (test_spec (
      CALLS " " CALLS
            " --filter 'common_pid == 1' -e cycles,task-clock -- WORKLOAD call-in-family 12345"));
  const HlCount *count = (const HlCount *) counts->data;

  g_assert_cmpuint (counts->len, ==, 4);
  g_assert_cmpstr (count[0].name, ==, "syscalls:sys_enter_getppid");
  g_assert_cmpuint (count[0].count, ==, 3 * 12345);
  g_assert_false (count[0].scaled);
  g_assert_cmpuint (count[1].count, ==, 0);
  g_assert_cmpint (count[2].supported, ==, count[2].count > 0);
  g_assert_cmpuint (count[3].count, >, 0);
}

static void
test_default_counts (void)
{
  g_autoptr (GArray) counts = test_count (test_spec ("-- WORKLOAD fault 3000"));
  const HlCount *faults = &g_array_index (counts, HlCount, 3);

  g_assert_cmpuint (counts->len, ==, 8);
  g_assert_cmpstr (faults->name, ==, "page-faults");
  g_assert_cmpuint (faults->count, >=, 3000);
  g_assert_cmpuint (faults->count, <, 3300);
}

static void
test_counts_while_running (void)
{
  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "7");
  g_autoptr (HlCounters) counters =
      hl_counters_start (test_spec (CALLS " --filter 'common_pid == %d' -a", peer->id), NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  for (guint i = 1; i <= 3; i++)
    {
      test_peer_ask (peer, "");

      g_autoptr (GArray) counts = hl_counters_read (counters, NULL, NULL);
      g_assert_cmpuint (g_array_index (counts, HlCount, 0).count, ==, 7 * i);
    }
  g_cancellable_cancel (cancellable);
  g_assert_cmpint (hl_counters_wait (counters, cancellable), ==, HL_CAPTURE_STOPPED);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  test_add_as_root ("/events/default", test_default_event);
  test_add_as_root ("/events/modifiers-make-two-events", test_modifiers_make_two_events);
  test_add_as_root ("/events/period", test_period);
  test_add_as_root ("/events/rate-is-lowered", test_rate_is_lowered);
  test_add_as_root ("/events/stack-modes", test_stack_modes);
  test_add_as_root ("/events/filters", test_filters);
  test_add_as_root ("/events/mistake-starts-nothing", test_mistake_starts_nothing);
  test_add_as_root ("/events/group-read", test_group_read);
  test_add_as_root ("/events/off-cpu", test_off_cpu);
  test_add_as_root ("/events/every-loss-is-counted", test_every_loss_is_counted);
  test_add_as_root ("/counts/exact", test_exact_counts);
  test_add_as_root ("/counts/default", test_default_counts);
  test_add_as_root ("/counts/while-running", test_counts_while_running);
  return g_test_run ();
}
