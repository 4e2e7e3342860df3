#include "source/text.h"

#include "base/text.h"
#include "symbols/regular-file.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct
{
  guint32 offset, length;
} Line;

struct HlSourceText
{
  GBytes *bytes;
  GArray *lines;
  char *digest; /* made on first use */
};

/* As compilers count them: LF, CRLF and a lone CR each end a line. */
static GArray *
split_lines (const char *data, gsize size)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));
  gsize mark_size = strlen (BYTE_ORDER_MARK);
  gsize at = size >= mark_size && memcmp (data, BYTE_ORDER_MARK, mark_size) == 0 ? mark_size : 0;

  while (at < size)
    {
      Line line = { at, 0 };

      while (at < size && data[at] != '\n' && data[at] != '\r')
        at++;
      line.length = at - line.offset;
      g_array_append_val (lines, line);
      at += at + 1 < size && data[at] == '\r' && data[at + 1] == '\n' ? 2 : 1;
    }
  return lines;
}

HlSourceText *
hl_source_text_new (GBytes *bytes)
{
  HlSourceText *text = g_atomic_rc_box_new0 (HlSourceText);
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  text->bytes = g_bytes_ref (bytes);
  text->lines = split_lines (data, MIN (size, HL_MAX_SOURCE_BYTES));
  return text;
}

static HlSourceText *
refuse (const char *path, GIOErrorEnum code, const char *reason, GError **error)
{
  g_autofree char *name = hl_text_dup_printable (path, -1);

  g_set_error (error, G_IO_ERROR, code, _ ("Cannot read “%s”: %s"), name, reason);
  return NULL;
}

HlSourceText *
hl_source_text_new_for_path (const char *path, gint64 *mtime_ns, GError **error)
{
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *data = NULL;
  struct stat status;
  gsize size;
  int fd = hl_regular_file_open (path);

  if (fd < 0)
    return refuse (path, g_io_error_from_errno (errno),
                   errno == EINVAL ? _ ("It is not a regular file") : g_strerror (errno), error);

  stream = g_unix_input_stream_new (fd, TRUE);
  if (fstat (fd, &status) != 0 || status.st_size > HL_MAX_SOURCE_BYTES)
    return refuse (path, G_IO_ERROR_FAILED, _ ("It is too large for a source file"), error);

  data = g_malloc (status.st_size + 1);
  if (!g_input_stream_read_all (stream, data, status.st_size, &size, NULL, error))
    return NULL;

  /* Taken after reading, so that an edit in the meantime shows. */
  if (mtime_ns && fstat (fd, &status) == 0)
    *mtime_ns = status.st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) + status.st_mtim.tv_nsec;
  bytes = g_bytes_new_take (g_steal_pointer (&data), size);
  return hl_source_text_new (bytes);
}

HlSourceText *
hl_source_text_ref (HlSourceText *text)
{
  return g_atomic_rc_box_acquire (text);
}

static void
text_clear (gpointer data)
{
  HlSourceText *text = data;

  g_bytes_unref (text->bytes);
  g_array_unref (text->lines);
  g_free (text->digest);
}

void
hl_source_text_unref (HlSourceText *text)
{
  g_atomic_rc_box_release_full (text, text_clear);
}

GBytes *
hl_source_text_get_bytes (const HlSourceText *text)
{
  return text->bytes;
}

static const char *
get_line (const HlSourceText *text, guint32 index, gssize *length)
{
  Line line = g_array_index (text->lines, Line, index);

  *length = line.length;
  return (const char *) g_bytes_get_data (text->bytes, NULL) + line.offset;
}

const char *
hl_source_text_get_digest (HlSourceText *text)
{
  if (g_once_init_enter (&text->digest))
    {
      g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

      for (guint32 i = 0; i < text->lines->len; i++)
        {
          gssize length;
          const char *line = get_line (text, i, &length);

          g_checksum_update (checksum, (const guchar *) line, length);
          g_checksum_update (checksum, (const guchar *) "\n", 1);
        }
      g_once_init_leave (&text->digest, g_strdup (g_checksum_get_string (checksum)));
    }
  return text->digest;
}

guint32
hl_source_text_get_n_lines (const HlSourceText *text)
{
  return text->lines->len;
}

char *
hl_source_text_dup_line (const HlSourceText *text, guint32 line)
{
  g_autoptr (GString) plain = NULL;
  const char *start;
  gssize length;

  if (line == 0 || line > text->lines->len)
    return NULL;

  start = get_line (text, line - 1, &length);
  plain = g_string_new_len (start, length);
  /* A page break is blank to a compiler, and these two end no line for it as they do on screen. */
  g_string_replace (plain, "\f", " ", 0);
  g_string_replace (plain, "\xe2\x80\xa8", " ", 0);
  g_string_replace (plain, "\xe2\x80\xa9", " ", 0);
  return hl_text_dup_printable (plain->str, -1);
}
