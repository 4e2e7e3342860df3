#include "perfdata/read/tracepoint-names.h"

#define MAGIC "\027\010Dtracing"

/* The name and the id are the first two lines of a format. */
#define FORMAT_HEAD_SIZE 1024

static HlCursor
take_file (HlCursor *data)
{
  return hl_cursor_part (data, hl_cursor_u64 (data));
}

static gboolean
skip_to_systems (HlCursor *data)
{
  const guint8 *magic = hl_cursor_take (data, strlen (MAGIC), 1);

  if (magic == NULL || memcmp (magic, MAGIC, strlen (MAGIC)) != 0)
    return FALSE;
  hl_cursor_string (data);     /* version */
  hl_cursor_take (data, 6, 1); /* byte order, size of a long, page size */
  for (int i = 0; i < 2; i++)  /* header_page and header_event */
    {
      hl_cursor_string (data);
      take_file (data);
    }
  for (guint32 n_ftrace = hl_cursor_u32 (data); n_ftrace > 0 && !data->overrun; n_ftrace--)
    take_file (data);
  return !data->overrun;
}

static void
add_format (GHashTable *names, const char *system, HlCursor format)
{
  HlCursor head = hl_cursor_part (&format, MIN (hl_cursor_left (&format), FORMAT_HEAD_SIZE));
  g_autofree char *text = hl_cursor_dup_rest (&head);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 3);
  guint64 id;

  if (g_strv_length (lines) >= 2 && g_str_has_prefix (lines[0], "name: ")
      && g_str_has_prefix (lines[1], "ID: ")
      && g_ascii_string_to_unsigned (lines[1] + strlen ("ID: "), 10, 0, G_MAXUINT16, &id, NULL))
    g_hash_table_insert (names, GSIZE_TO_POINTER (id),
                         g_strdup_printf ("%.255s:%s", system, lines[0] + strlen ("name: ")));
}

void
hl_tracepoints_name (HlEventTable *events, HlCursor tracing_data)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  HlCursor *data = &tracing_data;

  if (!skip_to_systems (data))
    return;
  for (guint32 n_systems = hl_cursor_u32 (data); n_systems > 0 && !data->overrun; n_systems--)
    {
      const char *system = hl_cursor_string (data);

      for (guint32 n_formats = hl_cursor_u32 (data); n_formats > 0 && !data->overrun; n_formats--)
        add_format (names, system, take_file (data));
    }

  for (guint i = 0; i < events->n_events; i++)
    {
      const struct perf_event_attr *attr = &events->events[i].attr;
      const char *name = g_hash_table_lookup (names, GSIZE_TO_POINTER (attr->config));

      if (attr->type == PERF_TYPE_TRACEPOINT && !events->layouts[i].named && name != NULL)
        hl_event_table_set_name (events, i, name);
    }
}
