/* Turning untrusted bytes and raw numbers into text that is safe and pleasant to show. */
#pragma once

#include <glib.h>

/* Valid UTF-8 in which every control character but tab has become U+FFFD, so that it cannot steer
 * a terminal or break a line. @length may be -1; the text ends at the first NUL either way. */
char *hl_text_dup_printable (const char *bytes, gssize length);

/* The same, interned: equal texts are equal pointers, and are never freed. */
const char *hl_text_intern_printable (const char *bytes, gssize length);

/* "243 ms", "1.52 s". */
char *hl_text_format_duration (double nanoseconds);

/* "1,234,567", grouped as the locale says. */
char *hl_text_format_count (double count);
