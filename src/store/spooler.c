#include "store/spooler.h"

#include "store/transcript.h"

#define BATCH_BYTES 262144

struct HlSpooler
{
  HlSpool *spool;
  HlReader *reader;
  HlTranscript *transcript;
  HlSpoolFullFunc full;
  gpointer data;
  GByteArray *records, *tasks;
  gboolean has_samples;
};

HlSpooler *
hl_spooler_new (HlSpool *spool, HlReader *reader, HlSpoolFullFunc full, gpointer data)
{
  HlSpooler *spooler = g_new (HlSpooler, 1);

  *spooler = (HlSpooler){
    spool, reader, hl_transcript_new (reader), full, data, g_byte_array_new (), g_byte_array_new ()
  };
  return spooler;
}

static GBytes *
dup_header (HlSpooler *spooler)
{
  GByteArray *out = g_byte_array_new ();
  guint n_events;
  const HlEncodedEvent *events = hl_transcript_get_events (spooler->transcript, &n_events);

  hl_encode_pipe_header (out);
  hl_encode_events (out, events, n_events);
  hl_encode_info (out, hl_reader_get_info (spooler->reader));
  return g_byte_array_free_to_bytes (out);
}

static void
flush (HlSpooler *spooler)
{
  g_autoptr (GBytes) header = dup_header (spooler);

  hl_spool_set_header (spooler->spool, header);
  hl_transcript_add_losses (spooler->transcript, spooler->records);
  if (spooler->records->len == 0)
    return;

  hl_encode_finished_round (spooler->records);
  if (spooler->tasks->len > 0)
    hl_encode_finished_round (spooler->tasks);
  if (!hl_spool_append (spooler->spool, spooler->records, spooler->tasks, spooler->has_samples))
    spooler->full (spooler->data);

  g_byte_array_set_size (spooler->records, 0);
  g_byte_array_set_size (spooler->tasks, 0);
  spooler->has_samples = FALSE;
}

void
hl_spooler_free (HlSpooler *spooler)
{
  flush (spooler);
  hl_transcript_free (spooler->transcript);
  g_byte_array_unref (spooler->records);
  g_byte_array_unref (spooler->tasks);
  g_free (spooler);
}

void
hl_spooler_add (const HlRecord *record, gpointer data)
{
  HlSpooler *spooler = data;
  guint start = spooler->records->len;

  if (record->type != HL_RECORD_CAUGHT_UP)
    {
      hl_transcript_add (spooler->transcript, record, spooler->records);
      if (hl_record_describes_tasks (record))
        g_byte_array_append (spooler->tasks, spooler->records->data + start,
                             spooler->records->len - start);
      else if (record->type == PERF_RECORD_SAMPLE || record->tid > 0)
        spooler->has_samples = TRUE;
    }
  if (record->type == HL_RECORD_CAUGHT_UP || spooler->records->len >= BATCH_BYTES)
    flush (spooler);
}
