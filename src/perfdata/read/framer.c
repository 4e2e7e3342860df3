#include "perfdata/read/framer.h"

#include "perfdata/read/bounds.h"

/* perf's TRACING_DATA record is a bare count, and the data follows. simpleperf's holds the data. */
#define BARE_TRACING_RECORD_SIZE 16

void
hl_framer_clear (HlFramer *framer)
{
  g_clear_pointer (&framer->backing.block, g_bytes_unref);
  g_clear_pointer (&framer->partial, g_byte_array_unref);
  g_clear_pointer (&framer->assembled, g_bytes_unref);
}

static void
skip (HlFramer *framer)
{
  gsize n_skipped = MIN (framer->n_to_skip, (gsize) (framer->end - framer->at));

  framer->at += n_skipped;
  framer->n_to_skip -= n_skipped;
}

void
hl_framer_feed (HlFramer *framer, HlBacking backing, const guint8 *data, gsize size)
{
  if (size == 0)
    return;
  if (backing.block != NULL)
    g_bytes_ref (backing.block);
  g_clear_pointer (&framer->backing.block, g_bytes_unref);
  framer->backing = backing;
  framer->at = data;
  framer->end = data + size;
  skip (framer);
}

gboolean
hl_framer_is_cut (const HlFramer *framer)
{
  static const char message_start[] = "[ perf record: ";
  const GByteArray *partial = framer->partial;

  if (partial == NULL)
    return framer->n_to_skip > 0;

  /* With standard error in the same pipe, perf's summary follows a whole recording. */
  return partial->len < strlen (message_start)
         || memcmp (partial->data, message_start, strlen (message_start)) != 0;
}

gboolean
hl_framer_get_cut_record (const HlFramer *framer, HlRawRecord *record)
{
  if (framer->partial == NULL || framer->partial->len < HL_RECORD_HEADER_SIZE)
    return FALSE;
  hl_raw_record_load_header (record, framer->partial->data, framer->swap);
  record->size = framer->partial->len;
  return TRUE;
}

/* Returns how many bytes the record at @data needs, as far as the first @available tell; 0 if its
 * size is impossible. @record is set once that many are available. */
static guint64
measure (const guint8 *data, gsize available, gboolean swap, HlRawRecord *record)
{
  if (available < HL_RECORD_HEADER_SIZE)
    return HL_RECORD_HEADER_SIZE;
  hl_raw_record_load_header (record, data, swap);

  guint64 size = record->size;
  if (record->type >= HL_RECORD_SIMPLEPERF_FIRST && record->type <= HL_RECORD_SIMPLEPERF_LAST)
    size |= (guint32) record->misc << 16;
  else if (record->type == HL_RECORD_TRACING_DATA
           && size <= MIN (BARE_TRACING_RECORD_SIZE, available)
           && size >= HL_RECORD_HEADER_SIZE + sizeof (guint32))
    size += hl_load_u32 (data + HL_RECORD_HEADER_SIZE, swap);

  if (size < HL_RECORD_HEADER_SIZE || size > HL_MAX_RECORD_BYTES)
    return 0;
  record->size = size;
  return size;
}

static gboolean
give_up (HlFramer *framer)
{
  framer->broken = TRUE;
  framer->at = framer->end;
  return FALSE;
}

static gboolean
assemble (HlFramer *framer, HlRawRecord *record)
{
  GByteArray *partial = framer->partial;
  guint64 size;

  while ((size = measure (partial->data, partial->len, framer->swap, record)) > partial->len)
    {
      gsize n_new = MIN (size - partial->len, (gsize) (framer->end - framer->at));

      if (n_new == 0)
        return FALSE;
      g_byte_array_append (partial, framer->at, n_new);
      framer->at += n_new;
    }
  if (size == 0)
    return give_up (framer);

  g_clear_pointer (&framer->assembled, g_bytes_unref);
  framer->assembled = g_byte_array_free_to_bytes (g_steal_pointer (&framer->partial));
  record->data = g_bytes_get_data (framer->assembled, NULL);
  record->backing = (HlBacking){ .block = framer->assembled };
  return TRUE;
}

static gboolean
find_record (HlFramer *framer, HlRawRecord *record)
{
  gsize left = framer->end - framer->at;

  if (framer->partial != NULL)
    return assemble (framer, record);
  if (left == 0)
    return FALSE;

  guint64 size = measure (framer->at, left, framer->swap, record);
  if (size == 0)
    return give_up (framer);
  if (size > left)
    {
      framer->partial = g_byte_array_new ();
      return assemble (framer, record);
    }
  record->backing = framer->backing;
  framer->at += size;
  return TRUE;
}

gboolean
hl_framer_next_slowly (HlFramer *framer, HlRawRecord *record)
{
  if (framer->broken || !find_record (framer, record))
    return FALSE;

  if (record->type == HL_RECORD_AUXTRACE)
    {
      HlCursor body = hl_raw_record_get_body (record, framer->swap);

      framer->n_to_skip = hl_cursor_u64 (&body);
      skip (framer);
    }
  return TRUE;
}
