#include "perfdata/write/tracing.h"

#include <string.h>

#define PAGE_HEADER                                                                                \
  "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"                                       \
  "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"                                      \
  "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"                                       \
  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n"

#define EVENT_FORMAT                                                                               \
  "name: %s\nID: %" G_GUINT64_FORMAT "\nformat:\n"                                                 \
  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                           \
  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"                                       \
  "\n\nprint fmt: \"\"\n"

static void
encode_terminated (GByteArray *out, const char *text)
{
  g_byte_array_append (out, (const guint8 *) text, strlen (text) + 1);
}

static void
encode_file (GByteArray *out, const char *contents)
{
  hl_encode_u64 (out, strlen (contents));
  g_byte_array_append (out, (const guint8 *) contents, strlen (contents));
}

static void
encode_system (GByteArray *out, const HlEncodedEvent *event)
{
  g_auto (GStrv) parts = g_strsplit (event->name, ":", 3);
  gboolean named = g_strv_length (parts) >= 2;
  g_autofree char *name = g_strcanon (g_strdup (named ? parts[1] : "unknown"),
                                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  g_autofree char *format = g_strdup_printf (EVENT_FORMAT, name, (guint64) event->attr.config);

  encode_terminated (out, named ? parts[0] : "unknown");
  hl_encode_u32 (out, 1);
  encode_file (out, format);
}

gboolean
hl_encode_tracing_data (GByteArray *out, const HlEncodedEvent *events, guint n_events)
{
  guint n_tracepoints = 0;

  for (guint i = 0; i < n_events; i++)
    n_tracepoints += events[i].attr.type == PERF_TYPE_TRACEPOINT;
  if (n_tracepoints == 0)
    return FALSE;

  encode_terminated (out, "\027\010\104tracing0.5");
  g_byte_array_append (out, (const guint8[]){ G_BYTE_ORDER == G_BIG_ENDIAN, sizeof (long) }, 2);
  hl_encode_u32 (out, 4096); /* the size of a page */
  encode_terminated (out, "header_page");
  encode_file (out, PAGE_HEADER);
  encode_terminated (out, "header_event");
  encode_file (out, "");
  hl_encode_u32 (out, 0); /* ftrace's own events */

  hl_encode_u32 (out, n_tracepoints);
  for (guint i = 0; i < n_events; i++)
    if (events[i].attr.type == PERF_TYPE_TRACEPOINT)
      encode_system (out, &events[i]);

  hl_encode_u32 (out, 0); /* kallsyms */
  hl_encode_u32 (out, 0); /* printk formats */
  return TRUE;
}
