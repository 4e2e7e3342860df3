#include "perfdata/reader.h"

#include "base/text.h"
#include "perfdata/read/deferred.h"
#include "perfdata/read/group-reads.h"
#include "perfdata/read/intake.h"
#include "perfdata/read/sample.h"
#include "perfdata/read/side-band.h"
#include "perfdata/record-names.h"

#include <glib/gi18n.h>

#define RECORDS_PER_CANCEL_CHECK 1024

struct HlReader
{
  char *path;
  HlInput *input;
  HlIntake *intake; /* NULL once all input has been scanned */
  GError *failure;  /* reported after the records that came before it */
  gboolean drained;
  guint64 n_taken, n_malformed;

  /* perf repeats the total of the LOST records at the end, by event. */
  guint64 n_lost_from_rings, n_lost_in_totals, n_lost_by_hardware;

  HlHeader header;
  HlOrder order;
  HlGroupReads group;
  HlDeferred deferred;
  const HlRecord *postponed; /* follows the deferred samples that it has made ready */
  HlSideBand side_band;
  HlSampleScratch scratch;
};

static void
name_culprit (const char *path, GError **error)
{
  if (path == NULL || error == NULL || g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  g_autofree char *name = hl_text_dup_printable (path, -1);
  if (g_str_equal (path, "-"))
    g_prefix_error (error, _ ("Cannot read standard input: "));
  else
    g_prefix_error (error, _ ("Cannot open “%s”: "), name);
}

static HlReader *
new_for_input (HlInput *input, GError **error)
{
  g_autoptr (HlReader) reader = g_new0 (HlReader, 1);

  reader->input = input;
  reader->order.events = &reader->header.events;
  reader->intake = hl_intake_new (input, &reader->header, &reader->order, error);
  return reader->intake != NULL ? g_steal_pointer (&reader) : NULL;
}

HlReader *
hl_reader_new_for_path (const char *path, GCancellable *cancellable, GError **error)
{
  HlInput *input = hl_input_new_for_path (path, cancellable, error);
  HlReader *reader = input != NULL ? new_for_input (input, error) : NULL;

  if (reader != NULL)
    reader->path = g_strdup (path);
  else
    name_culprit (path, error);
  return reader;
}

HlReader *
hl_reader_new_for_chunks (HlChunkFunc next_chunk, gpointer data)
{
  return new_for_input (hl_input_new_for_chunks (next_chunk, data), NULL);
}

void
hl_reader_free (HlReader *reader)
{
  hl_deferred_clear (&reader->deferred);
  hl_group_reads_clear (&reader->group);
  g_clear_pointer (&reader->intake, hl_intake_free);
  hl_order_clear (&reader->order);
  hl_header_clear (&reader->header);
  hl_input_free (reader->input);
  g_clear_error (&reader->failure);
  g_free (reader->path);
  g_free (reader);
}

static inline const HlRecord *
accept_sample (HlReader *reader, const HlRecord *sample)
{
  HlRecordingInfo *info = &reader->header.info;

  reader->header.events.events[sample->event].n_samples++;
  if (G_UNLIKELY (info->first_sample_ns == 0 || sample->time_ns < info->first_sample_ns)
      && sample->time_ns != 0)
    info->first_sample_ns = sample->time_ns;
  info->last_sample_ns = MAX (info->last_sample_ns, sample->time_ns);

  if (G_LIKELY (!hl_sample_is_deferred (&sample->sample)))
    return sample;
  hl_deferred_hold (&reader->deferred, sample);
  return NULL;
}

static inline const HlRecord *
take_sample (HlReader *reader, const HlRawRecord *raw)
{
  HlEventTable *events = &reader->header.events;
  const HlRecord *sample = hl_sample_decode (events, raw, &reader->scratch);

  if (G_UNLIKELY (sample == NULL))
    reader->n_malformed++;
  else if (G_UNLIKELY (hl_group_reads_apply_to (&events->events[sample->event].attr)))
    hl_group_reads_start (&reader->group, sample, reader->scratch.counters);
  else
    return accept_sample (reader, sample);
  return NULL;
}

static void
count_lost (HlReader *reader, const HlRecord *record, HlCursor body)
{
  HlEventInfo *event = &reader->header.events.events[record->event];

  if (record->type == PERF_RECORD_LOST)
    {
      hl_cursor_u64 (&body);
      reader->n_lost_from_rings += hl_cursor_u64 (&body);
    }
  else if (!(record->misc & HL_MISC_LOST_TO_FILTER))
    {
      guint64 count = hl_cursor_u64 (&body);
      gboolean is_total = record->time_ns == 0 && (event->attr.read_format & PERF_FORMAT_LOST);

      event->n_lost_samples += count;
      *(is_total ? &reader->n_lost_in_totals : &reader->n_lost_by_hardware) += count;
    }
  reader->header.info.n_lost =
      MAX (reader->n_lost_from_rings, reader->n_lost_in_totals) + reader->n_lost_by_hardware;
}

/* The thread's samples belong to the program that it is leaving, so they cannot wait any longer. */
static const HlRecord *
leave_program (HlReader *reader, const HlRecord *record, gint32 tid)
{
  hl_deferred_abandon (&reader->deferred, tid);
  reader->postponed = record;
  return NULL;
}

static const HlRecord *
take_side_band (HlReader *reader, const HlRawRecord *raw)
{
  HlHeader *header = &reader->header;
  HlRecord *record = &reader->side_band.record;
  HlCursor body = hl_raw_record_get_body (raw, header->events.swap);

  if (!hl_side_band_decode (&reader->side_band, &header->events, raw))
    {
      reader->n_malformed++;
      return NULL;
    }
  switch (record->type)
    {
    case PERF_RECORD_MMAP:
      hl_build_ids_apply (&header->build_ids, &record->map);
      record->map.executable |= header->has_bytecode_frames;
      return record;
    case PERF_RECORD_COMM:
      return record->comm.exec ? leave_program (reader, record, record->comm.tid) : record;
    case PERF_RECORD_EXIT:
      return leave_program (reader, record, record->task.tid);
    case PERF_RECORD_FORK:
    case PERF_RECORD_KSYMBOL:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      return record;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
      count_lost (reader, record, body);
      return NULL;
    case PERF_RECORD_THROTTLE:
      header->info.n_throttled++;
      return NULL;
    case HL_RECORD_CALLCHAIN_DEFERRED:
      hl_deferred_complete (&reader->deferred, record->tid, body);
      return NULL;
    default:
      header->info.n_unknown_records += hl_record_type_get_name (raw->type) == NULL;
      return NULL;
    }
}

static inline const HlRecord *
take_record (HlReader *reader, const HlRawRecord *raw)
{
  if (G_UNLIKELY (reader->header.events.n_events == 0))
    {
      reader->n_malformed++;
      return NULL;
    }
  return raw->type == PERF_RECORD_SAMPLE ? take_sample (reader, raw) : take_side_band (reader, raw);
}

/* One stored record can give rise to several. */
static inline gboolean
has_backlog (const HlReader *reader)
{
  return hl_deferred_has_ready (&reader->deferred) || reader->postponed != NULL
         || reader->group.leader != NULL;
}

static const HlRecord *
take_backlog (HlReader *reader)
{
  if (hl_deferred_has_ready (&reader->deferred))
    return hl_deferred_next (&reader->deferred);
  if (reader->postponed != NULL)
    return g_steal_pointer (&reader->postponed);

  const HlRecord *member = hl_group_reads_next (&reader->group, &reader->header.events);
  return member != NULL ? accept_sample (reader, member) : NULL;
}

static const HlRecord *
take_input (HlReader *reader, GCancellable *cancellable)
{
  static const HlRecord caught_up = {
    .type = HL_RECORD_CAUGHT_UP, .pid = -1, .tid = -1, .cpu = -1
  };
  HlIntakeResult result = hl_intake_step (reader->intake, cancellable, &reader->failure);

  if (result == HL_INTAKE_ENDED)
    {
      g_clear_pointer (&reader->intake, hl_intake_free);
      hl_order_release_all (&reader->order);
    }
  return result == HL_INTAKE_CAUGHT_UP ? &caught_up : NULL;
}

static void
note_final_damage (HlReader *reader)
{
  HlHeader *header = &reader->header;

  for (guint i = 0; i < reader->input->files->len; i++)
    if (hl_mapping_has_changed (reader->input->files->pdata[i]))
      header->info.damage = _ ("The file changed while it was being read, so samples may be "
                               "missing or wrong. Open it again.");

  if (reader->n_malformed > 0)
    {
      g_autofree char *count = hl_text_format_count ((double) reader->n_malformed);
      g_autofree char *message = g_strdup_printf (
          ngettext ("%s record is damaged and was left out.",
                    "%s records are damaged and were left out.", reader->n_malformed),
          count);

      hl_header_note_damage (header, message);
    }
}

static void
finish (HlReader *reader)
{
  reader->drained = TRUE;
  hl_deferred_abandon_all (&reader->deferred);
  note_final_damage (reader);
  for (guint i = 0; i < reader->input->files->len; i++)
    {
      hl_mapping_keep (reader->input->files->pdata[i], NULL);
      hl_mapping_release (reader->input->files->pdata[i]);
    }

  if (reader->failure == NULL && reader->header.events.n_events == 0)
    g_set_error_literal (&reader->failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("It ends before it has described any event"));
  if (reader->failure != NULL)
    name_culprit (reader->path, &reader->failure);
}

/* A stream is cancelled where it waits, and first hands out all that it has received. */
static gboolean
is_cancelled (const HlReader *reader, GCancellable *cancellable, GError **error)
{
  return !hl_reader_is_stream (reader) && g_cancellable_set_error_if_cancelled (cancellable, error);
}

const HlRecord *
hl_reader_next (HlReader *reader, GCancellable *cancellable, GError **error)
{
  const HlRecord *record = NULL;
  HlRawRecord raw;

  while (record == NULL)
    {
      if (G_UNLIKELY (has_backlog (reader)))
        record = take_backlog (reader);
      else if (G_LIKELY (hl_order_next (&reader->order, &raw)))
        {
          if (G_UNLIKELY (++reader->n_taken % RECORDS_PER_CANCEL_CHECK == 0)
              && is_cancelled (reader, cancellable, error))
            return NULL;
          record = take_record (reader, &raw);
        }
      else if (is_cancelled (reader, cancellable, error))
        return NULL;
      else if (reader->intake != NULL)
        record = take_input (reader, cancellable);
      else if (!reader->drained)
        finish (reader);
      else
        {
          if (reader->failure != NULL)
            g_propagate_error (error, g_steal_pointer (&reader->failure));
          return NULL;
        }
    }
  return record;
}

gboolean
hl_reader_is_stream (const HlReader *reader)
{
  return reader->input->files->len == 0;
}

/* Scanning can be far ahead of the records handed out, and it is those that take the time. */
double
hl_reader_get_progress (const HlReader *reader)
{
  double scanned = reader->intake != NULL ? hl_intake_get_progress (reader->intake) : 1;
  guint64 n_queued = 0;

  for (guint type = 0; type < HL_RECORD_FIRST_USER_TYPE; type++)
    n_queued += reader->header.info.n_records[type];
  return n_queued > 0 ? scanned * MIN ((double) reader->n_taken / (double) n_queued, 1) : scanned;
}

const HlRecordingInfo *
hl_reader_get_info (const HlReader *reader)
{
  return &reader->header.info;
}

const HlEventInfo *
hl_reader_get_events (const HlReader *reader, guint *n_events)
{
  *n_events = reader->header.events.n_events;
  return reader->header.events.events;
}

GBytes *
hl_reader_get_feature (HlReader *reader, guint number)
{
  return hl_header_get_feature (&reader->header, number);
}

GBytes *
hl_reader_get_kallsyms (const HlReader *reader)
{
  return reader->header.kallsyms;
}
