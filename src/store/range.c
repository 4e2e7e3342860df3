#include "store/range.h"

#include "perfdata/off-cpu.h"

struct HlRange
{
  HlTranscript *transcript;
  HlReader *reader;
  guint64 from_ns, to_ns;
  gboolean entered, left;
  gboolean was_watching; /* for waits, as of the previous record */
  GHashTable *waits;     /* by tid: the records with which it left the CPU, moved to @from_ns */
};

HlRange *
hl_range_new (HlTranscript *transcript, HlReader *reader, guint64 from_ns, guint64 to_ns)
{
  HlRange *range = g_new (HlRange, 1);

  *range = (HlRange){ transcript, reader, from_ns, to_ns };
  range->waits = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_byte_array_unref);
  return range;
}

void
hl_range_free (HlRange *range)
{
  g_hash_table_unref (range->waits);
  g_free (range);
}

static gboolean
is_off_cpu (HlRange *range, const HlRecord *record)
{
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (range->reader, &n_events);

  return hl_record_is_switch (record)
         || (record->type == PERF_RECORD_SAMPLE && hl_event_is_off_cpu (&events[record->event]));
}

static void
follow_waits (HlRange *range, const HlRecord *record)
{
  gpointer tid = GINT_TO_POINTER (record->tid);
  gboolean is_sample = record->type == PERF_RECORD_SAMPLE;

  if (hl_record_stops_watching (record))
    {
      g_hash_table_remove_all (range->waits);
      return;
    }
  if (is_sample || !(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
    g_hash_table_remove (range->waits, tid);
  if (is_sample || record->misc & PERF_RECORD_MISC_SWITCH_OUT)
    {
      HlRecord moved = *record;

      moved.time_ns = range->from_ns;
      if (!g_hash_table_contains (range->waits, tid))
        g_hash_table_insert (range->waits, tid, g_byte_array_new ());
      hl_transcript_add (range->transcript, &moved, g_hash_table_lookup (range->waits, tid));
    }
}

static void
append_wait (gpointer tid, gpointer wait, gpointer out)
{
  g_byte_array_append (out, ((GByteArray *) wait)->data, ((GByteArray *) wait)->len);
}

void
hl_range_add (HlRange *range, const HlRecord *record, GByteArray *out)
{
  gboolean inside = record->time_ns >= range->from_ns && record->time_ns < range->to_ns;

  if (!range->entered && record->time_ns >= range->from_ns)
    {
      HlRecord start = hl_record_new_heartbeat (range->from_ns, TRUE);

      range->entered = TRUE;
      if (range->was_watching)
        hl_transcript_add (range->transcript, &start, out);
      g_hash_table_foreach (range->waits, append_wait, out);
    }
  if (!range->left && record->time_ns >= range->to_ns && range->was_watching)
    {
      HlRecord end = hl_record_new_heartbeat (range->to_ns, FALSE);

      range->left = TRUE;
      hl_transcript_add (range->transcript, &end, out);
    }

  if (hl_record_is_switch (record))
    range->was_watching = !hl_record_stops_watching (record);
  if (inside || (hl_record_describes_tasks (record) && record->time_ns < range->to_ns))
    hl_transcript_add (range->transcript, record, out);
  else if (!range->entered && is_off_cpu (range, record))
    follow_waits (range, record);
  hl_transcript_add_losses (range->transcript, inside ? out : NULL);
}
