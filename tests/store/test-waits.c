#include "perfdata/off-cpu.h"
#include "query/charts/activity.h"
#include "recordings.h"

enum
{
  CLOCK,
  BLOCKED,
  PREEMPTED,
  WALL_CLOCK
};

#define MAIN MADE_UP_PID
#define OTHER (MADE_UP_PID + 1)

static void
leave_cpu (GByteArray *stream, gint32 tid, guint64 time_ms, gboolean preempted)
{
  guint16 misc =
      PERF_RECORD_MISC_SWITCH_OUT | (preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);

  stream_add_sample (stream, BLOCKED, tid, time_ms * MS, 0x200, HL_STACK_COMPLETE);
  stream_add (stream, (HlRecord){ PERF_RECORD_SWITCH, misc, BLOCKED, time_ms * MS, .tid = tid });
}

static void
enter_cpu (GByteArray *stream, gint32 tid, guint64 time_ms)
{
  stream_add (stream, (HlRecord){ PERF_RECORD_SWITCH, 0, BLOCKED, time_ms * MS, .tid = tid });
}

/* MAIN is blocked from 100 to 400, runs until 410 and is preempted until 450. OTHER blocks at 200
 * and has not woken at 1000. */
static GByteArray *
known_waits (void)
{
  GByteArray *stream = stream_new (TRUE);

  leave_cpu (stream, MAIN, 100, FALSE);
  leave_cpu (stream, OTHER, 200, FALSE);
  enter_cpu (stream, MAIN, 400);
  for (guint64 time_ms = 401; time_ms <= 410; time_ms++)
    stream_add_sample (stream, CLOCK, MAIN, time_ms * MS, 0x100, HL_STACK_COMPLETE);
  leave_cpu (stream, MAIN, 410, TRUE);
  enter_cpu (stream, MAIN, 450);
  stream_add (stream, hl_record_new_heartbeat (1000 * MS, TRUE));
  return stream;
}

static HlAnalysis *
analyze (HlSnapshot *snapshot, HlQuery query)
{
  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  HlAnalysis *analysis = hl_analysis_new (analyzer, snapshot, NULL, &query);

  g_test_queue_destroy ((GDestroyNotify) hl_analysis_unref, analysis);
  return analysis;
}

static void
assert_milliseconds (HlSnapshot *snapshot, HlQuery query, const double expected_ms[4])
{
  for (query.event = CLOCK; query.event <= WALL_CLOCK; query.event++)
    g_assert_cmpfloat_with_epsilon (analyze (snapshot, query)->sides[HL_SIDE_CURRENT].kept.period,
                                    expected_ms[query.event] * MS, 1);
}

static void
test_exact (void)
{
  g_autoptr (GByteArray) stream = known_waits ();
  g_autoptr (HlSession) session = open_piped (stream, G_MAXUINT64);
  HlSnapshot *saved = load (save_as (session, "saved", (HlSaveOptions){ 0 }));
  const double whole_ms[] = { 10, 1100, 40, 1150 };

  g_assert_cmpuint (saved->n_events, ==, 4);
  g_assert_cmpstr (saved->events[BLOCKED].name, ==, "blocked");
  g_assert_true (hl_snapshot_event_is_time (saved, BLOCKED));
  assert_milliseconds (get_snapshot (session), (HlQuery){ 0 }, whole_ms);
  assert_milliseconds (saved, (HlQuery){ 0 }, whole_ms);
}

static void
test_range (void)
{
  g_autoptr (GByteArray) stream = known_waits ();
  g_autoptr (HlSession) session = open_recording (stream_write (stream, "waits"));
  HlSnapshot *part = load (save_as (session, "part", (HlSaveOptions){ 300 * MS, 420 * MS }));
  const double part_ms[] = { 10, 220, 10, 240 };

  assert_milliseconds (get_snapshot (session), (HlQuery){ .from_ns = 300 * MS, .to_ns = 420 * MS },
                       part_ms);
  assert_milliseconds (part, (HlQuery){ 0 }, part_ms);
  g_assert_cmpuint (part->totals[BLOCKED].n_stack_ends[HL_STACK_COMPLETE], ==, 2);
}

static void
test_unwatched_time_is_not_counted (void)
{
  g_autoptr (GByteArray) stream = stream_new (TRUE);

  leave_cpu (stream, MAIN, 10, FALSE); /* its return is lost */
  leave_cpu (stream, MAIN, 100, FALSE);
  stream_add (stream, (HlRecord){ PERF_RECORD_EXIT, .time_ns = 110 * MS,
                                  .task = { MAIN, MAIN, OTHER, MAIN } });
  leave_cpu (stream, OTHER, 111, FALSE); /* for the last time */
  stream_add (stream, hl_record_new_heartbeat (130 * MS, FALSE));
  stream_add (stream, hl_record_new_heartbeat (893 * MS, TRUE));
  enter_cpu (stream, MAIN, 900);
  /* A filter has taken the sample that goes with this one. */
  stream_add (stream, (HlRecord){ PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, BLOCKED,
                                  910 * MS, .tid = MAIN });
  enter_cpu (stream, MAIN, 990);

  assert_milliseconds (load (stream_write (stream, "waits")), (HlQuery){ 0 },
                       (double[]){ 0, 37, 0, 37 });
}

static void
test_wait_outlives_forgetting (void)
{
  g_autoptr (GByteArray) stream = stream_new (TRUE);

  leave_cpu (stream, OTHER, 1, FALSE);
  for (guint i = 2; i < 30000; i++)
    stream_add_sample (stream, CLOCK, MAIN, i * MS, 0x1000 + i, HL_STACK_COMPLETE);
  enter_cpu (stream, OTHER, 30001);

  g_autoptr (HlSession) session = hl_session_new_for_path (stream_write (stream, "waits"), NULL);
  hl_profile_set_budget (hl_session_get_profile (session), 1 << 20);
  g_assert_true (hl_session_run (session, NULL, NULL));

  const HlSnapshot *snapshot = get_snapshot (session);
  const HlTrace *last = hl_snapshot_trace (
      snapshot, hl_snapshot_sample (snapshot, snapshot->samples.length - 1)->trace);

  g_assert_cmpuint (snapshot->n_forgotten, >, 0);
  g_assert_cmpuint (snapshot->totals[BLOCKED].period, ==, 30000 * MS);
  g_assert_cmpint (hl_snapshot_task (snapshot, last->task)->tid, ==, OTHER);
  g_assert_cmphex (
      hl_snapshot_frame (snapshot, hl_snapshot_stack (snapshot, last->stack)->frame)->address, ==,
      0x200);
}

static void
test_thread_states (void)
{
  g_autoptr (GByteArray) stream = known_waits ();
  HlAnalysis *analysis = analyze (load (stream_write (stream, "waits")), (HlQuery){ 0 });
  g_autoptr (HlActivity) activity =
      hl_activity_new (analysis, &(HlActivitySpec){ .max_buckets = 200, .max_lanes = 9 });
  const HlLane *lane = &activity->lanes[1];
  double running_ns = 0, blocked_ns = 0;

  g_assert_cmpuint (activity->n_lanes, ==, 3);
  g_assert_cmpint (lane->place.tid, ==, MAIN);
  g_assert_cmpfloat (lane->states_ns[HL_THREAD_RUNNING], ==, 10 * MS);
  g_assert_cmpfloat (lane->states_ns[HL_THREAD_PREEMPTED], ==, 40 * MS);
  g_assert_cmpfloat (activity->lanes[2].states_ns[HL_THREAD_BLOCKED], ==, 800 * MS);
  for (guint i = 0; i < activity->n_buckets; i++)
    {
      g_assert_cmpfloat (lane->waits_ns[HL_THREAD_BLOCKED][i], <=, activity->bucket_ns);
      running_ns += lane->periods[i];
      blocked_ns += lane->waits_ns[HL_THREAD_BLOCKED][i];
    }
  g_assert_cmpfloat (running_ns, ==, 10 * MS);
  g_assert_cmpfloat (blocked_ns, ==, 300 * MS);
}

static double
get_total (JsonArray *rows, const char *key, const char *value)
{
  JsonObject *row = find_row (rows, key, value);

  return row != NULL ? json_object_get_double_member (row, "total") : 0;
}

static void
assert_within_5_percent (double measured, double truth)
{
  g_assert_cmpfloat_with_epsilon (measured, truth, truth * 0.05);
}

static void
test_sleeps_and_locks (void)
{
  if (!hl_test_need_root ())
    return;

  g_autofree char *output =
      hl_test_output (HL_TEST_CLI, "record", "--off-cpu", "--", WORKLOAD, "waits");
  g_autofree char *nap_line =
      g_strdup_printf ("workload.c:%u", find_line ("workload.c", "the nap"));
  g_autofree char *lock_line =
      g_strdup_printf ("workload.c:%u", find_line ("workload.c", "the contended lock"));
  JsonObject *truth = hl_test_parse_json (output);
  HlWaitEvents events = load (hl_test_path ("perf.data"))->waits;
  JsonArray *lines = report_rows (BLOCKED, "--sort", "srcline");
  JsonArray *preempted_lines = report_rows (events.preempted, "--sort", "srcline");
  JsonArray *blocked = report_rows (BLOCKED, "--sort", "symbol");
  JsonArray *preempted = report_rows (events.preempted, "--sort", "symbol");
  JsonArray *wall_clock = report_rows (events.wall_clock, "--sort", "symbol");
  double compete_ns = json_object_get_double_member (truth, "compete");

  /* On a busy machine the clock also counts being preempted on the way in or out. */
  g_assert_cmpfloat (get_total (lines, "srcline", nap_line), >, 0.95 * 300 * MS);
  assert_within_5_percent (get_total (lines, "srcline", nap_line)
                               + get_total (preempted_lines, "srcline", nap_line),
                           json_object_get_double_member (truth, "nap"));
  assert_within_5_percent (get_total (lines, "srcline", lock_line)
                               + get_total (preempted_lines, "srcline", lock_line),
                           json_object_get_double_member (truth, "contend"));
  assert_within_5_percent (get_total (wall_clock, "symbol", "compete"), compete_ns);
  g_assert_cmpfloat_with_epsilon (get_total (preempted, "symbol", "compete"), compete_ns - 200 * MS,
                                  compete_ns * 0.05);
  g_assert_cmpfloat (get_total (blocked, "symbol", "compete"), <, compete_ns * 0.05);
}

static void
test_wait_that_never_ends (void)
{
  if (!hl_test_need_root ())
    return;

  hl_test_succeed (HL_TEST_CLI, "record", "--off-cpu", "--duration", "1", "--", "sleep", "2");
  g_assert_cmpuint (load (hl_test_path ("perf.data"))->totals[BLOCKED].period, >, 500 * MS);
}

static JsonArray *
list_stalls (void)
{
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "stalls", "--json");

  return json_object_get_array_member (hl_test_parse_json (text), "stalls");
}

static double
get_length_ns (JsonObject *stall)
{
  return (double) (json_object_get_int_member (stall, "to_ns")
                   - json_object_get_int_member (stall, "from_ns"));
}

/* A stall is its handler's time, and whatever the thread was preempted for around that. */
static void
assert_stall_fits_handler (JsonObject *stall, double handler_ns)
{
  double preempted_ns = json_object_get_double_member (stall, "preempted_ns");

  g_assert_cmpfloat (get_length_ns (stall), >, 0.99 * handler_ns);
  g_assert_cmpfloat (get_length_ns (stall) - preempted_ns, <, 1.05 * handler_ns);
}

static void
test_gtk_stalls (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("xvfb-run"))
    return;

  g_autofree char *output =
      hl_test_output ("xvfb-run", "-a", "env", "GSK_RENDERER=cairo", "GTK_A11Y=none",
                      "DBUS_SESSION_BUS_ADDRESS=disabled:", HL_TEST_CLI, "record", "--off-cpu",
                      "--", hl_test_built ("tests/store/stalling-app"));
  JsonObject *truth = hl_test_parse_json (strchr (output, '{'));
  JsonArray *stalls = list_stalls ();
  JsonObject *computes = find_row (stalls, "symbol", "compute_in_handler");
  JsonObject *sleeps = find_row (stalls, "symbol", "sleep_in_handler");

  assert_stall_fits_handler (computes, json_object_get_double_member (truth, "compute_in_handler"));
  assert_stall_fits_handler (sleeps, json_object_get_double_member (truth, "sleep_in_handler"));
  g_assert_cmpint (json_object_get_int_member (computes, "line"), ==,
                   find_line ("stalling-app.c", "the computation"));
  g_assert_cmpint (json_object_get_int_member (sleeps, "line"), ==,
                   find_line ("stalling-app.c", "the sleep */"));
  g_assert_cmpfloat (json_object_get_double_member (computes, "running_ns"), >, 180 * MS);
  g_assert_cmpfloat (json_object_get_double_member (sleeps, "blocked_ns"), >, 199 * MS);
  for (guint i = 1; i < json_array_get_length (stalls); i++)
    g_assert_cmpfloat (get_length_ns (json_array_get_object_element (stalls, i)), <=,
                       get_length_ns (json_array_get_object_element (stalls, i - 1)));
}

static void
test_nested_poll_and_busy_loop (void)
{
  if (!hl_test_need_root ())
    return;

  hl_test_succeed (HL_TEST_CLI, "record", "--off-cpu", "--", WORKLOAD, "loop");

  JsonArray *stalls = list_stalls ();
  JsonObject *call = find_row (stalls, "symbol", "ask_server");

  g_assert_cmpint (json_object_get_int_member (call, "line"), ==,
                   find_line ("workload.c", "the synchronous call"));
  g_assert_cmpfloat (get_length_ns (call), >, 150 * MS);
  for (guint i = 0; i < json_array_get_length (stalls); i++)
    g_assert_cmpfloat (
        json_object_get_double_member (json_array_get_object_element (stalls, i), "running_ns"), <,
        100 * MS);
}

static void
test_first_stall_after_attaching (void)
{
  const char *script = "mkfifo events; \"$1\" serve < events > ready & exec 3> events; "
                       "until test -s ready; do sleep 0.1; done; "
                       "\"$0\" record --off-cpu -p $! -- sh -c 'sleep 0.3; echo > events; "
                       "until grep -q served ready; do sleep 0.1; done; sleep 0.2'";

  if (!hl_test_need_root ())
    return;

  /* The workload is idle in its loop until the command that times the capture wakes it. */
  hl_test_succeed ("sh", "-c", script, HL_TEST_CLI, WORKLOAD);
  g_assert_cmpfloat (get_length_ns (find_row (list_stalls (), "symbol", "nap")), >, 100 * MS);
}

static void
test_without_privilege (void)
{
  g_autofree char *paranoid = NULL;

  if (!hl_test_need_root ())
    return;
  g_assert_true (
      g_file_get_contents ("/proc/sys/kernel/perf_event_paranoid", &paranoid, NULL, NULL));
  if (g_ascii_strtoll (paranoid, NULL, 10) > 2)
    {
      g_test_skip ("this kernel lets users profile only through the helper");
      return;
    }

  hl_test_succeed ("setpriv", "--bounding-set=-all", "--inh-caps=-all", "env",
                   "DBUS_SYSTEM_BUS_ADDRESS=disabled:", HL_TEST_CLI, "record", "--off-cpu", "--",
                   "sleep", "0.5");
  g_assert_cmpuint (load (hl_test_path ("perf.data"))->totals[BLOCKED].period, >, 495 * MS);
}

static void
test_stalls_need_waits (void)
{
  g_autoptr (GByteArray) stream = stream_new (FALSE);
  g_autoptr (HlTestRun) run =
      hl_test_run (HL_TEST_CLI, "stalls", "-i", stream_write (stream, "plain"));

  g_assert_cmpint (run->status, ==, 1);
  g_assert_nonnull (strstr (run->err, "--off-cpu"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/waits/exact", test_exact);
  g_test_add_func ("/waits/range", test_range);
  g_test_add_func ("/waits/unwatched-time-is-not-counted", test_unwatched_time_is_not_counted);
  g_test_add_func ("/waits/wait-outlives-forgetting", test_wait_outlives_forgetting);
  g_test_add_func ("/waits/thread-states", test_thread_states);
  g_test_add_func ("/waits/sleeps-and-locks", test_sleeps_and_locks);
  g_test_add_func ("/waits/wait-that-never-ends", test_wait_that_never_ends);
  g_test_add_func ("/waits/without-privilege", test_without_privilege);
  g_test_add_func ("/stalls/first-after-attaching", test_first_stall_after_attaching);
  g_test_add_func ("/stalls/gtk", test_gtk_stalls);
  g_test_add_func ("/stalls/nested-poll-and-busy-loop", test_nested_poll_and_busy_loop);
  g_test_add_func ("/stalls/need-waits", test_stalls_need_waits);
  return g_test_run ();
}
