/* Reads integers and strings of either byte order from untrusted bytes at any alignment. Reading
 * past the end gives zeros and sets `overrun`, so a parser checks once, when it is done. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct
{
  const guint8 *at, *end;
  gboolean swap, overrun;
} HlCursor;

static inline guint16
hl_load_u16 (const guint8 *bytes, gboolean swap)
{
  guint16 value;

  memcpy (&value, bytes, sizeof value);
  return G_UNLIKELY (swap) ? __builtin_bswap16 (value) : value;
}

static inline guint32
hl_load_u32 (const guint8 *bytes, gboolean swap)
{
  guint32 value;

  memcpy (&value, bytes, sizeof value);
  return G_UNLIKELY (swap) ? __builtin_bswap32 (value) : value;
}

static inline guint64
hl_load_u64 (const guint8 *bytes, gboolean swap)
{
  guint64 value;

  memcpy (&value, bytes, sizeof value);
  return G_UNLIKELY (swap) ? __builtin_bswap64 (value) : value;
}

static inline HlCursor
hl_cursor (const guint8 *bytes, gsize size, gboolean swap)
{
  return (HlCursor){ bytes, size == 0 ? bytes : bytes + size, swap };
}

static inline HlCursor
hl_cursor_for_bytes (GBytes *bytes, gboolean swap)
{
  return hl_cursor (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), swap);
}

static inline gsize
hl_cursor_left (const HlCursor *cursor)
{
  return cursor->end - cursor->at;
}

/* Steps over @count items and returns the first, or NULL if they are not all there. */
static inline const guint8 *
hl_cursor_take (HlCursor *cursor, guint64 count, gsize item_size)
{
  const guint8 *start = cursor->at;
  gsize size;

  if (G_UNLIKELY (__builtin_mul_overflow (count, item_size, &size) || size > hl_cursor_left (cursor)
                  || start == NULL))
    {
      cursor->at = cursor->end;
      cursor->overrun = TRUE;
      return NULL;
    }
  cursor->at += size;
  return start;
}

/* Steps over @size bytes and returns a cursor for them alone. */
static inline HlCursor
hl_cursor_part (HlCursor *cursor, guint64 size)
{
  const guint8 *start = hl_cursor_take (cursor, size, 1);

  return start != NULL ? hl_cursor (start, size, cursor->swap) : *cursor;
}

static inline guint16
hl_cursor_u16 (HlCursor *cursor)
{
  const guint8 *bytes = hl_cursor_take (cursor, 1, sizeof (guint16));

  return bytes != NULL ? hl_load_u16 (bytes, cursor->swap) : 0;
}

static inline guint32
hl_cursor_u32 (HlCursor *cursor)
{
  const guint8 *bytes = hl_cursor_take (cursor, 1, sizeof (guint32));

  return bytes != NULL ? hl_load_u32 (bytes, cursor->swap) : 0;
}

static inline guint64
hl_cursor_u64 (HlCursor *cursor)
{
  const guint8 *bytes = hl_cursor_take (cursor, 1, sizeof (guint64));

  return bytes != NULL ? hl_load_u64 (bytes, cursor->swap) : 0;
}

/* Steps over a string and its NUL, in memory that cannot change. Returns "" if it has no end. */
static inline const char *
hl_cursor_string (HlCursor *cursor)
{
  gsize left = hl_cursor_left (cursor);
  const guint8 *text =
      hl_cursor_take (cursor, left == 0 ? 1 : strnlen ((const char *) cursor->at, left) + 1, 1);

  return text != NULL ? (const char *) text : "";
}

/* All that is left, as far as its first NUL. */
static inline char *
hl_cursor_dup_rest (const HlCursor *cursor)
{
  gsize left = hl_cursor_left (cursor);

  return left == 0 ? g_strdup ("") : g_strndup ((const char *) cursor->at, left);
}
