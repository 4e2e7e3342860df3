#include "perfdata/read/scanner.h"

#include "perfdata/read/bounds.h"

#include <glib/gi18n.h>

#define STEP_BYTES HL_MIB

/* Each header tells where the next one is, so without a guess every cache miss would wait for the
 * one before. Samples with stack copies, which are the far-flung ones, all have one size. */
#define PREFETCH_RECORDS 8
#define PREFETCH_BYTES 4096

void
hl_scanner_clear (HlScanner *scanner)
{
  hl_framer_clear (&scanner->framer);
  g_clear_pointer (&scanner->expander, hl_expander_free);
}

static inline gboolean
next_record (HlScanner *scanner, HlRawRecord *record)
{
  if (scanner->expanding)
    {
      if (hl_expander_next (scanner->expander, record))
        return TRUE;
      if (hl_expander_get_failure (scanner->expander) != NULL)
        return FALSE;
      scanner->expanding = FALSE;
    }
  return hl_framer_next (&scanner->framer, record);
}

static HlScanResult
explain_stop (HlScanner *scanner)
{
  if (scanner->expanding)
    hl_header_note_damage (scanner->header, hl_expander_get_failure (scanner->expander));
  else if (scanner->framer.broken)
    hl_header_note_damage (scanner->header,
                           _ ("A record is damaged. Everything after it is missing."));
  else
    return HL_SCAN_STARVED;
  return HL_SCAN_BROKEN;
}

static gboolean
is_compressed (const HlRawRecord *record)
{
  return record->type == HL_RECORD_COMPRESSED || record->type == HL_RECORD_COMPRESSED2;
}

static void
start_expanding (HlScanner *scanner, const HlRawRecord *record)
{
  if (scanner->expander == NULL)
    scanner->expander = hl_expander_new (scanner->framer.swap);
  hl_expander_feed (scanner->expander, record);
  scanner->expanding = TRUE;
}

static HlScanResult
scan (HlScanner *scanner, GError **error)
{
  guint64 *n_records = scanner->header->info.n_records;
  HlRawRecord record;

  for (gsize n_bytes = 0; n_bytes < STEP_BYTES; n_bytes += record.size)
    {
      if (!next_record (scanner, &record))
        return explain_stop (scanner);
      if (record.type < HL_N_RECORD_TYPES)
        n_records[record.type]++;

      if (G_LIKELY (record.type < HL_RECORD_FIRST_USER_TYPE))
        {
          __builtin_prefetch (
              (const void *) ((guintptr) record.data
                              + MAX (PREFETCH_RECORDS * record.size, PREFETCH_BYTES)));
          scanner->last_time = hl_order_add (scanner->order, &record);
        }
      else if (record.type == HL_RECORD_FINISHED_ROUND)
        return HL_SCAN_FINISHED_ROUND;
      else if (is_compressed (&record) && !scanner->expanding)
        start_expanding (scanner, &record);
      else if (!hl_header_take_record (scanner->header, &record, error))
        return HL_SCAN_FAILED;
    }
  return HL_SCAN_PAUSED;
}

HlScanResult
hl_scanner_step (HlScanner *scanner, GError **error)
{
  const guint8 *start = scanner->framer.at;
  HlScanResult result = scan (scanner, error);

  hl_order_commit (scanner->order);
  if (scanner->framer.backing.mapping != NULL)
    hl_mapping_use (scanner->framer.backing.mapping, start, scanner->framer.at - start);
  return result;
}

gboolean
hl_scanner_finish (HlScanner *scanner)
{
  HlRawRecord record;

  if (scanner->finished)
    return FALSE;
  scanner->finished = TRUE;
  if (hl_framer_is_cut (&scanner->framer)
      || (scanner->expander != NULL && hl_expander_is_cut (scanner->expander)))
    hl_header_note_damage (scanner->header, _ ("The recording stops in the middle of a record. "
                                               "Everything after that point is missing."));

  if (!hl_framer_get_cut_record (&scanner->framer, &record) || !is_compressed (&record))
    return FALSE;
  start_expanding (scanner, &record);
  return TRUE;
}
