#include "capture/tally.h"

#include "capture/options.h"
#include "perfdata/off-cpu.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static const char *workload;

static void
run_as_root (gconstpointer test)
{
  if (hl_test_need_root ())
    ((GTestFunc) test) ();
}

void
test_add_as_root (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, test, run_as_root);
}

void
test_set_workload (const char *path)
{
  workload = path;
}

const char *
test_get_workload (void)
{
  return workload ?: hl_test_built ("tests/capture/workload");
}

HlCaptureSpec *
test_spec (const char *format, ...)
{
  HlCaptureSpec *spec = hl_capture_spec_new ();
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GString) line = g_string_new ("test ");
  g_autofree char *quoted = g_shell_quote (test_get_workload ());
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (line, format, arguments);
  va_end (arguments);
  g_string_replace (line, "WORKLOAD", quoted, 0);

  g_option_context_add_group (context, hl_capture_options_new (spec));
  if (g_shell_parse_argv (line->str, NULL, &words, &error)
      && g_option_context_parse_strv (context, &words, &error))
    hl_capture_options_finish (spec, words + 1, &error);
  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) hl_capture_spec_free, spec);
  return spec;
}

HlCapture *
test_start (const HlCaptureSpec *spec)
{
  g_autoptr (GError) error = NULL;
  HlCapture *capture = hl_capture_start (spec, NULL, &error);

  g_assert_no_error (error);
  return capture;
}

void
test_refuse (const HlCaptureSpec *spec, HlCaptureError code, const char *part_of_message)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hl_capture_start (spec, NULL, &error));
  g_assert_error (error, HL_CAPTURE_ERROR, (int) code);
  if (strstr (error->message, part_of_message) == NULL)
    g_error ("“%s” lacks “%s”", error->message, part_of_message);
}

gboolean
test_has_notice (HlCapture *capture, const char *part)
{
  g_auto (GStrv) notices = hl_capture_dup_notices (capture);
  g_autofree char *all = g_strjoinv ("\n", notices);

  return strstr (all, part) != NULL;
}

static GBytes *
read_chunk (gpointer data, GCancellable *cancellable, GError **error)
{
  TestTally *tally = data;
  GBytes *chunk = hl_capture_read (tally->capture, cancellable, error);

  tally->n_bytes += chunk != NULL ? g_bytes_get_size (chunk) : 0;
  return chunk;
}

TestTally *
test_tally_new (HlCapture *capture)
{
  TestTally *tally = g_new0 (TestTally, 1);

  tally->capture = capture;
  tally->reader = hl_reader_new_for_chunks (read_chunk, tally);
  tally->samples = g_array_new (FALSE, FALSE, sizeof (TestSample));
  tally->names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  tally->maps = g_string_new (NULL);
  return tally;
}

void
test_tally_free (TestTally *tally)
{
  hl_reader_free (tally->reader);
  hl_capture_free (tally->capture);
  g_array_unref (tally->samples);
  g_hash_table_unref (tally->names);
  g_string_free (tally->maps, TRUE);
  g_clear_error (&tally->error);
  g_free (tally);
}

static gboolean
is_kernel_address (guint64 address)
{
  return address >> 63 && address < (guint64) PERF_CONTEXT_MAX;
}

static void
add_sample (TestTally *tally, const HlRecord *record)
{
  TestSample sample = {
    record->event,
    record->pid,
    record->tid,
    record->cpu,
    record->sample.ip,
    record->sample.period,
    record->sample.stack_size,
    record->sample.callchain_length,
    .in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
    .has_kernel_address = is_kernel_address (record->sample.ip),
  };

  /* What follows the user marker is whatever the program had on its stack. */
  for (guint i = 0; i < sample.callchain_length && record->sample.callchain[i] != PERF_CONTEXT_USER;
       i++)
    sample.has_kernel_address |= is_kernel_address (record->sample.callchain[i]);
  g_array_append_val (tally->samples, sample);
}

static const HlRecord *
read_record (TestTally *tally)
{
  const HlRecord *record = hl_reader_next (tally->reader, NULL, &tally->error);

  switch (record != NULL ? record->type : 0)
    {
    case PERF_RECORD_SAMPLE:
      add_sample (tally, record);
      break;
    case PERF_RECORD_COMM:
      g_hash_table_insert (tally->names, GINT_TO_POINTER (record->comm.tid),
                           g_strdup (record->comm.name));
      break;
    case PERF_RECORD_MMAP:
      g_string_append_printf (tally->maps, "%s\n", record->map.path);
      tally->n_kernel_records += record->map.pid == -1;
      break;
    case PERF_RECORD_KSYMBOL:
      tally->n_kernel_records++;
      break;
    case PERF_RECORD_SWITCH:
      tally->n_switches += record->tid != 0;
      break;
    default:
      break;
    }
  return record;
}

void
test_tally_read (TestTally *tally, guint n_samples)
{
  while (tally->samples->len < n_samples && read_record (tally) != NULL)
    continue;
}

void
test_tally_set_paused (TestTally *tally, gboolean paused)
{
  guint64 now_ns = g_get_monotonic_time () * 1000;
  const HlRecord *record;

  hl_capture_set_paused (tally->capture, paused);
  do
    g_assert_nonnull (record = read_record (tally));
  while (record->type != PERF_RECORD_SWITCH || record->tid != 0 || record->time_ns < now_ns
         || hl_record_stops_watching (record) != paused);
}

TestTally *
test_record (const HlCaptureSpec *spec)
{
  TestTally *tally = test_tally_new (test_start (spec));

  test_tally_read (tally, G_MAXUINT);
  g_assert_no_error (tally->error);
  g_assert_null (hl_reader_get_info (tally->reader)->damage);
  return tally;
}

guint
test_tally_count (const TestTally *tally, int event, gint32 tid)
{
  guint count = 0;

  for (guint i = 0; i < tally->samples->len; i++)
    {
      const TestSample *sample = &g_array_index (tally->samples, TestSample, i);

      count += (event == TEST_ANY || (int) sample->event == event)
               && (tid == TEST_ANY || sample->tid == tid);
    }
  return count;
}

guint64
test_tally_sum (const TestTally *tally, int event)
{
  guint64 sum = 0;

  for (guint i = 0; i < tally->samples->len; i++)
    if ((int) g_array_index (tally->samples, TestSample, i).event == event)
      sum += g_array_index (tally->samples, TestSample, i).period;
  return sum;
}

GHashTable *
test_tally_by_thread (const TestTally *tally)
{
  GHashTable *counts = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < tally->samples->len; i++)
    {
      gpointer tid = GINT_TO_POINTER (g_array_index (tally->samples, TestSample, i).tid);

      g_hash_table_insert (
          counts, tid, GINT_TO_POINTER (GPOINTER_TO_INT (g_hash_table_lookup (counts, tid)) + 1));
    }
  return counts;
}

const HlEventInfo *
test_tally_get_event (const TestTally *tally, guint event)
{
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (tally->reader, &n_events);

  g_assert_cmpuint (event, <, n_events);
  return &events[event];
}

GArray *
test_finish_counting (HlCounters *counters)
{
  g_autoptr (GError) error = NULL;
  double seconds = 0;

  g_assert_cmpint (hl_counters_wait (counters, NULL), ==, HL_CAPTURE_TARGET_EXITED);

  GArray *counts = hl_counters_read (counters, &seconds, &error);
  g_assert_no_error (error);
  g_assert_cmpfloat (seconds, >, 0);
  return counts;
}

GArray *
test_count (const HlCaptureSpec *spec)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlCounters) counters = hl_counters_start (spec, NULL, &error);

  g_assert_no_error (error);
  return test_finish_counting (counters);
}

static gint64
read_number (TestPeer *peer)
{
  g_autofree char *line = g_data_input_stream_read_line (peer->output, NULL, NULL, NULL);

  g_assert_nonnull (line);
  return g_ascii_strtoll (line, NULL, 10);
}

TestPeer *
test_peer_new (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  TestPeer *peer = g_new (TestPeer, 1);

  peer->process = g_subprocess_newv (
      argv, G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error);
  g_assert_no_error (error);
  peer->output = g_data_input_stream_new (g_subprocess_get_stdout_pipe (peer->process));
  peer->id = read_number (peer);
  return peer;
}

void
test_peer_free (TestPeer *peer)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (peer->process), NULL, NULL);
  g_subprocess_wait (peer->process, NULL, NULL);
  g_object_unref (peer->output);
  g_object_unref (peer->process);
  g_free (peer);
}

gint64
test_peer_ask (TestPeer *peer, const char *line)
{
  g_assert_true (g_output_stream_printf (g_subprocess_get_stdin_pipe (peer->process), NULL, NULL,
                                         NULL, "%s\n", line));
  return read_number (peer);
}

void
test_break_perf_events (int code, int cpu)
{
  struct sock_filter program[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, cpu == TEST_ANY ? 4 : 0, 5),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args[1])),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, -1, 0, 3),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args[2])),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, cpu, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | code),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  g_assert_no_errno (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                            &(struct sock_fprog){ G_N_ELEMENTS (program), program }));
}
