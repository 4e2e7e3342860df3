#include "recordings.h"

#include <glib/gstdio.h>

#define CLOCK "-e", "cpu-clock"

static guint
count_matches (const char *text, const char *pattern)
{
  g_auto (GStrv) parts = g_regex_split_simple (pattern, text, G_REGEX_MULTILINE, 0);

  return g_strv_length (parts) - 1;
}

static gint64
get_size (const char *path)
{
  GStatBuf status;

  g_assert_no_errno (g_stat (path, &status));
  return status.st_size;
}

static void
assert_same_report (const char *first, const char *second)
{
  const char *const views[] = { "--sort=comm,tid,cpu,dso,symbol,srcline", "--tree" };

  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    {
      g_autofree char *before =
          hl_test_output (HL_TEST_CLI, "report", "--json", views[i], "-i", first);
      g_autofree char *after =
          hl_test_output (HL_TEST_CLI, "report", "--json", views[i], "-i", second);

      g_assert_cmpstr (before, ==, after);
    }
}

static void
test_perf_agrees (gconstpointer flag)
{
  if (!hl_test_need_root () || !hl_test_need_program ("perf"))
    return;

  hl_test_succeed (HL_TEST_CLI, "record", CLOCK, flag, "--", WORKLOAD, "split", "10");

  g_autofree char *script = hl_test_output ("perf", "script", "--no-inline", "-F", "event,ip,sym");
  g_autoptr (HlTestRun) report = hl_test_run ("perf", "report", "--stdio", "--no-inline");
  JsonArray *rows = report_rows (0, "--no-inline", "--sort", "symbol");
  const HlSnapshot *snapshot = load (hl_test_path ("perf.data"));
  double period = (double) snapshot->totals[0].period / (double) snapshot->totals[0].n_samples;
  const char *const functions[] = { "main", "heavy", "light", "burn" };

  g_assert_cmpint (report->status, ==, 0);
  g_assert_cmpstr (report->err, ==, "");
  g_assert_cmpuint (snapshot->totals[0].n_samples, >, 300);
  g_assert_cmpuint (count_matches (script, "cpu-clock"), ==, snapshot->totals[0].n_samples);
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++)
    {
      g_autofree char *pattern = g_strdup_printf (" %s$", functions[i]);
      double total =
          json_object_get_double_member (find_row (rows, "symbol", functions[i]), "total");

      g_assert_cmpfloat_with_epsilon (count_matches (script, pattern), total / period, 0.01);
    }
}

static void
test_branches_survive (void)
{
  const char *original = hl_test_need_shared ("corpus/quipper-branch-4.14.data");

  if (original == NULL || !hl_test_need_program ("perf"))
    return;
  hl_test_succeed (HL_TEST_CLI, "save", "-i", original, "-o", "saved.data");

  g_autofree char *before =
      hl_test_output ("perf", "script", "-f", "-F", "brstack", "-i", original);
  g_autofree char *after = hl_test_output ("perf", "script", "-F", "brstack", "-i", "saved.data");
  g_assert_cmpuint (count_matches (before, "/0x"), >, 100);
  g_assert_cmpstr (after, ==, before);
}

static void
test_perf_file (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("perf"))
    return;

  hl_test_succeed ("perf", "record", "-N", "-z", CLOCK, "--sample-cpu", "--call-graph", "dwarf",
                   "-o", "by perf", "--", WORKLOAD, "split", "10");
  hl_test_succeed (HL_TEST_CLI, "save", "-i", "by perf", "-o", "small é");
  hl_test_succeed (HL_TEST_CLI, "save", "-i", "small é", "-o", "again");

  assert_same_report ("by perf", "small é");
  assert_same_report ("by perf", "again");
  g_assert_cmpint (get_size (hl_test_path ("small é")), <, get_size (hl_test_path ("by perf")) / 2);
  g_assert_false (load (hl_test_path ("again"))->events[0].attr.sample_type
                  & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_USER));
}

static void
test_tracepoint (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("perf"))
    return;

  hl_test_succeed ("unshare", "-m", "sh", "-c",
                   "mount -t tracefs none /sys/kernel/tracing; exec \"$@\"", "sh", HL_TEST_CLI,
                   "record", "-e", "syscalls:sys_enter_write", "--", WORKLOAD, "split", "3");

  g_autofree char *script = hl_test_output ("perf", "script", "-F", "event");
  g_assert_cmpuint (count_matches (script, "syscalls:sys_enter_write"), ==, 3);
}

static void
test_details_survive (void)
{
  g_autoptr (GByteArray) stream = stream_new (FALSE);

  for (HlStackEnd end = HL_STACK_COMPLETE; end < HL_N_STACK_ENDS; end++)
    for (guint i = 0; i < end; i++)
      stream_add_sample (stream, 0, MADE_UP_PID, (10 * end + i) * MS, 0x100, end);
  hl_encode_lost (stream, stream_get_attr (0), 1, PERF_RECORD_LOST, 70 * MS, 11);
  hl_encode_lost (stream, stream_get_attr (0), 1, PERF_RECORD_LOST_SAMPLES, 71 * MS, 5);
  hl_encode_throttle (stream, stream_get_attr (0), 1, 72 * MS);
  hl_encode_throttle (stream, stream_get_attr (0), 1, 73 * MS);

  g_autoptr (HlSession) session = open_piped (stream, G_MAXUINT64);
  const HlSnapshot *saved = load (save_as (session, "saved", (HlSaveOptions){ 0 }));

  for (HlStackEnd end = 0; end < HL_N_STACK_ENDS; end++)
    g_assert_cmpuint (saved->totals[0].n_stack_ends[end], ==, end);
  g_assert_cmpuint (saved->info.n_lost, ==, 16);
  g_assert_cmpuint (saved->events[0].n_lost_samples, ==, 5);
  g_assert_cmpuint (saved->info.n_throttled, ==, 2);
  g_assert_cmpstr (saved->info.host, ==, "far");
  g_assert_cmpstr (saved->info.command_line, ==, "program -x");
  g_assert_cmpuint (saved->info.n_cpus, ==, 3);
  g_assert_cmpstr (saved->events[0].name, ==, "cpu-clock");
  g_assert_null (saved->info.damage);

  g_autoptr (HlReader) reader = hl_reader_new_for_path (hl_test_path ("saved"), NULL, NULL);
  const HlRecord *record;
  while ((record = hl_reader_next (reader, NULL, NULL))->type != PERF_RECORD_SAMPLE)
    ;
  g_assert_cmphex (record->sample.callchain[1], ==, MADE_UP_CODE + 0x100);
  g_assert_cmphex (record->sample.callchain[2], ==, MADE_UP_CODE + 0x10);
}

static GByteArray *
stream_of_samples (guint n_samples)
{
  GByteArray *stream = stream_new (FALSE);

  for (guint i = 1; i <= n_samples; i++)
    stream_add_sample (stream, 0, MADE_UP_PID, i * MS, 0x100 + i, HL_STACK_COMPLETE);
  return stream;
}

static void
test_range (void)
{
  g_autoptr (GByteArray) stream = stream_of_samples (100);
  g_autoptr (HlSession) session = open_piped (stream, G_MAXUINT64);
  const HlSnapshot *part = load (save_as (session, "part", (HlSaveOptions){ 20 * MS, 30 * MS }));

  g_assert_cmpuint (part->samples.length, ==, 10);
  g_assert_cmpuint (part->start_ns, ==, 20 * MS);
  g_assert_cmpuint (part->end_ns, ==, 29 * MS);
  g_assert_cmpstr (hl_snapshot_task (part, 1)->comm, ==, "program");
  g_assert_cmpstr (hl_binary_get_name (hl_snapshot_frame (part, 1)->binary), ==, "program");
  g_assert_true (hl_session_is_unsaved (session));

  hl_test_succeed (HL_TEST_CLI, "save", "-i", "piped", "--time", "+0.010,+0.0145");
  g_assert_cmpuint (load (hl_test_path ("perf.data"))->samples.length, ==, 5);
}

static void
test_opened_file_moves_or_changes (void)
{
  g_autoptr (GByteArray) stream = stream_of_samples (7);
  g_autoptr (GByteArray) other = stream_of_samples (9);
  g_autoptr (HlSession) replaced = open_recording (stream_write (stream, "a"));
  g_autoptr (HlSession) appended = open_recording (stream_write (stream, "b"));
  g_autoptr (GError) error = NULL;

  stream_write (other, "a");
  g_assert_cmpuint (load (save_as (replaced, "a", (HlSaveOptions){ 0 }))->samples.length, ==, 7);
  g_assert_false (hl_session_is_unsaved (replaced));

  hl_test_succeed ("sh", "-c", "echo >> b");
  g_assert_false (
      hl_session_save (appended, hl_test_path ("c"), &(HlSaveOptions){ 0 }, NULL, &error));
  g_assert_nonnull (strstr (error->message, "has changed"));
}

static void
test_old_file_and_mode (void)
{
  g_autoptr (GByteArray) stream = stream_of_samples (3);
  g_autofree char *old = NULL;
  GStatBuf status;

  stream_write (stream, "input");
  hl_test_succeed ("sh", "-c", "echo earlier > perf.data");
  hl_test_succeed (HL_TEST_CLI, "save", "-i", "input");

  g_assert_true (g_file_get_contents (hl_test_path ("perf.data.old"), &old, NULL, NULL));
  g_assert_cmpstr (old, ==, "earlier\n");
  g_assert_no_errno (g_stat (hl_test_path ("perf.data"), &status));
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
}

static void
test_bad_output_is_refused_first (void)
{
  const char *const cases[][2] = { { "no/such/folder", "No such file" },
                                   { ".", "Not a regular file" },
                                   { "-", "standard output" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlTestRun) run =
          hl_test_run (HL_TEST_CLI, "record", "-o", cases[i][0], "--", "touch", "ran");

      g_assert_cmpint (run->status, ==, 1);
      g_assert_nonnull (strstr (run->err, cases[i][1]));
      g_assert_false (g_file_test (hl_test_path ("ran"), G_FILE_TEST_EXISTS));
    }
}

static void
test_exit_status (void)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (HlTestRun) run = hl_test_run (HL_TEST_CLI, "record", "--", "sh", "-c", "exit 7");

  g_assert_cmpint (run->status, ==, 7);
  g_assert_null (load (hl_test_path ("perf.data"))->info.damage);
}

static void
test_cancelling_leaves_nothing (void)
{
  g_autoptr (GByteArray) stream = stream_of_samples (3);
  g_autoptr (HlSession) session = open_piped (stream, G_MAXUINT64);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (g_mkdir (hl_test_path ("out"), 0700));
  g_cancellable_cancel (cancellable);
  hl_session_save (session, hl_test_path ("out/saved"), &(HlSaveOptions){ 0 }, cancellable, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_no_errno (g_rmdir (hl_test_path ("out")));
  g_assert_true (hl_session_is_unsaved (session));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/save/perf-agrees", "--output=perf.data", test_perf_agrees);
  g_test_add_data_func ("/save/perf-agrees-uncompressed", "--no-compress", test_perf_agrees);
  g_test_add_func ("/save/branches-survive", test_branches_survive);
  g_test_add_func ("/save/perf-file", test_perf_file);
  g_test_add_func ("/save/tracepoint", test_tracepoint);
  g_test_add_func ("/save/details-survive", test_details_survive);
  g_test_add_func ("/save/range", test_range);
  g_test_add_func ("/save/opened-file-moves-or-changes", test_opened_file_moves_or_changes);
  g_test_add_func ("/save/old-file-and-mode", test_old_file_and_mode);
  g_test_add_func ("/save/bad-output-is-refused-first", test_bad_output_is_refused_first);
  g_test_add_func ("/save/exit-status", test_exit_status);
  g_test_add_func ("/save/cancelling-leaves-nothing", test_cancelling_leaves_nothing);
  return g_test_run ();
}
