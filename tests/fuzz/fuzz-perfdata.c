/* Reads the input as a file and as a stream, and touches every byte that the reader points to. */
#include "fuzz/harness.h"
#include "perfdata/carried-symbols.h"
#include "perfdata/reader.h"

#include <sys/mman.h>
#include <unistd.h>

/* A few kilobytes of zstd can hold millions, which would only slow the search. */
#define MAX_RECORDS 20000

static volatile guint64 sink;

static void
touch (const void *bytes, gsize size)
{
  for (gsize i = 0; bytes != NULL && i < size; i++)
    sink += ((const guint8 *) bytes)[i];
}

static void
touch_symbol (guint64 ip, guint64 size, const char *name, gpointer data)
{
  sink += strlen (name);
}

static void
touch_sample (const HlSampleRecord *sample, const struct perf_event_attr *attr)
{
  for (guint32 i = 0; i < sample->callchain_length; i++)
    sink += sample->callchain[i];
  for (int i = 0; sample->regs != NULL && i < __builtin_popcountll (attr->sample_regs_user); i++)
    sink += sample->regs[i];
  touch (sample->stack, sample->stack_size);
  touch (sample->raw, sample->raw_size);
}

static void
read_all (HlReader *reader)
{
  g_autoptr (HlCarriedSymbols) symbols = hl_carried_symbols_new (reader);
  const HlRecord *record;

  for (int i = 0; i < MAX_RECORDS && (record = hl_reader_next (reader, NULL, NULL)) != NULL; i++)
    {
      guint n_events;
      const HlEventInfo *events = hl_reader_get_events (reader, &n_events);

      g_assert (record->type == HL_RECORD_CAUGHT_UP || record->event < n_events);
      if (record->type == PERF_RECORD_SAMPLE)
        touch_sample (&record->sample, &events[record->event].attr);
      else if (record->type == PERF_RECORD_COMM)
        sink += strlen (record->comm.name);
      else if (record->type == PERF_RECORD_KSYMBOL)
        sink += strlen (record->ksymbol.name);
      else if (record->type == PERF_RECORD_MMAP && symbols != NULL)
        hl_carried_symbols_take (symbols, &record->map, touch_symbol, NULL);
    }
}

typedef struct
{
  const guint8 *data;
  gsize size, chunk_size;
} Stream;

static GBytes *
next_chunk (gpointer data, GCancellable *cancellable, GError **error)
{
  Stream *stream = data;
  gsize size = MIN (stream->chunk_size, stream->size);

  if (size == 0)
    return NULL;
  stream->data += size;
  stream->size -= size;
  return g_bytes_new (stream->data - size, size);
}

static void
read_as_file (const guint8 *data, gsize size)
{
  int fd = memfd_create ("input", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", fd);

  if (write (fd, data, size) != (gssize) size)
    g_error ("The input cannot be written");

  g_autoptr (HlReader) reader = hl_reader_new_for_path (path, NULL, NULL);
  if (reader != NULL)
    read_all (reader);
  close (fd);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  Stream stream = { data, size, 16 + size % 251 };
  g_autoptr (HlReader) reader = hl_reader_new_for_chunks (next_chunk, &stream);

  read_all (reader);
  read_as_file (data, size);
  return 0;
}
