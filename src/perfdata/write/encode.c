#include "perfdata/write/encode.h"

#include "perfdata/format.h"

#include <string.h>
#include <sys/mman.h>

#define MAX_RECORD_SIZE (G_MAXUINT16 - 7)
#define MAX_NAME_LENGTH 16384
#define MAX_BRANCHES 256
#define MAX_CHAIN_LENGTH 4096
#define MAX_IDS_PER_RECORD ((MAX_RECORD_SIZE - 8 - HL_ENCODED_ATTR_SIZE) / 8)

void
hl_encode_u32 (GByteArray *out, guint32 value)
{
  g_byte_array_append (out, (const guint8 *) &value, sizeof value);
}

void
hl_encode_u64 (GByteArray *out, guint64 value)
{
  g_byte_array_append (out, (const guint8 *) &value, sizeof value);
}

void
hl_encode_zeros (GByteArray *out, guint n_bytes)
{
  guint start = out->len;

  if (n_bytes == 0)
    return;
  g_byte_array_set_size (out, start + n_bytes);
  memset (out->data + start, 0, n_bytes);
}

void
hl_encode_name (GByteArray *out, const char *name)
{
  guint length = strnlen (name, MAX_NAME_LENGTH);

  g_byte_array_append (out, (const guint8 *) name, length);
  hl_encode_zeros (out, 8 - length % 8);
}

void
hl_encode_string (GByteArray *out, const char *text)
{
  hl_encode_u32 (out, (strnlen (text, MAX_NAME_LENGTH) / 8 + 1) * 8);
  hl_encode_name (out, text);
}

void
hl_encode_attr (GByteArray *out, const struct perf_event_attr *attr)
{
  struct perf_event_attr sized = *attr;

  sized.size = HL_ENCODED_ATTR_SIZE;
  g_byte_array_append (out, (const guint8 *) &sized, HL_ENCODED_ATTR_SIZE);
}

guint
hl_encode_begin (GByteArray *out, guint32 type, guint16 misc)
{
  struct perf_event_header header = { .type = type, .misc = misc };

  g_byte_array_append (out, (const guint8 *) &header, sizeof header);
  return out->len - sizeof header;
}

void
hl_encode_end (GByteArray *out, guint start)
{
  hl_encode_zeros (out, (start - out->len) % 8);
  g_assert (out->len - start <= MAX_RECORD_SIZE);

  guint16 size = out->len - start;
  memcpy (out->data + start + offsetof (struct perf_event_header, size), &size, sizeof size);
}

void
hl_encode_pipe_header (GByteArray *out)
{
  hl_encode_u64 (out, HL_PERF_MAGIC);
  hl_encode_u64 (out, 16);
}

void
hl_encode_events (GByteArray *out, const HlEncodedEvent *events, guint n_events)
{
  for (guint i = 0; i < n_events; i++)
    {
      guint start = hl_encode_begin (out, HL_RECORD_ATTR, 0);
      guint n_ids = MIN (events[i].n_ids, MAX_IDS_PER_RECORD);

      hl_encode_attr (out, &events[i].attr);
      g_byte_array_append (out, (const guint8 *) events[i].ids, n_ids * sizeof (guint64));
      hl_encode_end (out, start);
    }

  for (guint i = 0; i < n_events; i++)
    {
      guint start = hl_encode_begin (out, HL_RECORD_EVENT_UPDATE, 0);

      hl_encode_u64 (out, HL_EVENT_UPDATE_NAME);
      hl_encode_u64 (out, events[i].ids[0]);
      hl_encode_name (out, events[i].name);
      hl_encode_end (out, start);
    }
}

static const char *
get_feature_text (const HlRecordingInfo *info, guint number)
{
  switch (number)
    {
    case HL_FEATURE_HOSTNAME:
      return info->host;
    case HL_FEATURE_OSRELEASE:
      return info->kernel_release;
    case HL_FEATURE_VERSION:
      return info->recorder;
    case HL_FEATURE_ARCH:
      return info->architecture;
    case HL_FEATURE_CPUDESC:
      return info->cpu_description;
    case HL_FEATURE_CMDLINE:
      return info->command_line;
    default:
      return NULL;
    }
}

gboolean
hl_encode_info_feature (GByteArray *out, const HlRecordingInfo *info, guint number)
{
  const char *text = get_feature_text (info, number);

  if (number == HL_FEATURE_NRCPUS && info->n_cpus > 0)
    {
      hl_encode_u32 (out, info->n_cpus);
      hl_encode_u32 (out, info->n_cpus);
      return TRUE;
    }

  if (text == NULL)
    return FALSE;
  if (number == HL_FEATURE_CMDLINE)
    hl_encode_u32 (out, 1);
  hl_encode_string (out, text);
  return TRUE;
}

void
hl_encode_info (GByteArray *out, const HlRecordingInfo *info)
{
  for (guint number = HL_FEATURE_HOSTNAME; number <= HL_FEATURE_CMDLINE; number++)
    {
      guint start = hl_encode_begin (out, HL_RECORD_FEATURE, 0);

      hl_encode_u64 (out, number);
      if (hl_encode_info_feature (out, info, number))
        hl_encode_end (out, start);
      else
        g_byte_array_set_size (out, start);
    }
}

static void
encode_if (GByteArray *out, guint64 selected, guint64 value)
{
  if (selected)
    hl_encode_u64 (out, value);
}

static void
encode_pair_if (GByteArray *out, guint64 selected, guint32 first, guint32 second)
{
  if (selected)
    g_byte_array_append (out, (const guint8 *) (guint32[]){ first, second }, 8);
}

static void
encode_trailer (GByteArray *out, const struct perf_event_attr *attr, guint64 id,
                const HlRecord *record)
{
  guint64 type = attr->sample_id_all ? attr->sample_type : 0;

  encode_pair_if (out, type & PERF_SAMPLE_TID, record->pid, record->tid);
  encode_if (out, type & PERF_SAMPLE_TIME, record->time_ns);
  encode_if (out, type & PERF_SAMPLE_ID, id);
  encode_if (out, type & PERF_SAMPLE_STREAM_ID, id);
  encode_pair_if (out, type & PERF_SAMPLE_CPU, record->cpu, 0);
  encode_if (out, type & PERF_SAMPLE_IDENTIFIER, id);
}

static void
encode_empty_read (GByteArray *out, guint64 format)
{
  guint64 optional = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

  if (!(format & PERF_FORMAT_GROUP))
    optional |= PERF_FORMAT_ID | PERF_FORMAT_LOST;
  hl_encode_zeros (out, 8 * (1 + __builtin_popcountll (format & optional)));
}

static void
encode_raw (GByteArray *out, const HlSampleRecord *sample)
{
  guint size = MIN (sample->raw_size, MAX_NAME_LENGTH);
  guint padding = -(size + 4) % 8;

  hl_encode_u32 (out, size + padding);
  g_byte_array_append (out, sample->raw, size);
  hl_encode_zeros (out, padding);
}

static void
encode_branches (GByteArray *out, const struct perf_event_attr *attr, const HlSampleRecord *sample)
{
  guint count = MIN (sample->n_branches, MAX_BRANCHES);

  hl_encode_u64 (out, count);
  encode_if (out, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX, 0);
  g_byte_array_append (out, (const guint8 *) sample->branches, count * sizeof *sample->branches);
}

static void
encode_user_state (GByteArray *out, const struct perf_event_attr *attr,
                   const HlSampleRecord *sample)
{
  if (attr->sample_type & PERF_SAMPLE_REGS_USER)
    {
      hl_encode_u64 (out, sample->regs != NULL ? sample->regs_abi : PERF_SAMPLE_REGS_ABI_NONE);
      if (sample->regs != NULL)
        g_byte_array_append (out, (const guint8 *) sample->regs,
                             8 * __builtin_popcountll (attr->sample_regs_user));
    }

  if (attr->sample_type & PERF_SAMPLE_STACK_USER)
    {
      guint padding = -sample->stack_size % 8;

      hl_encode_u64 (out, sample->stack_size + padding);
      g_byte_array_append (out, sample->stack, sample->stack_size);
      hl_encode_zeros (out, padding);
      encode_if (out, sample->stack_size, sample->stack_size);
    }
}

static void
encode_sample (GByteArray *out, const struct perf_event_attr *attr, guint64 id,
               const HlRecord *record)
{
  const HlSampleRecord *sample = &record->sample;
  guint64 type = attr->sample_type;

  encode_if (out, type & PERF_SAMPLE_IDENTIFIER, id);
  encode_if (out, type & PERF_SAMPLE_IP, sample->ip);
  encode_pair_if (out, type & PERF_SAMPLE_TID, record->pid, record->tid);
  encode_if (out, type & PERF_SAMPLE_TIME, record->time_ns);
  encode_if (out, type & PERF_SAMPLE_ADDR, sample->addr);
  encode_if (out, type & PERF_SAMPLE_ID, id);
  encode_if (out, type & PERF_SAMPLE_STREAM_ID, id);
  encode_pair_if (out, type & PERF_SAMPLE_CPU, record->cpu, 0);
  encode_if (out, type & PERF_SAMPLE_PERIOD, sample->period);
  if (type & PERF_SAMPLE_READ)
    encode_empty_read (out, attr->read_format);
  if (type & PERF_SAMPLE_CALLCHAIN)
    {
      guint length = MIN (sample->callchain_length, MAX_CHAIN_LENGTH);

      hl_encode_u64 (out, length);
      g_byte_array_append (out, (const guint8 *) sample->callchain, length * sizeof (guint64));
    }
  if (type & PERF_SAMPLE_RAW)
    encode_raw (out, sample);
  if (type & PERF_SAMPLE_BRANCH_STACK)
    encode_branches (out, attr, sample);
  encode_user_state (out, attr, sample);
  encode_if (out, type & PERF_SAMPLE_WEIGHT_TYPE, sample->weight);
  encode_if (out, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
  encode_if (out, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
  encode_if (out, type & PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_REGS_ABI_NONE);
  encode_if (out, type & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
  encode_if (out, type & PERF_SAMPLE_CGROUP, sample->cgroup);
  encode_if (out, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
  encode_if (out, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
  encode_if (out, type & PERF_SAMPLE_AUX, 0);
}

static gboolean
needs_mmap2 (const HlMapRecord *map)
{
  return map->inode != 0 || map->prot != 0 || map->build_id_size > 0;
}

static void
encode_map (GByteArray *out, const HlMapRecord *map)
{
  encode_pair_if (out, TRUE, map->pid, map->tid);
  hl_encode_u64 (out, map->start);
  hl_encode_u64 (out, map->length);
  hl_encode_u64 (out, map->file_offset);

  if (map->build_id_size > 0)
    {
      g_byte_array_append (out, (const guint8[4]){ map->build_id_size }, 4);
      g_byte_array_append (out, map->build_id, HL_BUILD_ID_MAX);
    }
  else if (needs_mmap2 (map))
    {
      encode_pair_if (out, TRUE, map->device_major, map->device_minor);
      hl_encode_u64 (out, map->inode);
      hl_encode_u64 (out, map->inode_generation);
    }
  encode_pair_if (out, needs_mmap2 (map), map->prot | (map->executable ? PROT_EXEC : 0),
                  map->flags);
  hl_encode_name (out, map->path);
}

static guint16
get_misc (const HlRecord *record)
{
  guint16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

  switch (record->type)
    {
    case PERF_RECORD_SAMPLE:
      return (record->misc & ~HL_MISC_STACK_END_MASK)
             | record->sample.stack_end << HL_MISC_STACK_END_SHIFT;
    case PERF_RECORD_MMAP:
      return mode | (record->map.executable ? 0 : PERF_RECORD_MISC_MMAP_DATA)
             | (record->map.build_id_size > 0 ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
    case PERF_RECORD_COMM:
      return mode | (record->comm.exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
    case PERF_RECORD_FORK:
      return mode | (record->task.synthesized ? PERF_RECORD_MISC_FORK_EXEC : 0);
    default:
      return record->misc;
    }
}

void
hl_encode_record (GByteArray *out, const struct perf_event_attr *attr, guint64 id,
                  const HlRecord *record)
{
  gboolean mmap2 = record->type == PERF_RECORD_MMAP && needs_mmap2 (&record->map);
  guint start = hl_encode_begin (out, mmap2 ? PERF_RECORD_MMAP2 : record->type, get_misc (record));

  switch (record->type)
    {
    case PERF_RECORD_SAMPLE:
      encode_sample (out, attr, id, record);
      break;
    case PERF_RECORD_MMAP:
      encode_map (out, &record->map);
      break;
    case PERF_RECORD_COMM:
      encode_pair_if (out, TRUE, record->comm.pid, record->comm.tid);
      hl_encode_name (out, record->comm.name);
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      encode_pair_if (out, TRUE, record->task.pid, record->task.parent_pid);
      encode_pair_if (out, TRUE, record->task.tid, record->task.parent_tid);
      hl_encode_u64 (out, record->time_ns);
      break;
    case PERF_RECORD_KSYMBOL:
      hl_encode_u64 (out, record->ksymbol.start);
      hl_encode_u32 (out, record->ksymbol.length);
      g_byte_array_append (
          out, (const guint8 *) (guint16[]){ record->ksymbol.kind, !!record->ksymbol.unregister },
          4);
      hl_encode_name (out, record->ksymbol.name);
      break;
    case PERF_RECORD_SWITCH_CPU_WIDE:
      encode_pair_if (out, TRUE, -1, -1); /* the task on the other side of the switch */
      break;
    default:
      break;
    }

  if (record->type != PERF_RECORD_SAMPLE)
    encode_trailer (out, attr, id, record);
  hl_encode_end (out, start);
}

void
hl_encode_lost (GByteArray *out, const struct perf_event_attr *attr, guint64 id, guint32 type,
                guint64 time_ns, guint64 n_lost)
{
  guint start = hl_encode_begin (out, type, 0);

  encode_if (out, type == PERF_RECORD_LOST, id);
  hl_encode_u64 (out, n_lost);
  encode_trailer (out, attr, id, &(HlRecord){ .time_ns = time_ns });
  hl_encode_end (out, start);
}

void
hl_encode_throttle (GByteArray *out, const struct perf_event_attr *attr, guint64 id,
                    guint64 time_ns)
{
  guint start = hl_encode_begin (out, PERF_RECORD_THROTTLE, 0);

  hl_encode_u64 (out, time_ns);
  hl_encode_u64 (out, id);
  hl_encode_u64 (out, id);
  encode_trailer (out, attr, id, &(HlRecord){ .time_ns = time_ns });
  hl_encode_end (out, start);
}

void
hl_encode_finished_round (GByteArray *out)
{
  hl_encode_end (out, hl_encode_begin (out, HL_RECORD_FINISHED_ROUND, 0));
}
