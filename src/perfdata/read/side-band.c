#include "perfdata/read/side-band.h"

#include <sys/mman.h>

static void
decode_trailer (HlRecord *record, const HlFieldOffsets *offsets, const guint8 *end, gboolean swap)
{
  if (offsets->tid)
    {
      record->pid = (gint32) hl_load_u32 (end - offsets->tid, swap);
      record->tid = (gint32) hl_load_u32 (end - offsets->tid + 4, swap);
    }
  if (offsets->time)
    record->time_ns = hl_load_u64 (end - offsets->time, swap);
  if (record->time_ns == G_MAXUINT64)
    record->time_ns = 0;
  if (offsets->cpu)
    record->cpu = (gint32) hl_load_u32 (end - offsets->cpu, swap);
}

static const char *
copy_text (HlSideBand *out, const HlCursor *body)
{
  gsize length = strnlen ((const char *) body->at, hl_cursor_left (body));

  memcpy (out->text, body->at, length);
  out->text[length] = '\0';
  return out->text;
}

static void
decode_file_identity (HlMapRecord *map, guint16 misc, HlCursor *body)
{
  if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
    {
      const guint8 *bytes = hl_cursor_take (body, 4 + HL_BUILD_ID_MAX, 1);

      if (bytes == NULL)
        return;
      map->build_id_size = bytes[0];
      map->build_id_size = MIN (map->build_id_size, HL_BUILD_ID_MAX);
      memcpy (map->build_id, bytes + 4, map->build_id_size);
      return;
    }
  map->device_major = hl_cursor_u32 (body);
  map->device_minor = hl_cursor_u32 (body);
  map->inode = hl_cursor_u64 (body);
  map->inode_generation = hl_cursor_u64 (body);
}

static void
decode_map (HlSideBand *out, HlCursor *body)
{
  HlRecord *record = &out->record;
  HlMapRecord *map = &record->map;

  map->pid = (gint32) hl_cursor_u32 (body);
  map->tid = (gint32) hl_cursor_u32 (body);
  map->start = hl_cursor_u64 (body);
  map->length = hl_cursor_u64 (body);
  map->file_offset = hl_cursor_u64 (body);
  if (record->type == PERF_RECORD_MMAP2)
    {
      decode_file_identity (map, record->misc, body);
      map->prot = hl_cursor_u32 (body);
      map->flags = hl_cursor_u32 (body);
    }
  map->executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA) || (map->prot & PROT_EXEC);
  map->path = copy_text (out, body);
  record->type = PERF_RECORD_MMAP;
}

static void
decode_comm (HlSideBand *out, HlCursor *body)
{
  HlCommRecord *comm = &out->record.comm;

  comm->pid = (gint32) hl_cursor_u32 (body);
  comm->tid = (gint32) hl_cursor_u32 (body);
  comm->name = copy_text (out, body);
  comm->exec = (out->record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
}

static void
decode_task (HlRecord *record, HlCursor *body)
{
  HlTaskRecord *task = &record->task;

  task->pid = (gint32) hl_cursor_u32 (body);
  task->parent_pid = (gint32) hl_cursor_u32 (body);
  task->tid = (gint32) hl_cursor_u32 (body);
  task->parent_tid = (gint32) hl_cursor_u32 (body);
  task->synthesized =
      record->type == PERF_RECORD_FORK && (record->misc & PERF_RECORD_MISC_FORK_EXEC);
}

static void
decode_ksymbol (HlSideBand *out, HlCursor *body)
{
  HlKsymbolRecord *ksymbol = &out->record.ksymbol;

  ksymbol->start = hl_cursor_u64 (body);
  ksymbol->length = hl_cursor_u32 (body);
  ksymbol->kind = hl_cursor_u16 (body);
  ksymbol->unregister = (hl_cursor_u16 (body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
  ksymbol->name = copy_text (out, body);
}

gboolean
hl_side_band_decode (HlSideBand *out, const HlEventTable *events, const HlRawRecord *raw)
{
  guint event = hl_event_table_find (events, raw);
  const HlFieldOffsets *trailer = &events->layouts[event].trailer;
  HlCursor body = hl_raw_record_get_body (raw, events->swap);

  memset (&out->record, 0, sizeof out->record);
  out->record.type = raw->type;
  out->record.misc = raw->misc;
  out->record.event = event;
  out->record.pid = out->record.tid = out->record.cpu = -1;
  if (raw->size >= trailer->size)
    decode_trailer (&out->record, trailer, body.end, events->swap);

  switch (raw->type)
    {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      decode_map (out, &body);
      break;
    case PERF_RECORD_COMM:
      decode_comm (out, &body);
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      decode_task (&out->record, &body);
      break;
    case PERF_RECORD_KSYMBOL:
      decode_ksymbol (out, &body);
      break;
    default:
      break;
    }
  return !body.overrun;
}
