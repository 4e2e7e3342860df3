#include "perfdata/read/container.h"

#include "perfdata/read/features.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#define VERSION_1_MAGIC "PERFFILE"
#define SECTION_ENTRY_SIZE 16
#define HEADER_SIZE_WITH_FEATURES 104

typedef struct
{
  guint64 offset, size;
} Section;

static gboolean
fail (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, message);
  return FALSE;
}

static gboolean
fail_as_cut (GError **error)
{
  return fail (error, _ ("It is cut off inside its header, before the first sample"));
}

gboolean
hl_container_identify (const guint8 *start, gsize size, HlLayout *layout, gboolean *swap,
                       GError **error)
{
  HlCursor cursor = hl_cursor (start, size, FALSE);
  guint64 magic = hl_cursor_u64 (&cursor);
  guint64 header_size = hl_cursor_u64 (&cursor);

  if (size == 0)
    return fail (error, _ ("It is empty"));
  if (magic != HL_PERF_MAGIC && magic != __builtin_bswap64 (HL_PERF_MAGIC)
      && memcmp (&magic, VERSION_1_MAGIC, sizeof magic) != 0)
    return fail (error, _ ("It is not a recording in the perf.data format"));
  if (cursor.overrun)
    return fail_as_cut (error);

  /* The old magic reads the same in both byte orders, so go by the size. */
  *swap = header_size > G_MAXUINT32;
  *layout = hl_load_u64 (start + sizeof magic, *swap) == HL_PIPE_HEADER_SIZE ? HL_LAYOUT_PIPE
                                                                             : HL_LAYOUT_FILE;
  return TRUE;
}

static Section
read_section (HlCursor *cursor)
{
  Section section;

  section.offset = hl_cursor_u64 (cursor);
  section.size = hl_cursor_u64 (cursor);
  return section;
}

static HlCursor
seek (HlCursor file, guint64 offset)
{
  hl_cursor_take (&file, offset, 1);
  return file;
}

static HlCursor
open_section (HlCursor file, Section section)
{
  HlCursor rest = seek (file, section.offset);

  return hl_cursor_part (&rest, section.size);
}

static gboolean
read_events (HlCursor file, Section section, guint64 entry_size, HlEventTable *events,
             GError **error)
{
  HlCursor entries = open_section (file, section);
  gsize id_budget = hl_cursor_left (&file); /* Sections that overlap must not multiply the work. */

  if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_ENTRY_SIZE || section.size < entry_size)
    return fail (error, _ ("Its header is damaged: it lists no events"));
  if (entries.overrun)
    return fail_as_cut (error);

  while (hl_cursor_left (&entries) >= entry_size)
    {
      HlCursor attr = hl_cursor_part (&entries, entry_size - SECTION_ENTRY_SIZE);
      HlCursor ids = open_section (file, read_section (&entries));

      if (!hl_event_table_add (events, &attr, error))
        return FALSE;
      if (hl_cursor_left (&ids) > id_budget)
        return fail (error, _ ("The description of an event is damaged"));
      id_budget -= hl_cursor_left (&ids);
      hl_event_table_add_ids (events, events->n_events - 1, ids);
    }
  return TRUE;
}

static void
read_feature_bits (HlCursor *cursor, guint64 *bits)
{
  for (guint i = 0; i < HL_N_FEATURES / 64; i++)
    bits[i] = hl_cursor_u64 (cursor);

  /* A 32-bit big-endian writer has the halves exchanged, which the host name's bit gives away. */
  if (cursor->swap && !(bits[0] >> HL_FEATURE_HOSTNAME & 1)
      && (bits[0] >> (32 + HL_FEATURE_HOSTNAME) & 1))
    for (guint i = 0; i < HL_N_FEATURES / 64; i++)
      bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static void
read_features (HlCursor file, HlCursor table, const guint64 *bits, HlHeader *header)
{
  for (guint number = 0; number < HL_N_FEATURES; number++)
    {
      if (!(bits[number / 64] >> number % 64 & 1))
        continue;

      Section section = read_section (&table);
      HlCursor contents = open_section (file, section);

      if (table.overrun || (contents.overrun && section.size > 0))
        hl_header_note_damage (
            header, _ ("The recording is cut off after its last sample. All samples are there, but "
                       "some of what it said about its computer, events and programs is missing."));
      else if (section.size > 0)
        {
          header->sections[number] = contents;
          hl_feature_apply (header, number);
        }
    }
}

static void
note_cut_data (HlHeader *header, guint64 n_present, guint64 n_expected)
{
  g_autofree char *present = g_format_size (n_present);
  g_autofree char *expected = g_format_size (n_expected);
  g_autofree char *message = g_strdup_printf (
      /* Translators: both are sizes, such as “1.2 MB”. */
      _ ("The recording is cut off after %s of %s. Later samples are missing, and so is what it "
         "said about its computer, events and programs."),
      present, expected);

  hl_header_note_damage (header, message);
}

static gboolean
read_file_layout (HlCursor file, HlHeader *header, HlCursor *records, GError **error)
{
  HlCursor fields = seek (file, sizeof (guint64));
  guint64 header_size = hl_cursor_u64 (&fields);
  guint64 entry_size = hl_cursor_u64 (&fields);
  Section attrs = read_section (&fields);
  Section data = read_section (&fields);
  guint64 feature_bits[HL_N_FEATURES / 64] = { 0 };

  read_section (&fields);
  if (header_size >= HEADER_SIZE_WITH_FEATURES)
    read_feature_bits (&fields, feature_bits);
  if (fields.overrun)
    return fail_as_cut (error);
  if (!read_events (file, attrs, entry_size, &header->events, error))
    return FALSE;

  HlCursor rest = seek (file, data.offset);
  *records = rest;
  if (data.size == 0)
    hl_header_note_damage (
        header, _ ("The recorder did not finish this recording. Its last moments are missing, and "
                   "so is what it would have said about its computer, events and programs."));
  else if (data.size > hl_cursor_left (&rest))
    note_cut_data (header, hl_cursor_left (&rest), data.size);
  else
    {
      *records = hl_cursor_part (&rest, data.size);
      read_features (file, rest, feature_bits, header);
    }
  return TRUE;
}

gboolean
hl_container_read (const HlMapping *file, HlHeader *header, HlCursor *records, GError **error)
{
  HlLayout layout;

  if (!hl_container_identify (file->data, file->size, &layout, &header->events.swap, error))
    return FALSE;

  HlCursor whole = hl_cursor (file->data, file->size, header->events.swap);
  if (layout == HL_LAYOUT_FILE)
    return read_file_layout (whole, header, records, error);
  *records = seek (whole, HL_PIPE_HEADER_SIZE);
  return TRUE;
}
