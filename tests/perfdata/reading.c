#include "perfdata/sketch.h"

#define U64 "%" G_GUINT64_FORMAT
#define X64 "%" G_GINT64_MODIFIER "x"

static void
describe_address (GString *line, guint64 address)
{
  if (address == PERF_CONTEXT_KERNEL || address == PERF_CONTEXT_USER)
    g_string_append (line, address == PERF_CONTEXT_KERNEL ? " K" : " U");
  else
    g_string_append_printf (line, " " X64, address);
}

static void
describe_sample (GString *line, const HlSampleRecord *sample)
{
  g_string_append_printf (line, "sample " X64, sample->ip);
  if (sample->period != 1)
    g_string_append_printf (line, " x" U64, sample->period);
  if (sample->callchain_length > 0)
    g_string_append (line, " via");
  for (guint i = 0; i < sample->callchain_length; i++)
    describe_address (line, sample->callchain[i]);
  if (sample->stack_end == HL_STACK_NO_UNWIND_INFO)
    g_string_append (line, " cut");
}

static void
describe_map (GString *line, const HlMapRecord *map)
{
  g_string_append_printf (line, "%s " X64 "+" X64 " %s", map->executable ? "map" : "data",
                          map->start, map->length, map->path);
  if (map->inode != 0)
    g_string_append_printf (line, " inode " U64, map->inode);
  if (map->build_id_size > 0)
    g_string_append_printf (line, " id %.*s/%u", map->build_id_size, map->build_id,
                            map->build_id_size);
}

char *
reading_describe_record (const HlRecord *record)
{
  GString *line = g_string_new (NULL);

  g_string_append_printf (line, U64 " ", record->time_ns);
  if (record->event != 0)
    g_string_append_printf (line, "#%u ", record->event);
  if (record->type == PERF_RECORD_SAMPLE)
    describe_sample (line, &record->sample);
  else if (record->type == PERF_RECORD_MMAP)
    describe_map (line, &record->map);
  else if (record->type == PERF_RECORD_COMM)
    g_string_append_printf (line, "%s %d %s", record->comm.exec ? "exec" : "comm", record->comm.tid,
                            record->comm.name);
  else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
    g_string_append_printf (line, "%s %d/%d of %d/%d",
                            record->type == PERF_RECORD_FORK ? "fork" : "exit", record->task.pid,
                            record->task.tid, record->task.parent_pid, record->task.parent_tid);
  else if (record->type == PERF_RECORD_KSYMBOL)
    g_string_append_printf (line, "ksymbol " X64 "+%x %s%s", record->ksymbol.start,
                            record->ksymbol.length, record->ksymbol.name,
                            record->ksymbol.unregister ? " gone" : "");
  else
    g_string_append_printf (line, "switch %d/%d", record->pid, record->tid);
  g_string_append_c (line, '\n');
  return g_string_free (line, FALSE);
}

static Reading *
read_all (HlReader *reader, GError **error)
{
  Reading *reading = g_new0 (Reading, 1);
  GString *records = g_string_new (NULL);
  const HlRecord *record;

  while (reader != NULL && (record = hl_reader_next (reader, NULL, error)) != NULL)
    if (record->type != HL_RECORD_CAUGHT_UP)
      {
        g_autofree char *line = reading_describe_record (record);

        g_string_append (records, line);
      }
  reading->records = g_string_free (records, FALSE);
  reading->error = *error != NULL ? g_strdup ((*error)->message) : NULL;
  reading->reader = reader;
  if (reader != NULL)
    {
      reading->info = hl_reader_get_info (reader);
      reading->events = hl_reader_get_events (reader, &reading->n_events);
    }
  return reading;
}

void
reading_free (Reading *reading)
{
  g_clear_pointer (&reading->reader, hl_reader_free);
  g_free (reading->records);
  g_free (reading->error);
  g_free (reading);
}

Reading *
reading_new_for_path (const char *path)
{
  g_autoptr (GError) error = NULL;

  return read_all (hl_reader_new_for_path (path, NULL, &error), &error);
}

Reading *
reading_new_for_file (GBytes *bytes)
{
  return reading_new_for_path (sketch_save (bytes, "a räkording.data"));
}

typedef struct
{
  GBytes *bytes;
  gsize offset, chunk_size;
} Chunks;

/* Each is a block of its own, so that a sanitizer sees any read beyond it. */
static GBytes *
next_chunk (gpointer data, GCancellable *cancellable, GError **error)
{
  Chunks *chunks = data;
  gsize size = MIN (chunks->chunk_size, g_bytes_get_size (chunks->bytes) - chunks->offset);

  if (size == 0)
    return NULL;
  chunks->offset += size;
  return g_bytes_new (g_bytes_get_region (chunks->bytes, 1, chunks->offset - size, size), size);
}

Reading *
reading_new_for_stream (GBytes *bytes, gsize chunk_size)
{
  g_autoptr (GError) error = NULL;
  Chunks chunks = { bytes, 0, chunk_size };

  return read_all (hl_reader_new_for_chunks (next_chunk, &chunks), &error);
}

static Reading *
check (Reading *reading, const char *expected)
{
  g_assert_cmpstr (reading->error, ==, NULL);
  g_assert_cmpstr (reading->records, ==, expected);
  g_assert_cmpstr (reading->info->damage, ==, NULL);
  return reading;
}

Reading *
sketch_expect (const Sketch *sketch, const char *expected)
{
  static const gsize chunk_sizes[] = { 1, 7, 61, 4096 };
  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (GBytes) pipe = sketch_as_pipe (sketch);

  for (gsize i = 0; i < G_N_ELEMENTS (chunk_sizes); i++)
    reading_free (check (reading_new_for_stream (pipe, chunk_sizes[i]), expected));
  reading_free (check (reading_new_for_file (pipe), expected));
  return check (reading_new_for_file (file), expected);
}
