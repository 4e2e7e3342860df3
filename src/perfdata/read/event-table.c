#include "perfdata/read/event-table.h"

#include "base/text.h"
#include "events/name.h"
#include "perfdata/read/bounds.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#define ATTR_FLAGS_OFFSET 40

void
hl_event_table_clear (HlEventTable *table)
{
  g_free (table->events);
  g_free (table->layouts);
  hl_id_map_clear (&table->by_id);
}

static guint8
mirror_bits (guint8 byte)
{
  guint8 mirrored = 0;

  for (int bit = 0; bit < 8; bit++)
    mirrored |= (byte >> bit & 1) << (7 - bit);
  return mirrored;
}

static void
swap_attr (struct perf_event_attr *attr)
{
  /* The width of each field in turn. The flags are bit fields, whose bytes keep their places. */
  static const guint8 widths[] = { 4, 4, 8, 8, 8, 8, 1, 1, 1, 1, 1, 1, 1, 1, 4,
                                   4, 8, 8, 8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8 };
  guint8 *bytes = (guint8 *) attr;

  for (gsize i = 0, start = 0; i < G_N_ELEMENTS (widths); start += widths[i++])
    for (gsize low = start, high = start + widths[i] - 1; low < high; low++, high--)
      {
        guint8 byte = bytes[low];

        bytes[low] = bytes[high];
        bytes[high] = byte;
      }
  for (gsize i = ATTR_FLAGS_OFFSET; i < ATTR_FLAGS_OFFSET + sizeof (guint64); i++)
    bytes[i] = mirror_bits (bytes[i]);
  attr->precise_ip = mirror_bits (attr->precise_ip) >> 6;
}

static gboolean
read_attr (HlCursor *cursor, struct perf_event_attr *attr)
{
  HlCursor start = *cursor;

  hl_cursor_u32 (&start);
  guint32 size = hl_cursor_u32 (&start);
  if (size == 0)
    size = PERF_ATTR_SIZE_VER0;

  const guint8 *bytes = hl_cursor_take (cursor, size, 1);
  if (bytes == NULL || size < PERF_ATTR_SIZE_VER0)
    return FALSE;

  memcpy (attr, bytes, MIN (size, sizeof *attr));
  if (cursor->swap)
    swap_attr (attr);
  attr->size = MIN (size, sizeof *attr);
  return TRUE;
}

/* Gives the field the next eight bytes, if the event has it. */
static guint8
place (HlFieldOffsets *offsets, guint64 present)
{
  if (!present)
    return 0;
  offsets->size += sizeof (guint64);
  return offsets->size - sizeof (guint64);
}

static HlFieldOffsets
lay_out_sample (guint64 fields)
{
  HlFieldOffsets offsets = { .size = HL_RECORD_HEADER_SIZE };

  offsets.identifier = place (&offsets, fields & PERF_SAMPLE_IDENTIFIER);
  offsets.ip = place (&offsets, fields & PERF_SAMPLE_IP);
  offsets.tid = place (&offsets, fields & PERF_SAMPLE_TID);
  offsets.time = place (&offsets, fields & PERF_SAMPLE_TIME);
  offsets.addr = place (&offsets, fields & PERF_SAMPLE_ADDR);
  offsets.id = place (&offsets, fields & PERF_SAMPLE_ID);
  place (&offsets, fields & PERF_SAMPLE_STREAM_ID);
  offsets.cpu = place (&offsets, fields & PERF_SAMPLE_CPU);
  offsets.period = place (&offsets, fields & PERF_SAMPLE_PERIOD);
  return offsets;
}

/* Its size includes a header, which makes it that of the shortest record with such a trailer. */
static HlFieldOffsets
lay_out_trailer (guint64 fields)
{
  HlFieldOffsets offsets = { .size = HL_RECORD_HEADER_SIZE };

  offsets.identifier = place (&offsets, fields & PERF_SAMPLE_IDENTIFIER);
  offsets.cpu = place (&offsets, fields & PERF_SAMPLE_CPU);
  place (&offsets, fields & PERF_SAMPLE_STREAM_ID);
  offsets.id = place (&offsets, fields & PERF_SAMPLE_ID);
  offsets.time = place (&offsets, fields & PERF_SAMPLE_TIME);
  offsets.tid = place (&offsets, fields & PERF_SAMPLE_TID);
  return offsets;
}

static HlEventLayout
lay_out (const struct perf_event_attr *attr, guint event)
{
  return (HlEventLayout){
    .sample = lay_out_sample (attr->sample_type),
    .trailer = lay_out_trailer (attr->sample_id_all ? attr->sample_type : 0),
    .n_user_regs = __builtin_popcountll (attr->sample_regs_user),
    .n_interrupt_regs = __builtin_popcountll (attr->sample_regs_intr),
    .has_branch_counters = (attr->branch_sample_type & HL_BRANCH_COUNTERS) != 0,
    .record = {
      .type = PERF_RECORD_SAMPLE,
      .event = event,
      .pid = -1,
      .tid = -1,
      .cpu = -1,
      .sample.period = attr->sample_period,
    },
  };
}

gboolean
hl_event_table_add (HlEventTable *table, HlCursor *attr, GError **error)
{
  guint event = table->n_events;
  HlEventInfo info = { 0 };

  if (event == HL_MAX_RECORDED_EVENTS)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("It has more events than the limit of %d"), HL_MAX_RECORDED_EVENTS);
      return FALSE;
    }
  if (!read_attr (attr, &info.attr))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("The description of an event is damaged"));
      return FALSE;
    }

  g_autofree char *name = hl_event_name_from_attr (&info.attr);
  info.name = g_intern_string (name);
  if ((event & (event - 1)) == 0)
    {
      table->events = g_renew (HlEventInfo, table->events, 2 * event + 1);
      table->layouts = g_renew (HlEventLayout, table->layouts, 2 * event + 1);
    }
  table->events[event] = info;
  table->layouts[event] = lay_out (&info.attr, event);
  table->times_scatter |= table->layouts[event].sample.time != table->layouts->sample.time
                          || table->layouts[event].trailer.time != table->layouts->trailer.time;
  table->n_events++;
  return TRUE;
}

void
hl_event_table_add_ids (HlEventTable *table, guint event, HlCursor ids)
{
  while (event < table->n_events && hl_cursor_left (&ids) >= sizeof (guint64))
    hl_id_map_intern (&table->by_id, hl_cursor_u64 (&ids), event + 1);
}

void
hl_event_table_set_name (HlEventTable *table, guint event, const char *name)
{
  if (event >= table->n_events || *name == '\0')
    return;
  table->events[event].name = hl_text_intern_printable (name, -1);
  table->layouts[event].named = TRUE;
}
