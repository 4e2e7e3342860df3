/* Recordings that the installed perf makes, with `perf report --stat` as the oracle. */
#include "perfdata/sketch.h"

#define WORKLOAD "sh -c 'i=0; while [ $i -lt 40000 ]; do i=$((i+1)); done; ls / >/dev/null'"
#define RECORD "perf record --quiet --no-buildid-cache --no-bpf-event -e cpu-clock -F 2000 "

static gboolean
can_record (void)
{
  return hl_test_need_root () && hl_test_need_program ("perf");
}

/* The tables without what comes before them, and without the indentation, which varies with the
 * version of perf. */
static char *
dup_tables (const char *text)
{
  g_autoptr (GRegex) indentation = g_regex_new ("^ +", G_REGEX_MULTILINE, 0, NULL);
  const char *start = strstr (text, "Aggregated stats:");

  g_assert_nonnull (start);
  return g_regex_replace_literal (indentation, start, -1, 0, "", 0, NULL);
}

static void
test_stat_equals_perfs (gconstpointer options)
{
  const char *path = hl_test_path ("perf.data");
  g_autofree char *script = g_strconcat (RECORD, options, " -o \"$0\" -- " WORKLOAD, NULL);

  if (!can_record ())
    return;
  hl_test_succeed ("sh", "-c", script, path);

  g_autofree char *ours = hl_test_output (HL_TEST_CLI, "report", "--stat", "-i", path);
  g_autofree char *theirs = hl_test_output ("perf", "report", "--stat", "-i", path);
  g_autofree char *our_tables = dup_tables (ours);
  g_autofree char *their_tables = dup_tables (theirs);

  g_assert_nonnull (strstr (our_tables, "\ncpu-clock stats:\nSAMPLE events: "));
  g_assert_cmpstr (our_tables, ==, their_tables);
}

static gint64
get_first_event_member (const char *json, const char *member)
{
  JsonArray *events = json_object_get_array_member (hl_test_parse_json (json), "events");

  return json_object_get_int_member (json_array_get_object_element (events, 0), member);
}

static gint64
count_with_perf (const char *path)
{
  g_autofree char *count =
      hl_test_output ("sh", "-c", "perf script -G -F tid -i - <\"$0\" | wc -l", path);

  return g_ascii_strtoll (count, NULL, 10);
}

static void
test_through_a_pipe (void)
{
  const char *script = RECORD "-g -o - -- " WORKLOAD " | tee \"$0\" | \"$1\" report --json -i -";
  const char *path = hl_test_path ("copy");

  if (!can_record ())
    return;

  g_autofree char *json = hl_test_output ("sh", "-c", script, path, HL_TEST_CLI);
  g_assert_cmpint (count_with_perf (path), >, 0);
  g_assert_cmpint (get_first_event_member (json, "samples"), ==, count_with_perf (path));
}

/* The workload kills the recorder once that has written something. */
static void
test_killed_recorder (void)
{
  const char *script =
      RECORD "--call-graph dwarf -o \"$0\" -- sh -c 'until [ $(stat -c %s \"$0\") -gt "
             "500000 ]; do :; done;"
             "kill -9 $PPID' \"$0\"; true";
  const char *path = hl_test_path ("perf.data");

  if (!can_record ())
    return;
  hl_test_succeed ("sh", "-c", script, path);

  g_autoptr (HlTestRun) run = hl_test_run (HL_TEST_CLI, "report", "--json", "-i", path);
  g_assert_cmpint (run->status, ==, 0);
  g_assert_nonnull (strstr (run->err, "did not finish"));
  g_assert_cmpint (get_first_event_member (run->out, "samples"), >=, 10);
}

static const char *
save_small_recording (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS);

  sketch_event (sketch, attr, "1");
  attr.config = PERF_COUNT_SW_DUMMY;
  sketch_event (sketch, attr, "2");
  sketch_feature (sketch, HL_FEATURE_HOSTNAME, "S:box");
  sketch_feature (sketch, HL_FEATURE_EVENT_DESC, "w:2 w:0 w:0 S:cpu-clock w:0 S:dummy");
  sketch_sample (sketch, 1, 1000000);
  sketch_sample (sketch, 1, 244000000);
  sketch_record (sketch, PERF_RECORD_LOST, 0, "1 12 0 0");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  return sketch_save (file, "perf.data");
}

static void
test_stat_text (void)
{
  const char *path = save_small_recording ();
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "report", "--stat", "-i", path);
  g_autofree char *all =
      hl_test_output (HL_TEST_CLI, "report", "--stat", "--no-skip-empty", "-i", path);

  g_assert_cmpstr (text, ==,
                   "# Host: box\n"
                   "# Duration: 243 ms\n"
                   "# Events: cpu-clock\n"
                   "# Lost samples: 12\n"
                   "# Times throttled: 0\n"
                   "\n"
                   "Aggregated stats:\n"
                   "               TOTAL events:          3\n"
                   "                LOST events:          1  (33.3%)\n"
                   "              SAMPLE events:          2  (66.7%)\n"
                   "cpu-clock stats:\n"
                   "              SAMPLE events:          2\n");
  g_assert_nonnull (strstr (all, "                MMAP events:          0  ( 0.0%)\n"));
  g_assert_true (g_str_has_suffix (all, "dummy stats:\n              SAMPLE events:          0\n"));
}

/* An event for user space alone can skid into the kernel, which the recording then does not map. */
static void
test_unmapped_kernel (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);

  sketch_event (sketch, sketch_attr (BASIC_FIELDS), "");
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL, "0xffffffff81000100 w:7 w:7 1");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "report", "--sort", "dso", "-i",
                                          sketch_save (file, "perf.data"));
  g_assert_nonnull (strstr (text, " [unknown]\n"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/perf/plain", "", test_stat_equals_perfs);
  g_test_add_data_func ("/perf/compressed", "-z --call-graph dwarf", test_stat_equals_perfs);
  g_test_add_data_func ("/perf/threads", "--threads -g", test_stat_equals_perfs);
  g_test_add_data_func ("/perf/threads-compressed", "--threads -z", test_stat_equals_perfs);
  g_test_add_data_func ("/perf/several-events", "-e page-faults --switch-events -d",
                        test_stat_equals_perfs);
  g_test_add_data_func ("/perf/group-read", "-e '{task-clock,page-faults}:S'",
                        test_stat_equals_perfs);
  g_test_add_func ("/perf/pipe", test_through_a_pipe);
  g_test_add_func ("/perf/killed", test_killed_recorder);
  g_test_add_func ("/perf/stat-text", test_stat_text);
  g_test_add_func ("/perf/unmapped-kernel", test_unmapped_kernel);
  return g_test_run ();
}
