#include "events/span.h"

HlSpan
hl_span_between (const char *start, const char *end)
{
  while (start < end && g_ascii_isspace (*start))
    start++;
  while (start < end && g_ascii_isspace (end[-1]))
    end--;
  return (HlSpan){ start, end - start };
}

gboolean
hl_span_equal (HlSpan span, const char *text)
{
  return text != NULL && strncmp (span.start, text, span.length) == 0 && text[span.length] == '\0';
}

const char *
hl_span_find (HlSpan span, char character)
{
  const char *found = memchr (span.start, character, span.length);

  return found != NULL ? found : hl_span_end (span);
}

gboolean
hl_span_to_number (HlSpan span, guint64 *number)
{
  g_autofree char *text = hl_span_dup (span);
  gboolean hex = g_ascii_strncasecmp (text, "0x", 2) == 0;

  return g_ascii_string_to_unsigned (hex ? text + 2 : text, hex ? 16 : 10, 0, G_MAXUINT64, number,
                                     NULL);
}

HlSpan
hl_scan_run (const char **cursor, const char *characters)
{
  while (g_ascii_isspace (**cursor))
    (*cursor)++;

  HlSpan run = { *cursor, strspn (*cursor, characters) };
  *cursor += run.length;
  return run;
}

gboolean
hl_scan_token (const char **cursor, const char *token)
{
  hl_scan_run (cursor, "");
  if (!g_str_has_prefix (*cursor, token))
    return FALSE;
  *cursor += strlen (token);
  return TRUE;
}
