/* A sample that carries counter values stands for one sample of each counter that has risen, and
 * weighs as much as that rise. A zeroed HlGroupReads is ready. */
#pragma once

#include "base/column.h"
#include "perfdata/read/event-table.h"

typedef struct
{
  const HlRecord *leader; /* NULL when there is nothing left to hand out */
  HlCursor members;
  HlRecord member;

  HlIdMap counters, slots;
  HlColumn last_values;
} HlGroupReads;

void hl_group_reads_clear (HlGroupReads *reads);

/* Steps over the READ part of a sample, and returns the entries in it. */
HlCursor hl_group_reads_take (HlCursor *body, guint64 read_format);

/* Whether the event's samples are to be split up. Values without ids belong to nobody. */
static inline gboolean
hl_group_reads_apply_to (const struct perf_event_attr *attr)
{
  return (attr->sample_type & PERF_SAMPLE_READ) && (attr->read_format & PERF_FORMAT_ID);
}

/* @leader and @members must last until hl_group_reads_next() has returned NULL. */
void hl_group_reads_start (HlGroupReads *reads, const HlRecord *leader, HlCursor members);
HlRecord *hl_group_reads_next (HlGroupReads *reads, const HlEventTable *events);
