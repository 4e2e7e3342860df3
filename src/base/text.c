#include "base/text.h"

#include <glib/gi18n.h>
#include <string.h>

char *
hl_text_dup_printable (const char *bytes, gssize length)
{
  g_autofree char *valid = g_utf8_make_valid (bytes, (gssize) strnlen (bytes, (gsize) length));
  GString *text = g_string_sized_new (strlen (valid));

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);
      g_string_append_unichar (text, g_unichar_iscntrl (c) && c != '\t' ? 0xfffd : c);
    }
  return g_string_free (text, FALSE);
}

const char *
hl_text_intern_printable (const char *bytes, gssize length)
{
  g_autofree char *text = hl_text_dup_printable (bytes, length);

  return g_intern_string (text);
}

static int
decimals_for_three_digits (double value)
{
  return value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

char *
hl_text_format_duration (double nanoseconds)
{
  double s = nanoseconds / 1e9;
  double ms = nanoseconds / 1e6;
  double us = nanoseconds / 1e3;

  if (ms >= 999.5)
    return g_strdup_printf (_ ("%.*f s"), decimals_for_three_digits (s), s);
  if (us >= 999.5 || nanoseconds == 0)
    return g_strdup_printf (_ ("%.*f ms"), ms == 0 ? 0 : decimals_for_three_digits (ms), ms);
  if (nanoseconds >= 999.5)
    return g_strdup_printf (_ ("%.*f µs"), decimals_for_three_digits (us), us);
  return g_strdup_printf (_ ("%.0f ns"), nanoseconds);
}

char *
hl_text_format_count (double count)
{
  return g_strdup_printf ("%'.0f", count);
}
