#include "store/transcript.h"

#define ALWAYS_SAMPLED (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD)
#define KEPT_IF_SAMPLED                                                                            \
  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW       \
   | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION                      \
   | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE                       \
   | PERF_SAMPLE_CODE_PAGE_SIZE)

struct HlTranscript
{
  HlReader *reader;
  GArray *events;         /* of HlEncodedEvent */
  GArray *ids;            /* of guint64, by event */
  GArray *n_lost_samples; /* of guint64, by event: written so far */
  guint64 n_lost, n_throttled;
  guint64 time_ns; /* of the last record */
  GArray *chain;
};

HlTranscript *
hl_transcript_new (HlReader *reader)
{
  HlTranscript *transcript = g_new0 (HlTranscript, 1);

  transcript->reader = reader;
  transcript->events = g_array_new (FALSE, FALSE, sizeof (HlEncodedEvent));
  transcript->ids = g_array_new (FALSE, FALSE, sizeof (guint64));
  transcript->n_lost_samples = g_array_new (FALSE, TRUE, sizeof (guint64));
  transcript->chain = g_array_new (FALSE, FALSE, sizeof (guint64));
  return transcript;
}

void
hl_transcript_free (HlTranscript *transcript)
{
  g_array_unref (transcript->events);
  g_array_unref (transcript->ids);
  g_array_unref (transcript->n_lost_samples);
  g_array_unref (transcript->chain);
  g_free (transcript);
}

static struct perf_event_attr
attr_without_stack_memory (struct perf_event_attr attr)
{
  gboolean has_stacks = attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)
                        || attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
  gboolean has_branches = attr.sample_type & PERF_SAMPLE_BRANCH_STACK
                          && !(attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);

  attr.sample_type = (attr.sample_type & KEPT_IF_SAMPLED) | ALWAYS_SAMPLED
                     | (has_branches ? PERF_SAMPLE_BRANCH_STACK : 0)
                     | (has_stacks ? PERF_SAMPLE_CALLCHAIN : 0);
  attr.sample_id_all = 1;
  attr.exclude_callchain_user = 0;
  attr.read_format &= PERF_FORMAT_LOST;
  attr.branch_sample_type &= has_branches ? PERF_SAMPLE_BRANCH_HW_INDEX - 1 : 0;
  attr.sample_regs_user = attr.sample_regs_intr = 0;
  attr.sample_stack_user = attr.aux_sample_size = 0;
  attr.__reserved_1 = 0; /* flags that an older perf refuses, deferred chains among them */
  return attr;
}

const HlEncodedEvent *
hl_transcript_get_events (HlTranscript *transcript, guint *n_events)
{
  const HlEventInfo *events = hl_reader_get_events (transcript->reader, n_events);

  g_array_set_size (transcript->events, *n_events);
  g_array_set_size (transcript->ids, *n_events);
  g_array_set_size (transcript->n_lost_samples, *n_events);
  for (guint i = 0; i < *n_events; i++)
    {
      guint64 *id = &g_array_index (transcript->ids, guint64, i);

      *id = i + 1;
      g_array_index (transcript->events, HlEncodedEvent, i) =
          (HlEncodedEvent){ events[i].name, attr_without_stack_memory (events[i].attr), id, 1 };
    }
  return (const HlEncodedEvent *) transcript->events->data;
}

static const struct perf_event_attr *
get_attr (HlTranscript *transcript, guint event)
{
  static const struct perf_event_attr no_event = { 0 };
  guint n_events = transcript->events->len;

  if (event >= n_events)
    hl_transcript_get_events (transcript, &n_events);
  return event < n_events ? &g_array_index (transcript->events, HlEncodedEvent, event).attr
                          : &no_event;
}

/* In perf's chains, all but the first address of each context are return addresses. */
static const guint64 *
restore_return_addresses (HlTranscript *transcript, const HlSampleRecord *sample)
{
  guint64 *chain = (guint64 *) g_array_set_size (transcript->chain, sample->callchain_length)->data;
  gboolean is_return = FALSE;

  for (guint i = 0; i < sample->callchain_length; i++)
    {
      gboolean is_marker = sample->callchain[i] >= (guint64) PERF_CONTEXT_MAX;

      chain[i] = sample->callchain[i] + (is_return && !is_marker);
      is_return = !is_marker;
    }
  return chain;
}

void
hl_transcript_add (HlTranscript *transcript, const HlRecord *record, GByteArray *out)
{
  HlRecord copy = *record;

  if (record->type == PERF_RECORD_SAMPLE && record->sample.returns_adjusted)
    copy.sample.callchain = restore_return_addresses (transcript, &record->sample);
  transcript->time_ns = record->time_ns;
  hl_encode_record (out, get_attr (transcript, record->event), record->event + 1, &copy);
}

/* Where an event's losses are read from its descriptor, its LOST_SAMPLES records have no time and
 * only repeat what LOST records say. Returns how many were lost in other ways. */
static guint64
add_lost_samples (HlTranscript *transcript, GByteArray *out)
{
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (transcript->reader, &n_events);
  guint64 n_not_repeated = 0;

  for (guint i = 0; i < n_events; i++)
    {
      const struct perf_event_attr *attr = get_attr (transcript, i);
      guint64 *written = &g_array_index (transcript->n_lost_samples, guint64, i);
      gboolean repeats = attr->read_format & PERF_FORMAT_LOST;

      if (out != NULL && events[i].n_lost_samples > *written)
        hl_encode_lost (out, attr, i + 1, PERF_RECORD_LOST_SAMPLES,
                        repeats ? 0 : transcript->time_ns, events[i].n_lost_samples - *written);
      *written = events[i].n_lost_samples;
      n_not_repeated += repeats ? 0 : events[i].n_lost_samples;
    }
  return n_not_repeated;
}

void
hl_transcript_add_losses (HlTranscript *transcript, GByteArray *out)
{
  const HlRecordingInfo *info = hl_reader_get_info (transcript->reader);
  guint64 n_lost = info->n_lost - add_lost_samples (transcript, out);

  if (out != NULL && n_lost > transcript->n_lost)
    hl_encode_lost (out, get_attr (transcript, 0), 1, PERF_RECORD_LOST, transcript->time_ns,
                    n_lost - transcript->n_lost);
  transcript->n_lost = n_lost;

  for (guint64 i = transcript->n_throttled; out != NULL && i < info->n_throttled; i++)
    hl_encode_throttle (out, get_attr (transcript, 0), 1, transcript->time_ns);
  transcript->n_throttled = info->n_throttled;
}
