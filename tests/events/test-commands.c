/* Events, modifiers and filters from the command line to the kernel and back. */

#include "support/support.h"

#define WORKLOAD hl_test_built ("tests/events/workload")
#define RECORDING hl_test_path ("perf.data")
#define GETPPID "syscalls:sys_enter_getppid"
#define LSEEK "syscalls:sys_enter_lseek"
#define FIRST_16_PAGES "addr >= 0x10000000, addr < 0x10100000"

static JsonArray *
run_for_events (const char *const *argv)
{
  g_autofree char *json = hl_test_outputv (argv);

  return json_object_get_array_member (hl_test_parse_json (json), "events");
}

#define STAT(...) run_for_events (HL_TEST_ARGV (HL_TEST_CLI, "stat", "--json", __VA_ARGS__))
#define LIST(...) run_for_events (HL_TEST_ARGV (HL_TEST_CLI, "list", "--json", __VA_ARGS__))
#define REPORT(...)                                                                                \
  run_for_events (HL_TEST_ARGV (HL_TEST_CLI, "report", "--json", "-i", RECORDING, __VA_ARGS__))
#define RECORD(...)                                                                                \
  hl_test_succeed (HL_TEST_CLI, "record", "-o", RECORDING, "--call-graph", "dwarf,1024",           \
                   __VA_ARGS__)

#define MEMBER(type, events, i, name)                                                              \
  json_object_get_##type##_member (json_array_get_object_element (events, i), name)
#define COUNT(events, i) MEMBER (int, events, i, "count")
#define SAMPLES(events, i) MEMBER (int, events, i, "samples")

/* One that no other run of this test uses at the same time. */
static char *
dup_spare_uid (void)
{
  return g_strdup_printf ("%d", 1000000 + getpid ());
}

static void
test_exact_counts (void)
{
  if (!hl_test_need_root ())
    return;

  JsonArray *events =
      STAT ("-e", GETPPID, "-e", LSEEK, "--filter", "offset < 10 || offset == 99", "-e",
            "page-faults:u", "--filter", FIRST_16_PAGES, "--", WORKLOAD, "123", "0", "3");

  g_assert_cmpstr (MEMBER (string, events, 0, "name"), ==, GETPPID);
  g_assert_cmpint (COUNT (events, 0), ==, 3 * 123);
  g_assert_cmpint (COUNT (events, 1), ==, 3 * 11);
  g_assert_cmpint (COUNT (events, 2), ==, 3 * 16);
  for (guint i = 0; i < 3; i++)
    {
      g_assert_false (MEMBER (boolean, events, i, "scaled"));
      g_assert_true (MEMBER (boolean, events, i, "exact"));
    }
}

static void
test_levels_add_up (void)
{
  if (!hl_test_need_root ())
    return;

  JsonArray *events = STAT ("-e", "{faults,faults:u,faults:k}", "--", WORKLOAD, "500");

  g_assert_cmpstr (MEMBER (string, events, 2, "name"), ==, "faults:k");
  g_assert_cmpint (COUNT (events, 1), >=, 500);
  g_assert_cmpint (COUNT (events, 2), <, 500);
  g_assert_cmpint (COUNT (events, 0), ==, COUNT (events, 1) + COUNT (events, 2));
}

static void
test_breakpoint (void)
{
  if (!hl_test_need_root ())
    return;
  g_assert_cmpint (COUNT (STAT ("-e", "mem:0x10000000/1:w:u", "--", WORKLOAD, "40"), 0), ==, 41);
}

static void
test_counts_of_one_user (void)
{
  g_autofree char *uid = dup_spare_uid ();

  if (!hl_test_need_root ())
    return;

  JsonArray *events =
      STAT ("-u", uid, "-e", GETPPID, "-e", "faults", "--filter", FIRST_16_PAGES, "-e",
            "cpu-clock,cycles", "--", "sh", "-c", "\"$0\" 70; \"$0\" 20 $1 50", WORKLOAD, uid);

  g_assert_cmpint (COUNT (events, 0), ==, 50 * 20);
  g_assert_cmpint (COUNT (events, 1), ==, 50 * 16);
  g_assert_false (MEMBER (boolean, events, 2, "exact"));
}

static void
test_stat_text_and_status (void)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (HlTestRun) run = hl_test_run (HL_TEST_CLI, "stat", "--", "sh", "-c", "exit 7");

  g_assert_cmpint (run->status, ==, 7);
  g_assert_true (g_regex_match_simple ("s  task-clock +\\d\\.\\d\\d CPUs in use\n.*\\d  "
                                       "page-faults +\\d+ per second\n.*s  elapsed\n$",
                                       run->out, G_REGEX_DOTALL, 0));
}

static void
test_filters_while_recording (void)
{
  g_autofree char *uid = dup_spare_uid ();
  g_autofree char *by_uid = g_strdup_printf ("uid == %s, %s", uid, FIRST_16_PAGES);

  if (!hl_test_need_root ())
    return;
  RECORD ("-c", "1", "-e", LSEEK, "--filter", "offset >= 25", "-e", "faults:u", "--filter",
          FIRST_16_PAGES, "-e", "minor-faults", "--filter", by_uid, "--", "sh", "-c",
          "\"$0\" 20; \"$0\" 30 $1", WORKLOAD, uid);

  JsonArray *events = REPORT ("--sort", "symbol");
  g_assert_cmpstr (MEMBER (string, events, 1, "name"), ==, "faults:u");
  g_assert_cmpint (SAMPLES (events, 1), ==, 2 * 16);
  g_assert_cmpint (SAMPLES (events, 2), ==, 16);
  g_assert_cmpint (SAMPLES (events, 0), ==, 5);
}

/* Each term makes the kernel add something to the samples. */
static void
test_terms_leave_stacks_whole (void)
{
  static const char filter[] = FIRST_16_PAGES
      ", id > 0, pid > 0, time > 0, ip > 0, period == 1, phys_addr >= 0, txn == 0, weight == 0,"
      "mem_op >= 0, code_pgsz > 0, data_pgsz >= 0, cgroup == / || cpu >= 0";

  if (!hl_test_need_root ())
    return;
  RECORD ("-c", "1", "-e", "faults:u", "--filter", filter, "--", WORKLOAD, "20");

  g_autofree char *stacks =
      hl_test_output (HL_TEST_CLI, "export", "-i", RECORDING, "--format", "folded");
  g_assert_true (g_str_has_suffix (stacks, ";main;do_rounds 16\n"));
}

/* Another watcher of the tracepoint, here the count around the recording, still sees everything. */
static void
test_tracepoint_of_one_user (void)
{
  g_autofree char *uid = dup_spare_uid ();

  if (!hl_test_need_root ())
    return;

  JsonArray *counts = STAT ("-e", GETPPID, "--", HL_TEST_CLI, "record", "-o", RECORDING,
                            "--call-graph", "dwarf,1024", "-u", uid, "-e", GETPPID, "--", "sh",
                            "-c", "\"$0\" 700; \"$0\" 5 $1 40", WORKLOAD, uid);
  JsonArray *events = REPORT ("--sort", "symbol");

  g_assert_cmpint (COUNT (counts, 0), >=, 700 + 200);
  g_assert_cmpstr (MEMBER (string, events, 0, "name"), ==, GETPPID);
  g_assert_cmpint (SAMPLES (events, 0), ==, 200);
  g_assert_cmpint (MEMBER (int, events, 0, "period"), ==, 200);

  g_autofree char *stacks =
      hl_test_output (HL_TEST_CLI, "export", "-i", RECORDING, "--format", "folded");
  g_auto (GStrv) lines = g_strsplit (g_strchomp (stacks), "\n", -1);

  /* The kernel's own frames vary with the number of watchers, so there may be several lines. */
  g_assert_nonnull (lines[0]);
  for (guint i = 0; lines[i] != NULL; i++)
    g_assert_nonnull (strstr (lines[i], ";main;do_rounds;"));
}

static void
test_filter_on_saved_recording (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("perf"))
    return;
  hl_test_succeed ("perf", "record", "-N", "-B", "--no-bpf-event", "-d", "-c", "1", "-e",
                   "faults:u", "-o", RECORDING, WORKLOAD, "50");
  g_assert_cmpint (SAMPLES (REPORT ("--filter", FIRST_16_PAGES), 0), ==, 16);
  g_assert_cmpint (SAMPLES (REPORT ("--filter", FIRST_16_PAGES, "--filter", "addr & 0x10000"), 0),
                   ==, 8);

  g_autoptr (HlTestRun) run =
      hl_test_run (HL_TEST_CLI, "report", "-i", RECORDING, "--filter", "pid > 0, uid == 0");
  g_assert_cmpint (run->status, ==, 1);
  g_assert_cmpstr (run->out, ==, "");
  g_assert_nonnull (strstr (run->err, "at column 10: The recorded samples do not carry this term"));
}

/* Saving keeps what a filter needed, so the same terms work on the file. */
static void
test_filter_on_own_recording (void)
{
  if (!hl_test_need_root ())
    return;
  RECORD ("-c", "1", "-e", "faults:u", "--filter", "addr != 0", "--", WORKLOAD, "50");
  g_assert_cmpint (SAMPLES (REPORT ("--filter", FIRST_16_PAGES), 0), ==, 16);
}

static void
test_mistakes_start_nothing (void)
{
  static const char *const cases[][3] = {
    { "cpu-clok", "cpu == 0", "“cpu-clok”, at column 1: .* “cpu-clock”" },
    { "cpu-clock:u", "cpu == 0, udi == 1", "udi == 1” of cpu-clock:u, at column 11: .* “uid”" },
    { LSEEK, "ofset > 1", "of " LSEEK ", at column 1: .* “offset”" },
  };

  if (!hl_test_need_root ())
    return;
  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++)
    {
      const char *const *mistake = cases[i / 2];
      g_autoptr (HlTestRun) run =
          hl_test_run (HL_TEST_CLI, i % 2 ? "stat" : "top", "-e", mistake[0], "--filter",
                       mistake[1], "--", "touch", hl_test_path ("started"));

      g_test_message ("%s", run->err);
      g_assert_cmpint (run->status, ==, 1);
      g_assert_true (g_regex_match_simple (mistake[2], run->err, 0, 0));
      g_assert_false (g_file_test (hl_test_path ("started"), G_FILE_TEST_EXISTS));
    }
}

static void
test_list (void)
{
  if (!hl_test_need_root ())
    return;

  JsonArray *calls = LIST ("syscalls:*_getppid");
  g_assert_cmpuint (json_array_get_length (calls), ==, 2);
  g_assert_cmpstr (MEMBER (string, calls, 0, "name"), ==, GETPPID);
  g_assert_cmpstr (MEMBER (string, LIST ("waited", "DISK"), 0, "name"), ==, "major-faults");

  /* What it calls ready can be counted, and what it calls unsupported cannot. */
  for (const char *const *name = HL_TEST_ARGV ("cycle[s]", "cpu-cloc[k]"); *name != NULL; name++)
    {
      JsonArray *listed = LIST (*name);
      JsonArray *counted = STAT ("-e", MEMBER (string, listed, 0, "name"), "--", "true");

      g_assert_cmpstr (MEMBER (string, listed, 0, "availability"), ==,
                       MEMBER (boolean, counted, 0, "supported") ? "ready" : "unsupported");
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/stat/exact-counts", test_exact_counts);
  g_test_add_func ("/stat/levels-add-up", test_levels_add_up);
  g_test_add_func ("/stat/breakpoint", test_breakpoint);
  g_test_add_func ("/stat/one-user", test_counts_of_one_user);
  g_test_add_func ("/stat/text-and-status", test_stat_text_and_status);
  g_test_add_func ("/filter/while-recording", test_filters_while_recording);
  g_test_add_func ("/filter/terms-leave-stacks-whole", test_terms_leave_stacks_whole);
  g_test_add_func ("/filter/tracepoint-of-one-user", test_tracepoint_of_one_user);
  g_test_add_func ("/filter/saved-recording", test_filter_on_saved_recording);
  g_test_add_func ("/filter/own-recording", test_filter_on_own_recording);
  g_test_add_func ("/filter/mistakes-start-nothing", test_mistakes_start_nothing);
  g_test_add_func ("/list", test_list);
  return g_test_run ();
}
