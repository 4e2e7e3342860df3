#include "perfdata/read/group-reads.h"

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

void
hl_group_reads_clear (HlGroupReads *reads)
{
  hl_id_map_clear (&reads->counters);
  hl_id_map_clear (&reads->slots);
  hl_column_clear (&reads->last_values);
}

/* A group has its times once, before the entries. A lone counter has them after its value. */
static guint
count_times_in_entry (guint64 read_format)
{
  return read_format & PERF_FORMAT_GROUP ? 0 : __builtin_popcountll (read_format & TIMES);
}

static gsize
get_entry_size (guint64 read_format)
{
  return sizeof (guint64)
         * (1 + count_times_in_entry (read_format)
            + __builtin_popcountll (read_format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

HlCursor
hl_group_reads_take (HlCursor *body, guint64 read_format)
{
  guint64 count = 1;

  if (read_format & PERF_FORMAT_GROUP)
    {
      count = hl_cursor_u64 (body);
      hl_cursor_take (body, __builtin_popcountll (read_format & TIMES), sizeof (guint64));
    }
  return hl_cursor_part (body, MIN (count, G_MAXUINT16) * get_entry_size (read_format));
}

void
hl_group_reads_start (HlGroupReads *reads, const HlRecord *leader, HlCursor members)
{
  reads->leader = leader;
  reads->members = members;
}

static guint64
get_rise (HlGroupReads *reads, guint64 id, gint32 tid, guint64 value)
{
  guint32 counter = hl_id_map_intern (&reads->counters, id, reads->counters.n_used + 1);
  guint32 slot =
      hl_id_map_intern (&reads->slots, hl_id_pair (counter, tid), reads->last_values.length + 1);

  if (slot > reads->last_values.length)
    hl_column_append (&reads->last_values, guint64) = 0;

  guint64 *last_value = &hl_column_at (&reads->last_values, guint64, slot - 1);
  /* A counter falls only by starting again, as when a new thread has an old one's number. */
  guint64 rise = value >= *last_value ? value - *last_value : value;

  *last_value = value;
  return rise;
}

HlRecord *
hl_group_reads_next (HlGroupReads *reads, const HlEventTable *events)
{
  const HlRecord *leader = reads->leader;
  const struct perf_event_attr *attr = &events->events[leader->event].attr;

  while (hl_cursor_left (&reads->members) > 0)
    {
      HlCursor entry = hl_cursor_part (&reads->members, get_entry_size (attr->read_format));
      guint64 value = hl_cursor_u64 (&entry);

      hl_cursor_take (&entry, count_times_in_entry (attr->read_format), sizeof (guint64));

      guint64 id = hl_cursor_u64 (&entry);
      guint event = hl_event_table_find_id (events, id);
      if (event == HL_NO_EVENT)
        continue;

      /* Inherited counters share their parent's id, but each thread counts for itself. */
      guint64 rise = get_rise (reads, id, attr->inherit ? leader->tid : -1, value);
      if (rise == 0)
        continue;

      reads->member = *leader;
      reads->member.event = event;
      reads->member.sample.id = id;
      reads->member.sample.period = rise;
      if (events->events[event].attr.sample_regs_user != attr->sample_regs_user)
        reads->member.sample.regs = NULL;
      return &reads->member;
    }
  reads->leader = NULL;
  return NULL;
}
