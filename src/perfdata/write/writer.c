#include "perfdata/write/writer.h"

#include "base/errno-error.h"
#include "perfdata/format.h"
#include "perfdata/write/tracing.h"

#include <unistd.h>
#include <zstd.h>

#define HEADER_SIZE 104
#define ATTR_ENTRY_SIZE (HL_ENCODED_ATTR_SIZE + 16)
#define N_FEATURES 256
#define COMPRESSION_LEVEL 3

/* Even incompressible, this much fits one record. */
#define MAX_SLICE_BYTES 60000
/* perf unpacks each record into a buffer of this size, after the rest of a straddling record. */
#define UNPACK_BUFFER_BYTES 131072

struct HlWriter
{
  int fd;
  ZSTD_CCtx *compressor; /* NULL for none */
  guint n_events;
  guint64 attrs_offset, data_offset, offset;
  guint64 n_record_bytes;
  GBytes *features[N_FEATURES];
};

HlWriter *
hl_writer_new (int fd, gboolean compress)
{
  HlWriter *writer = g_new0 (HlWriter, 1);

  writer->fd = fd;
  if (compress)
    {
      writer->compressor = ZSTD_createCCtx ();
      ZSTD_CCtx_setParameter (writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    }
  return writer;
}

void
hl_writer_free (HlWriter *writer)
{
  for (guint i = 0; i < N_FEATURES; i++)
    g_clear_pointer (&writer->features[i], g_bytes_unref);
  ZSTD_freeCCtx (writer->compressor);
  g_free (writer);
}

void
hl_writer_set_feature (HlWriter *writer, guint8 number, GBytes *contents)
{
  g_clear_pointer (&writer->features[number], g_bytes_unref);
  writer->features[number] = g_bytes_ref (contents);
}

static void
take_feature (HlWriter *writer, guint8 number, GByteArray *contents)
{
  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (contents);

  hl_writer_set_feature (writer, number, bytes);
}

static gboolean
write_bytes (HlWriter *writer, gconstpointer bytes, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize n_written =
          pwrite (writer->fd, (const char *) bytes + done, size - done, writer->offset);

      if (n_written < 0)
        return hl_set_error_from_errno (error);
      done += n_written;
      writer->offset += n_written;
    }
  return TRUE;
}

static void
describe_events (HlWriter *writer, const HlEncodedEvent *events, guint n_events)
{
  GByteArray *out = g_byte_array_new ();

  hl_encode_u32 (out, n_events);
  hl_encode_u32 (out, HL_ENCODED_ATTR_SIZE);
  for (guint i = 0; i < n_events; i++)
    {
      hl_encode_attr (out, &events[i].attr);
      hl_encode_u32 (out, events[i].n_ids);
      hl_encode_string (out, events[i].name);
      g_byte_array_append (out, (const guint8 *) events[i].ids, events[i].n_ids * sizeof (guint64));
    }
  take_feature (writer, HL_FEATURE_EVENT_DESC, out);

  out = g_byte_array_new ();
  if (hl_encode_tracing_data (out, events, n_events))
    take_feature (writer, HL_FEATURE_TRACING_DATA, out);
  else
    g_byte_array_unref (out);
}

gboolean
hl_writer_begin (HlWriter *writer, const HlEncodedEvent *events, guint n_events, GError **error)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  guint64 ids_offset = HEADER_SIZE;

  hl_encode_zeros (out, HEADER_SIZE);
  for (guint i = 0; i < n_events; i++)
    g_byte_array_append (out, (const guint8 *) events[i].ids, events[i].n_ids * sizeof (guint64));

  writer->n_events = n_events;
  writer->attrs_offset = out->len;
  for (guint i = 0; i < n_events; i++)
    {
      hl_encode_attr (out, &events[i].attr);
      hl_encode_u64 (out, ids_offset);
      hl_encode_u64 (out, events[i].n_ids * sizeof (guint64));
      ids_offset += events[i].n_ids * sizeof (guint64);
    }
  writer->data_offset = out->len;

  describe_events (writer, events, n_events);
  return write_bytes (writer, out->data, out->len, error);
}

/* All slices continue one zstd stream. Their records are not padded: perf would unpack that too. */
static gboolean
write_slice (HlWriter *writer, const guint8 *bytes, gsize size, GError **error)
{
  struct
  {
    struct perf_event_header header;
    guint8 body[ZSTD_COMPRESSBOUND (MAX_SLICE_BYTES)];
  } record;
  ZSTD_inBuffer input = { bytes, size, 0 };
  ZSTD_outBuffer output = { record.body, sizeof record.body, 0 };
  gsize left = ZSTD_compressStream2 (writer->compressor, &output, &input, ZSTD_e_flush);

  if (left != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, ZSTD_getErrorName (left));
      return FALSE;
    }
  record.header = (struct perf_event_header){ .type = HL_RECORD_COMPRESSED,
                                              .size = sizeof record.header + output.pos };
  return write_bytes (writer, &record, record.header.size, error);
}

gboolean
hl_writer_add (HlWriter *writer, const GByteArray *records, GError **error)
{
  g_autoptr (GByteArray) round = g_byte_array_new ();

  writer->n_record_bytes += records->len;
  if (writer->compressor == NULL)
    {
      if (!write_bytes (writer, records->data, records->len, error))
        return FALSE;
    }
  else
    for (guint at = 0; at < records->len; at += MAX_SLICE_BYTES)
      if (!write_slice (writer, records->data + at, MIN (records->len - at, MAX_SLICE_BYTES),
                        error))
        return FALSE;

  hl_encode_finished_round (round);
  return write_bytes (writer, round->data, round->len, error);
}

static void
describe_recording (HlWriter *writer, const HlRecordingInfo *info, guint64 data_size)
{
  for (guint number = 0; number < N_FEATURES; number++)
    {
      g_autoptr (GByteArray) out = g_byte_array_new ();

      if (hl_encode_info_feature (out, info, number))
        take_feature (writer, number, g_steal_pointer (&out));
    }

  if (writer->compressor != NULL)
    {
      GByteArray *out = g_byte_array_new ();

      hl_encode_u32 (out, 0); /* version */
      hl_encode_u32 (out, 1); /* zstd */
      hl_encode_u32 (out, COMPRESSION_LEVEL);
      hl_encode_u32 (out, writer->n_record_bytes / MAX (data_size, 1));
      hl_encode_u32 (out, UNPACK_BUFFER_BYTES);
      take_feature (writer, HL_FEATURE_COMPRESSED, out);
    }
}

static gboolean
write_features (HlWriter *writer, GError **error)
{
  g_autoptr (GByteArray) table = g_byte_array_new ();
  guint64 offset = writer->offset;

  for (guint i = 0; i < N_FEATURES; i++)
    if (writer->features[i] != NULL)
      offset += 16;
  for (guint i = 0; i < N_FEATURES; i++)
    if (writer->features[i] != NULL)
      {
        hl_encode_u64 (table, offset);
        hl_encode_u64 (table, g_bytes_get_size (writer->features[i]));
        offset += g_bytes_get_size (writer->features[i]);
      }

  if (!write_bytes (writer, table->data, table->len, error))
    return FALSE;
  for (guint i = 0; i < N_FEATURES; i++)
    if (writer->features[i] != NULL
        && !write_bytes (writer, g_bytes_get_data (writer->features[i], NULL),
                         g_bytes_get_size (writer->features[i]), error))
      return FALSE;
  return TRUE;
}

gboolean
hl_writer_finish (HlWriter *writer, const HlRecordingInfo *info, GError **error)
{
  guint64 data_size = writer->offset - writer->data_offset;
  struct
  {
    guint64 magic, size, attr_entry_size;
    struct
    {
      guint64 offset, size;
    } attrs, data, event_types;
    guint64 features[N_FEATURES / 64];
  } header = {
    .magic = HL_PERF_MAGIC,
    .size = HEADER_SIZE,
    .attr_entry_size = ATTR_ENTRY_SIZE,
    .attrs = { writer->attrs_offset, writer->n_events * ATTR_ENTRY_SIZE },
    .data = { writer->data_offset, data_size },
  };

  describe_recording (writer, info, data_size);
  for (guint i = 0; i < N_FEATURES; i++)
    if (writer->features[i] != NULL)
      header.features[i / 64] |= G_GUINT64_CONSTANT (1) << i % 64;

  if (!write_features (writer, error))
    return FALSE;
  writer->offset = 0;
  return write_bytes (writer, &header, sizeof header, error);
}
