/* A piece of the text being parsed, which keeps its place for error messages. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *start;
  int length; /* an int, for "%.*s"; texts are refused long before that matters */
} HlSpan;

#define HL_SPAN_ARGS(span) (span).length, (span).start
#define HL_SPAN_PLACE(span) (span).start, (span).length

/* Without white space at either end. */
HlSpan hl_span_between (const char *start, const char *end);

static inline const char *
hl_span_end (HlSpan span)
{
  return span.start + span.length;
}

static inline char *
hl_span_dup (HlSpan span)
{
  return g_strndup (span.start, span.length);
}

gboolean hl_span_equal (HlSpan span, const char *text);

/* The first @character, or the span's end. */
const char *hl_span_find (HlSpan span, char character);

/* Decimal, or hexadecimal after "0x". */
gboolean hl_span_to_number (HlSpan span, guint64 *number);

/* These skip white space at @cursor, and move it past what they return. */
HlSpan hl_scan_run (const char **cursor, const char *characters);
gboolean hl_scan_token (const char **cursor, const char *token);

#define HL_WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define HL_OPERATOR_CHARACTERS "=!<>&~"
