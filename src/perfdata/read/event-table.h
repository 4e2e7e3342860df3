/* A recording's events: where the fields of their records lie, and which record is whose. */
#pragma once

#include "base/id-map.h"
#include "perfdata/info.h"
#include "perfdata/read/framer.h"
#include "perfdata/record.h"

/* Where the fields of fixed size are; 0 for one that is absent. */
typedef struct
{
  guint8 identifier, ip, tid, time, addr, id, cpu, period;
  guint8 size;
} HlFieldOffsets;

typedef struct
{
  HlFieldOffsets sample;  /* from the start of a sample */
  HlFieldOffsets trailer; /* back from the end of any other record */
  guint8 n_user_regs, n_interrupt_regs;
  gboolean has_branch_counters;
  gboolean named; /* by the recording itself */

  /* The event's latest sample. What its samples lack is set once and never written again. */
  HlRecord record;
} HlEventLayout;

/* A zeroed table is empty and ready. */
typedef struct
{
  HlEventInfo *events;
  HlEventLayout *layouts;
  guint n_events;
  gboolean swap;

  HlIdMap by_id;          /* to the event's index plus one */
  gboolean times_scatter; /* whether events differ in where their time is */
} HlEventTable;

#define HL_NO_EVENT G_MAXUINT

void hl_event_table_clear (HlEventTable *table);

/* Steps over an attr of any size and byte order, and adds its event. */
gboolean hl_event_table_add (HlEventTable *table, HlCursor *attr, GError **error);

/* Takes all that is left of @ids as ids of @event. */
void hl_event_table_add_ids (HlEventTable *table, guint event, HlCursor ids);

void hl_event_table_set_name (HlEventTable *table, guint event, const char *name);

static inline guint
hl_event_table_find_id (const HlEventTable *table, guint64 id)
{
  return id == 0 ? 0 : hl_id_map_lookup (&table->by_id, id) - 1;
}

/* Whose record it is. Only a sample can be nobody's. The table must not be empty. */
static inline guint
hl_event_table_find (const HlEventTable *table, const HlRawRecord *record)
{
  if (table->n_events == 1)
    return 0;

  gboolean is_sample = record->type == PERF_RECORD_SAMPLE;
  const HlFieldOffsets *offsets = is_sample ? &table->layouts->sample : &table->layouts->trailer;
  guint offset = offsets->identifier != 0 ? offsets->identifier : offsets->id;

  if (offset == 0 || offset + sizeof (guint64) > record->size)
    return 0;

  const guint8 *id = record->data + (is_sample ? offset : record->size - offset);
  guint event = hl_event_table_find_id (table, hl_load_u64 (id, table->swap));
  return event == HL_NO_EVENT && !is_sample ? 0 : event;
}

/* The time that a kernel record is sorted by; 0 keeps it in the order of the file. */
static inline guint64
hl_event_table_get_sort_time (const HlEventTable *table, const HlRawRecord *record)
{
  /* Samples may not overtake maps that have no time. */
  if (G_UNLIKELY (table->n_events == 0 || !table->events->attr.sample_id_all))
    return 0;

  guint event = table->times_scatter ? hl_event_table_find (table, record) : 0;
  if (G_UNLIKELY (event == HL_NO_EVENT))
    return 0;

  gboolean is_sample = record->type == PERF_RECORD_SAMPLE;
  guint offset = is_sample ? table->layouts[event].sample.time : table->layouts[event].trailer.time;
  if (G_UNLIKELY (offset == 0 || offset + sizeof (guint64) > record->size))
    return 0;

  guint64 time =
      hl_load_u64 (record->data + (is_sample ? offset : record->size - offset), table->swap);
  return time == G_MAXUINT64 ? 0 : time;
}
