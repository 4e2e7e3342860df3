#include "capture/stream.h"

#include "capture/preamble.h"
#include "perfdata/off-cpu.h"
#include "perfdata/read/group-reads.h"
#include "perfdata/read/sample.h"
#include "perfdata/record-filter.h"
#include "perfdata/write/encode.h"

/* Records that name tasks and maps are small, and every later sample depends on them. */
#define MAX_SIDE_BAND_BACKLOG_BYTES (HL_MAX_BACKLOG_BYTES + (64 << 20))

typedef struct
{
  struct perf_event_attr attr; /* as the stream has it */
  HlFilter *filter;            /* the terms that the kernel does not test, or NULL */
} Event;

struct HlStream
{
  HlQueue *queue;
  Event *events;
  guint n_events;
  guint off_cpu_event; /* or HL_NO_EVENT */

  HlEventTable kernel_events; /* as the rings have them */
  HlGroupReads group_reads;
  HlSampleScratch scratch;

  GHashTable *descendants;
  guint64 n_lost_by_kernel; /* as far as it has said so */
  guint64 n_dropped;        /* since the last round */
};

static guint64
get_time_ns (void)
{
  return g_get_monotonic_time () * 1000;
}

/* A sample with counter values becomes a plain sample for each of them, laid out like itself. */
static struct perf_event_attr
get_stream_attr (const HlOpenEvent *event, const HlOpenEvent *leader)
{
  struct perf_event_attr attr = event->attr;

  if (hl_group_reads_apply_to (&leader->attr))
    {
      attr.sample_type =
          (leader->attr.sample_type & ~(guint64) PERF_SAMPLE_READ) | PERF_SAMPLE_PERIOD;
      attr.sample_regs_user = leader->attr.sample_regs_user;
      attr.sample_stack_user = leader->attr.sample_stack_user;
      attr.sample_period = leader->attr.sample_period;
      attr.freq = leader->attr.freq;
    }
  attr.read_format = PERF_FORMAT_ID;
  return attr;
}

static gboolean
add_event (HlStream *stream, const HlCaptureSpec *spec, const HlOpenEvent *opened, guint index,
           GError **error)
{
  const HlOpenEvent *event = &opened[index];
  const char *filter = event->option >= 0 ? spec->filters[event->option] : "";
  HlCursor attr = hl_cursor ((const guint8 *) &event->attr, sizeof event->attr, FALSE);

  stream->events[index].attr = get_stream_attr (event, &opened[event->leader]);
  if (event->attr.context_switch)
    stream->off_cpu_event = index;

  if (*filter != '\0' && event->attr.type != PERF_TYPE_TRACEPOINT
      && !(stream->events[index].filter = hl_filter_new_for_samples (filter, event->name, error)))
    return FALSE;
  return hl_event_table_add (&stream->kernel_events, &attr, error);
}

static void
write_header (HlStream *stream, const HlCaptureSpec *spec, const HlOpenEvent *opened)
{
  GByteArray *out = hl_queue_get_buffer (stream->queue);
  g_autofree HlEncodedEvent *events = g_new (HlEncodedEvent, stream->n_events);
  g_autofree guint64 *ids = g_new (guint64, stream->n_events);

  for (guint i = 0; i < stream->n_events; i++)
    {
      ids[i] = i + 1;
      events[i] = (HlEncodedEvent){ opened[i].name, stream->events[i].attr, &ids[i], 1 };
    }
  hl_encode_pipe_header (out);
  hl_encode_events (out, events, stream->n_events);
  hl_preamble_add_machine (out, spec);
}

HlStream *
hl_stream_new (HlQueue *queue, const HlCaptureSpec *spec, const HlTap *tap, GError **error)
{
  HlStream *stream = g_new0 (HlStream, 1);
  const HlOpenEvent *opened = hl_tap_get_events (tap, &stream->n_events);

  stream->queue = queue;
  stream->events = g_new0 (Event, stream->n_events);
  stream->off_cpu_event = HL_NO_EVENT;
  stream->descendants = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < stream->n_events; i++)
    if (!add_event (stream, spec, opened, i, error))
      {
        hl_stream_free (stream);
        return NULL;
      }
  write_header (stream, spec, opened);
  return stream;
}

void
hl_stream_free (HlStream *stream)
{
  for (guint i = 0; i < stream->n_events; i++)
    g_clear_pointer (&stream->events[i].filter, hl_filter_free);
  g_free (stream->events);
  hl_event_table_clear (&stream->kernel_events);
  hl_group_reads_clear (&stream->group_reads);
  g_hash_table_unref (stream->descendants);
  g_free (stream);
}

void
hl_stream_add_ids (HlStream *stream, GVariant *ids)
{
  GVariantIter iter;
  guint64 id;
  guint32 event;

  g_variant_iter_init (&iter, ids);
  while (g_variant_iter_next (&iter, "(tu)", &id, &event))
    hl_event_table_add_ids (&stream->kernel_events, event,
                            hl_cursor ((const guint8 *) &id, sizeof id, FALSE));
}

void
hl_stream_add_tap (HlStream *stream, const HlTap *tap)
{
  g_autoptr (GVariant) ids = hl_tap_dup_member (tap, HL_DESCRIPTION_IDS);

  hl_stream_add_ids (stream, ids);
  stream->n_lost_by_kernel = 0;
  hl_preamble_add_tasks (hl_queue_get_buffer (stream->queue), tap);
}

static gboolean
passes_filter (const HlFilter *filter, const HlRecord *record)
{
  HlRecord as_streamed = *record;

  as_streamed.sample.id = record->event + 1;
  return hl_filter_matches_record (filter, &as_streamed);
}

static void
put_u64 (guint8 *at, guint64 value)
{
  memcpy (at, &value, sizeof value);
}

/* The kernel reserves all of the stack's room in a sample, and often fills only a fraction. */
static void
copy_sample (HlStream *stream, const HlRawRecord *raw, const HlRecord *record)
{
  const HlSampleRecord *sample = &record->sample;
  const HlFieldOffsets *offsets = &stream->kernel_events.layouts[record->event].sample;
  GByteArray *out = hl_queue_get_buffer (stream->queue);
  guint start = out->len;
  const guint8 *rest = raw->data;

  if (sample->stack != NULL)
    {
      const guint8 *size_field = sample->stack - sizeof (guint64);
      guint64 kept = (sample->stack_size + 7) / 8 * 8;

      g_byte_array_append (out, raw->data, sample->stack + kept - raw->data);
      put_u64 (out->data + start + (size_field - raw->data), kept);
      /* The valid length follows, but only if there is any stack. */
      rest = sample->stack + hl_load_u64 (size_field, FALSE) + (kept == 0 ? sizeof (guint64) : 0);
    }
  g_byte_array_append (out, rest, raw->data + raw->size - rest);

  put_u64 (out->data + start + offsets->identifier, record->event + 1);
  if (offsets->id != 0)
    put_u64 (out->data + start + offsets->id, record->event + 1);
  hl_encode_end (out, start);
}

static void
split_group_read (HlStream *stream, const HlRecord *leader)
{
  hl_group_reads_start (&stream->group_reads, leader, stream->scratch.counters);
  for (HlRecord *member;
       (member = hl_group_reads_next (&stream->group_reads, &stream->kernel_events));)
    {
      member->sample.regs = leader->sample.regs;
      hl_encode_record (hl_queue_get_buffer (stream->queue), &stream->events[member->event].attr,
                        member->event + 1, member);
    }
}

static void
take_sample (HlStream *stream, const HlRawRecord *raw)
{
  const HlRecord *record = hl_sample_decode (&stream->kernel_events, raw, &stream->scratch);
  const HlFilter *filter = record != NULL ? stream->events[record->event].filter : NULL;

  if (filter != NULL && !passes_filter (filter, record))
    return;

  if (record == NULL || hl_queue_get_backlog_bytes (stream->queue) > HL_MAX_BACKLOG_BYTES)
    stream->n_dropped++;
  else if (hl_group_reads_apply_to (&stream->kernel_events.events[record->event].attr))
    split_group_read (stream, record);
  else
    copy_sample (stream, raw, record);
}

static void
note_task (HlStream *stream, const HlRawRecord *raw)
{
  const gint32 *ids = (const gint32 *) (raw->data + sizeof (struct perf_event_header));
  gint32 pid = ids[0], tid = ids[2];

  if (pid == tid && raw->type == PERF_RECORD_FORK)
    g_hash_table_add (stream->descendants, GINT_TO_POINTER (pid));
  else if (pid == tid)
    g_hash_table_remove (stream->descendants, GINT_TO_POINTER (pid));
}

static void
take_side_band (HlStream *stream, const HlRawRecord *raw)
{
  guint64 id = hl_event_table_find (&stream->kernel_events, raw) + 1;
  gboolean is_switch = raw->type == PERF_RECORD_SWITCH || raw->type == PERF_RECORD_SWITCH_CPU_WIDE;
  const gsize body = sizeof (struct perf_event_header);

  if (raw->type == PERF_RECORD_FORK || raw->type == PERF_RECORD_EXIT)
    note_task (stream, raw);

  if (raw->type == PERF_RECORD_LOST)
    {
      guint64 n_lost = hl_load_u64 (raw->data + body + sizeof id, FALSE);

      stream->n_lost_by_kernel += n_lost;
      stream->n_dropped += n_lost;
    }
  else if (hl_queue_get_backlog_bytes (stream->queue)
           > (is_switch ? HL_MAX_BACKLOG_BYTES : MAX_SIDE_BAND_BACKLOG_BYTES))
    stream->n_dropped++;
  else
    {
      GByteArray *out =
          g_byte_array_append (hl_queue_get_buffer (stream->queue), raw->data, raw->size);

      put_u64 (out->data + out->len - sizeof id, id);
      if (raw->type == PERF_RECORD_THROTTLE || raw->type == PERF_RECORD_UNTHROTTLE)
        put_u64 (out->data + out->len - raw->size + body + sizeof (guint64), id);
    }
}

static void
take_record (const struct perf_event_header *header, gpointer data)
{
  HlRawRecord raw = { (const guint8 *) header, header->size, header->type, header->misc };

  if (raw.type == PERF_RECORD_SAMPLE)
    take_sample (data, &raw);
  else
    take_side_band (data, &raw);
}

void
hl_stream_drain (HlStream *stream, const HlTap *tap)
{
  const GPtrArray *rings = hl_tap_get_rings (tap);

  for (guint i = 0; i < rings->len; i++)
    hl_ring_drain (rings->pdata[i], take_record, stream);
}

static void
report_losses (HlStream *stream, guint64 time_ns)
{
  if (stream->n_dropped > 0)
    hl_encode_lost (hl_queue_get_buffer (stream->queue), &stream->events[0].attr, 1,
                    PERF_RECORD_LOST, time_ns, stream->n_dropped);
  stream->n_dropped = 0;
}

void
hl_stream_finish_round (HlStream *stream, const HlTap *tap, gboolean measuring)
{
  HlRecord heartbeat = hl_record_new_heartbeat (get_time_ns (), measuring);

  hl_stream_drain (stream, tap);
  report_losses (stream, heartbeat.time_ns);
  if (stream->off_cpu_event != HL_NO_EVENT)
    hl_encode_record (hl_queue_get_buffer (stream->queue),
                      &stream->events[stream->off_cpu_event].attr, stream->off_cpu_event + 1,
                      &heartbeat);
  hl_encode_finished_round (hl_queue_get_buffer (stream->queue));
  hl_queue_flush (stream->queue);
}

void
hl_stream_add_final_losses (HlStream *stream, const HlReading *readings)
{
  guint64 n_lost = 0;

  for (guint i = 0; i < stream->n_events; i++)
    n_lost += readings[i].n_lost;
  stream->n_dropped += n_lost - MIN (n_lost, stream->n_lost_by_kernel);
}

GHashTable *
hl_stream_get_descendants (HlStream *stream)
{
  return stream->descendants;
}
