#include "perfdata/read/sample.h"

#include "perfdata/read/group-reads.h"

#define BRANCH_ENTRY_SIZE 24

#define LATE_FIELDS                                                                                \
  (PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION                        \
   | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE                       \
   | PERF_SAMPLE_CODE_PAGE_SIZE)

static inline void
decode_fixed_fields (HlRecord *record, const HlFieldOffsets *offsets, const guint8 *data,
                     gboolean swap)
{
  if (offsets->ip)
    record->sample.ip = hl_load_u64 (data + offsets->ip, swap);
  if (offsets->tid)
    {
      record->pid = (gint32) hl_load_u32 (data + offsets->tid, swap);
      record->tid = (gint32) hl_load_u32 (data + offsets->tid + 4, swap);
    }
  if (offsets->time)
    record->time_ns = hl_load_u64 (data + offsets->time, swap);
  if (G_UNLIKELY (record->time_ns == G_MAXUINT64))
    record->time_ns = 0;
  if (offsets->addr)
    record->sample.addr = hl_load_u64 (data + offsets->addr, swap);
  if (offsets->id || offsets->identifier)
    record->sample.id = hl_load_u64 (data + MAX (offsets->id, offsets->identifier), swap);
  if (offsets->cpu)
    record->cpu = (gint32) hl_load_u32 (data + offsets->cpu, swap);
  if (offsets->period)
    record->sample.period = hl_load_u64 (data + offsets->period, swap);
}

/* Returns the words where they lie if the host can read them there, else a copy in @room. */
static inline const guint64 *
take_words (HlCursor *cursor, guint64 count, guint64 *room)
{
  const guint8 *bytes = hl_cursor_take (cursor, count, sizeof (guint64));

  if (G_LIKELY (bytes == NULL || (!cursor->swap && (guintptr) bytes % sizeof (guint64) == 0)))
    return (const guint64 *) bytes;
  for (guint64 i = 0; i < count; i++)
    room[i] = hl_load_u64 (bytes + i * sizeof (guint64), cursor->swap);
  return room;
}

/* Replaces the user part of the chain, which is a guess by frame pointers, with the hardware's. */
static void
join_call_stack (HlRecord *record, HlCursor branches, guint64 *chain)
{
  HlSampleRecord *sample = &record->sample;
  gboolean in_user = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
  guint64 leaf = in_user ? sample->ip : hl_load_u64 (branches.at + 8, branches.swap);
  guint32 length = 0;

  for (; length < sample->callchain_length && sample->callchain[length] != PERF_CONTEXT_USER;
       length++)
    chain[length] = sample->callchain[length];
  if (length + 1 < sample->callchain_length)
    leaf = sample->callchain[length + 1];
  chain[length++] = PERF_CONTEXT_USER;
  chain[length++] = leaf;

  /* A branch starts at the call itself, whereas chains hold an address after it. */
  for (; branches.at < branches.end; branches.at += BRANCH_ENTRY_SIZE)
    chain[length++] = hl_load_u64 (branches.at, branches.swap) + !sample->returns_adjusted;
  sample->callchain = chain;
  sample->callchain_length = length;
}

static void
keep_branches (HlSampleRecord *sample, HlCursor entries, guint64 count, guint64 *room)
{
  const guint n_words = BRANCH_ENTRY_SIZE / sizeof (guint64);

  sample->branches = (gconstpointer) take_words (&entries, count * n_words, room);
  sample->n_branches = count;

  /* The flags are bit fields, which the other byte order lays out differently. */
  for (guint64 i = 1; entries.swap && i <= count; i++)
    room[i * n_words - 1] = 0;
}

static void
decode_branches (HlEventLayout *layout, const struct perf_event_attr *attr, HlCursor *body,
                 HlSampleScratch *scratch)
{
  guint64 count = hl_cursor_u64 (body);

  if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
    hl_cursor_u64 (body);

  const guint8 *entries = hl_cursor_take (body, count, BRANCH_ENTRY_SIZE);
  if (layout->has_branch_counters)
    hl_cursor_take (body, count, sizeof (guint64));

  if (!(attr->sample_type & PERF_SAMPLE_CALLCHAIN))
    layout->record.sample.callchain_length = 0;
  if (body->overrun)
    return;

  HlCursor branches = hl_cursor (entries, count * BRANCH_ENTRY_SIZE, body->swap);
  if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
    keep_branches (&layout->record.sample, branches, count, scratch->branches);
  else if (count > 0)
    join_call_stack (&layout->record, branches, scratch->callchain);
}

static inline void
decode_stack (HlSampleRecord *sample, HlCursor *body)
{
  guint64 size = hl_cursor_u64 (body);

  sample->stack = NULL;
  sample->stack_size = 0;
  if (size == 0)
    return;
  sample->stack = hl_cursor_take (body, size, 1);

  guint64 valid_size = hl_cursor_u64 (body);
  sample->stack_size = MIN (valid_size, size);
}

static void
decode_late_fields (HlEventLayout *layout, guint64 fields, HlCursor *body)
{
  HlSampleRecord *sample = &layout->record.sample;

  if (fields & PERF_SAMPLE_WEIGHT_TYPE)
    sample->weight = hl_cursor_u64 (body);
  if (fields & PERF_SAMPLE_DATA_SRC)
    sample->data_src = hl_cursor_u64 (body);
  if (fields & PERF_SAMPLE_TRANSACTION)
    sample->transaction = hl_cursor_u64 (body);
  if ((fields & PERF_SAMPLE_REGS_INTR) && hl_cursor_u64 (body) != PERF_SAMPLE_REGS_ABI_NONE)
    hl_cursor_take (body, layout->n_interrupt_regs, sizeof (guint64));
  if (fields & PERF_SAMPLE_PHYS_ADDR)
    sample->phys_addr = hl_cursor_u64 (body);
  if (fields & PERF_SAMPLE_CGROUP)
    sample->cgroup = hl_cursor_u64 (body);
  if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
    sample->data_page_size = hl_cursor_u64 (body);
  if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
    sample->code_page_size = hl_cursor_u64 (body);
}

static inline void
decode_variable_fields (HlEventLayout *layout, const struct perf_event_attr *attr, HlCursor *body,
                        HlSampleScratch *scratch)
{
  HlSampleRecord *sample = &layout->record.sample;
  guint64 fields = attr->sample_type;

  if (fields & PERF_SAMPLE_READ)
    scratch->counters = hl_group_reads_take (body, attr->read_format);
  if (fields & PERF_SAMPLE_CALLCHAIN)
    {
      guint64 length = hl_cursor_u64 (body);

      sample->callchain = take_words (body, length, scratch->callchain);
      sample->callchain_length = length;
    }
  if (fields & PERF_SAMPLE_RAW)
    {
      sample->raw_size = hl_cursor_u32 (body);
      sample->raw = hl_cursor_take (body, sample->raw_size, 1);
    }
  if (fields & PERF_SAMPLE_BRANCH_STACK)
    decode_branches (layout, attr, body, scratch);
  if (fields & PERF_SAMPLE_REGS_USER)
    {
      sample->regs_abi = hl_cursor_u64 (body);
      sample->regs = sample->regs_abi == PERF_SAMPLE_REGS_ABI_NONE
                         ? NULL
                         : take_words (body, layout->n_user_regs, scratch->regs);
    }
  if (fields & PERF_SAMPLE_STACK_USER)
    decode_stack (sample, body);
  if (fields & LATE_FIELDS)
    decode_late_fields (layout, fields, body);
}

HlRecord *
hl_sample_decode (HlEventTable *events, const HlRawRecord *raw, HlSampleScratch *scratch)
{
  guint event = hl_event_table_find (events, raw);

  if (G_UNLIKELY (event == HL_NO_EVENT || raw->size < events->layouts[event].sample.size))
    return NULL;

  HlEventLayout *layout = &events->layouts[event];
  HlRecord *record = &layout->record;
  HlCursor body = { raw->data + layout->sample.size, raw->data + raw->size, events->swap };
  guint stack_end = (raw->misc & HL_MISC_STACK_END_MASK) >> HL_MISC_STACK_END_SHIFT;

  record->misc = raw->misc;
  record->sample.stack_end = stack_end < HL_N_STACK_ENDS ? stack_end : HL_STACK_UNCHECKED;
  decode_fixed_fields (record, &layout->sample, raw->data, events->swap);
  decode_variable_fields (layout, &events->events[event].attr, &body, scratch);
  return G_LIKELY (!body.overrun) ? record : NULL;
}
