#include "perfdata/read/header.h"

#include "perfdata/read/bounds.h"
#include "perfdata/read/features.h"
#include "perfdata/record-names.h"

void
hl_header_clear (HlHeader *header)
{
  hl_event_table_clear (&header->events);
  hl_build_ids_clear (&header->build_ids);
  g_clear_pointer (&header->kallsyms, g_bytes_unref);
  g_clear_pointer (&header->pieces, g_byte_array_unref);
  for (guint i = 0; i < HL_N_FEATURES; i++)
    g_clear_pointer (&header->features[i], g_bytes_unref);
}

static GBytes *
copy_rest (const HlCursor *cursor)
{
  return g_bytes_new (cursor->at, hl_cursor_left (cursor));
}

GBytes *
hl_header_get_feature (HlHeader *header, guint number)
{
  if (number >= HL_N_FEATURES)
    return NULL;
  if (header->features[number] == NULL && header->sections[number].at != NULL)
    header->features[number] = copy_rest (&header->sections[number]);
  return header->features[number];
}

void
hl_header_note_damage (HlHeader *header, const char *message)
{
  if (header->info.damage == NULL)
    header->info.damage = g_intern_string (message);
}

static void
set_feature (HlHeader *header, guint64 number, HlCursor contents)
{
  /* An empty one only marks the end of the features. */
  if (hl_cursor_left (&contents) == 0)
    return;
  if (number < HL_N_FEATURES)
    {
      g_clear_pointer (&header->features[number], g_bytes_unref);
      header->features[number] = copy_rest (&contents);
    }
  hl_feature_apply (header, MIN (number, HL_N_FEATURES));
}

static gboolean
take_attr (HlHeader *header, HlCursor body, GError **error)
{
  if (!hl_event_table_add (&header->events, &body, error))
    return FALSE;
  hl_event_table_add_ids (&header->events, header->events.n_events - 1, body);
  return TRUE;
}

static void
take_event_update (HlHeader *header, HlCursor body)
{
  guint64 kind = hl_cursor_u64 (&body);
  guint64 id = hl_cursor_u64 (&body);
  g_autofree char *name = hl_cursor_dup_rest (&body);

  if (kind == HL_EVENT_UPDATE_NAME)
    hl_event_table_set_name (
        &header->events,
        header->events.n_events == 1 ? 0 : hl_event_table_find_id (&header->events, id), name);
}

static void
take_tracing_data (HlHeader *header, HlCursor body)
{
  guint32 size = hl_cursor_u32 (&body);

  /* Newer perf pads the count to eight bytes. */
  if (hl_cursor_left (&body) == size + sizeof (guint32) && size > 0 && *body.at == 0)
    hl_cursor_u32 (&body);
  set_feature (header, HL_FEATURE_TRACING_DATA, hl_cursor_part (&body, size));
}

static void
take_event_ids (HlHeader *header, HlCursor body)
{
  for (guint64 count = hl_cursor_u64 (&body); count > 0 && !body.overrun; count--)
    {
      guint64 event = hl_cursor_u64 (&body);

      hl_event_table_add_ids (&header->events, MIN (event, HL_NO_EVENT),
                              hl_cursor_part (&body, sizeof (guint64)));
    }
}

static void
take_kallsyms (HlHeader *header, HlCursor body)
{
  HlCursor text = hl_cursor_part (&body, hl_cursor_u32 (&body));

  g_clear_pointer (&header->kallsyms, g_bytes_unref);
  header->kallsyms = copy_rest (&text);
}

static void
take_piece (HlHeader *header, HlCursor body)
{
  if (header->pieces == NULL)
    header->pieces = g_byte_array_new ();
  if (header->pieces->len < HL_MAX_RECORD_BYTES)
    g_byte_array_append (header->pieces, body.at, hl_cursor_left (&body));
}

static void
take_contents (HlHeader *header, guint32 type, HlCursor body)
{
  switch (type)
    {
    case HL_RECORD_FEATURE:
      {
        guint64 number = hl_cursor_u64 (&body);

        set_feature (header, number, body);
        break;
      }
    case HL_RECORD_EVENT_UPDATE:
      take_event_update (header, body);
      break;
    case HL_RECORD_TRACING_DATA:
    case HL_RECORD_SIMPLEPERF_TRACING_DATA:
      take_tracing_data (header, body);
      break;
    case HL_RECORD_AUXTRACE:
      header->info.n_aux_bytes += hl_cursor_u64 (&body);
      break;
    case HL_RECORD_SIMPLEPERF_EVENT_IDS:
      take_event_ids (header, body);
      break;
    case HL_RECORD_SIMPLEPERF_KALLSYMS:
      take_kallsyms (header, body);
      break;
    default:
      if (hl_record_type_get_name (type) == NULL)
        header->info.n_unknown_records++;
      break;
    }
}

static void
join_pieces (HlHeader *header)
{
  g_autoptr (GByteArray) pieces = g_steal_pointer (&header->pieces);

  if (pieces == NULL)
    return;

  HlCursor whole = hl_cursor (pieces->data, pieces->len, header->events.swap);
  guint32 type = hl_cursor_u32 (&whole);

  hl_cursor_u32 (&whole);
  take_contents (header, type, whole);
}

gboolean
hl_header_take_record (HlHeader *header, const HlRawRecord *record, GError **error)
{
  HlCursor body = hl_raw_record_get_body (record, header->events.swap);

  switch (record->type)
    {
    case HL_RECORD_ATTR:
      return take_attr (header, body, error);
    case HL_RECORD_BUILD_ID:
      hl_build_ids_add (&header->build_ids, hl_cursor (record->data, record->size, body.swap));
      break;
    case HL_RECORD_SIMPLEPERF_SPLIT:
      take_piece (header, body);
      break;
    case HL_RECORD_SIMPLEPERF_SPLIT_END:
      join_pieces (header);
      break;
    default:
      take_contents (header, record->type, body);
      break;
    }
  return TRUE;
}
