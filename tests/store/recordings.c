#include "recordings.h"

#include "perfdata/off-cpu.h"

#include <gio/gunixinputstream.h>

#define SAMPLED                                                                                    \
  (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME                    \
   | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

static const guint64 ids[] = { 1, 2 };
static const HlEncodedEvent events[] = {
  { "cpu-clock",
    { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .sample_period = MS,
      .sample_type = SAMPLED, .sample_id_all = 1 },
    &ids[0],
    1 },
  { HL_OFF_CPU_EVENT_NAME,
    { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES, .sample_period = 1,
      .sample_type = SAMPLED, .sample_id_all = 1 },
    &ids[1],
    1 },
};

const struct perf_event_attr *
stream_get_attr (guint event)
{
  return &events[event].attr;
}

void
stream_add (GByteArray *stream, HlRecord record)
{
  record.pid = record.tid != 0 ? MADE_UP_PID : 0;
  hl_encode_record (stream, &events[record.event].attr, ids[record.event], &record);
}

GByteArray *
stream_new (gboolean off_cpu)
{
  GByteArray *stream = g_byte_array_new ();

  hl_encode_pipe_header (stream);
  hl_encode_events (stream, events, off_cpu ? 2 : 1);
  hl_encode_info (stream, &(HlRecordingInfo){ .host = "far",
                                              .architecture = "x86_64",
                                              .command_line = "program -x",
                                              .n_cpus = 3 });
  stream_add (stream,
              (HlRecord){ PERF_RECORD_COMM, .comm = { MADE_UP_PID, MADE_UP_PID, "program" } });
  stream_add (stream, (HlRecord){ PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
                                  .map = { MADE_UP_PID, MADE_UP_PID, MADE_UP_CODE, G_MAXUINT32, 0,
                                           "/nowhere/program", TRUE } });
  return stream;
}

void
stream_add_sample (GByteArray *stream, guint event, gint32 tid, guint64 time_ns, guint64 offset,
                   HlStackEnd end)
{
  const guint64 chain[] = { PERF_CONTEXT_USER, MADE_UP_CODE + offset, MADE_UP_CODE + 0x10 };

  stream_add (stream,
              (HlRecord){ PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, event, time_ns, .tid = tid,
                          .sample = { chain[1], events[event].attr.sample_period, chain,
                                      G_N_ELEMENTS (chain), .stack_end = end } });
}

const char *
stream_write (GByteArray *stream, const char *name)
{
  const char *path = hl_test_path (name);

  g_assert_true (g_file_set_contents (path, (const char *) stream->data, stream->len, NULL));
  return path;
}

static HlSession *
run (HlSession *session)
{
  g_autoptr (GError) error = NULL;

  hl_session_run (session, NULL, &error);
  g_assert_no_error (error);
  return session;
}

HlSession *
open_recording (const char *path)
{
  return run (hl_session_new_for_path (path, NULL));
}

HlSession *
open_piped (GByteArray *stream, guint64 bound_bytes)
{
  g_autoptr (GSubprocess) cat = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "cat",
                                                  stream_write (stream, "piped"), NULL);
  g_autofree char *path = g_strdup_printf (
      "/proc/self/fd/%d",
      g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (g_subprocess_get_stdout_pipe (cat))));
  HlSession *session = hl_session_new_for_path (path, NULL);

  g_assert_true (hl_session_is_live (session));
  hl_session_enable_spool_full (session, bound_bytes);
  return run (session);
}

HlSnapshot *
get_snapshot (HlSession *session)
{
  HlSnapshot *snapshot = hl_profile_dup_snapshot (hl_session_get_profile (session));

  g_test_queue_destroy ((GDestroyNotify) hl_snapshot_unref, snapshot);
  return snapshot;
}

HlSnapshot *
load (const char *path)
{
  g_autoptr (HlSession) session = open_recording (path);

  return get_snapshot (session);
}

const char *
save_as (HlSession *session, const char *name, HlSaveOptions options)
{
  g_autoptr (GError) error = NULL;
  const char *path = hl_test_path (name);

  hl_session_save (session, path, &options, NULL, &error);
  g_assert_no_error (error);
  return path;
}

JsonArray *
get_event_rows (const char *const *argv, guint event)
{
  g_autofree char *text = hl_test_outputv (argv);
  JsonArray *list = json_object_get_array_member (hl_test_parse_json (text), "events");

  return json_object_get_array_member (json_array_get_object_element (list, event), "rows");
}

JsonObject *
find_row (JsonArray *rows, const char *key, const char *value)
{
  for (guint i = 0; i < json_array_get_length (rows); i++)
    {
      JsonObject *row = json_array_get_object_element (rows, i);

      if (g_strcmp0 (json_object_get_string_member (row, key), value) == 0)
        return row;
    }
  return NULL;
}

guint
find_line (const char *file, const char *marker)
{
  g_autofree char *text = NULL;
  guint line = 1;

  g_assert_true (g_file_get_contents (g_test_get_filename (G_TEST_DIST, "store", file, NULL), &text,
                                      NULL, NULL));

  const char *found = strstr (text, marker);
  g_assert_nonnull (found);
  for (const char *at = text; at < found; at++)
    line += *at == '\n';
  return line;
}
