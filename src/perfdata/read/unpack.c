#include "perfdata/read/unpack.h"

#include "perfdata/read/bounds.h"
#include "perfdata/read/container.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <lzma.h>

#define GZIP_MAGIC "\x1f\x8b"
#define XZ_MAGIC                                                                                   \
  "\xfd"                                                                                           \
  "7zXZ"
#define BUFFER_SIZE (HL_MIB / 4)

typedef struct
{
  GConverter *gzip;
  gboolean is_xz;
  lzma_stream xz;
  gboolean at_boundary, broken;

  GOutputStream *out;
  guint8 *buffer;
  guint64 n_read, n_written;
} Unpacker;

static void
unpacker_clear (Unpacker *unpacker)
{
  g_clear_object (&unpacker->gzip);
  lzma_end (&unpacker->xz);
  g_clear_object (&unpacker->out);
  g_free (unpacker->buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Unpacker, unpacker_clear)

static gboolean
starts_with (const guint8 *start, gsize size, const char *magic)
{
  return size >= strlen (magic) && memcmp (start, magic, strlen (magic)) == 0;
}

gboolean
hl_unpack_recognizes (const guint8 *start, gsize size)
{
  return starts_with (start, size, GZIP_MAGIC) || starts_with (start, size, XZ_MAGIC);
}

/* Unpacked recordings are often too large for /tmp, which may be memory. */
static GOutputStream *
create_temporary (GError **error)
{
  const char *folder = g_getenv ("TMPDIR") != NULL ? g_get_tmp_dir () : "/var/tmp";
  g_autofree char *path = g_build_filename (folder, "hotline-XXXXXX", NULL);
  int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

  if (fd < 0)
    {
      int cause = errno;
      g_autofree char *name = g_filename_display_name (folder);

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause),
                   _ ("No temporary file can be made in “%s”: %s"), name, g_strerror (cause));
      return NULL;
    }
  g_unlink (path);
  return g_unix_output_stream_new (fd, TRUE);
}

static gboolean
restart_xz (Unpacker *unpacker)
{
  return lzma_stream_decoder (&unpacker->xz, HL_MAX_WAITING_BYTES, 0) == LZMA_OK;
}

/* Each of these takes from @in, and returns how much it has put into the buffer. Compressed files
 * may be concatenated, so each starts again at the end of a member. */
static gsize
convert_xz (Unpacker *unpacker, HlCursor *in)
{
  lzma_stream *xz = &unpacker->xz;

  xz->next_in = in->at;
  xz->avail_in = hl_cursor_left (in);
  xz->next_out = unpacker->buffer;
  xz->avail_out = BUFFER_SIZE;

  lzma_ret result = lzma_code (xz, LZMA_RUN);
  in->at = xz->next_in;
  unpacker->at_boundary = result == LZMA_STREAM_END;
  unpacker->broken = unpacker->at_boundary ? !restart_xz (unpacker) : result != LZMA_OK;
  return BUFFER_SIZE - xz->avail_out;
}

static gsize
convert_gzip (Unpacker *unpacker, HlCursor *in)
{
  gsize n_read = 0;
  gsize n_written = 0;
  GConverterResult result =
      g_converter_convert (unpacker->gzip, in->at, hl_cursor_left (in), unpacker->buffer,
                           BUFFER_SIZE, G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);

  unpacker->at_boundary = result == G_CONVERTER_FINISHED;
  unpacker->broken = result == G_CONVERTER_ERROR && hl_cursor_left (in) > 0;
  in->at += n_read;
  if (unpacker->at_boundary)
    g_converter_reset (unpacker->gzip);
  return n_written;
}

static gboolean
write_out (Unpacker *unpacker, const guint8 *bytes, gsize size, GCancellable *cancellable,
           GError **error)
{
  HlLayout layout;
  gboolean swap;

  /* Whatever else was compressed is refused before it fills the disk. */
  if (unpacker->n_written == 0 && size >= HL_PIPE_HEADER_SIZE
      && !hl_container_identify (bytes, size, &layout, &swap, error))
    return FALSE;

  unpacker->n_written += size;
  if (!hl_expansion_is_plausible (unpacker->n_read, unpacker->n_written))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("It expands beyond the limit of %d times its size"), HL_MAX_EXPANSION);
      return FALSE;
    }
  if (!g_output_stream_write_all (unpacker->out, bytes, size, NULL, cancellable, error))
    {
      g_prefix_error (error, _ ("It cannot be unpacked into a temporary file: "));
      return FALSE;
    }
  return TRUE;
}

static gboolean
unpack_chunk (Unpacker *unpacker, GBytes *chunk, GCancellable *cancellable, GError **error)
{
  HlCursor in = hl_cursor_for_bytes (chunk, FALSE);
  gsize size;

  if (!unpacker->is_xz && unpacker->gzip == NULL)
    {
      unpacker->n_read += hl_cursor_left (&in);
      return write_out (unpacker, in.at, hl_cursor_left (&in), cancellable, error);
    }
  do
    {
      const guint8 *start = in.at;

      size = unpacker->is_xz ? convert_xz (unpacker, &in) : convert_gzip (unpacker, &in);
      unpacker->n_read += in.at - start;
      if (!write_out (unpacker, unpacker->buffer, size, cancellable, error))
        return FALSE;
    }
  while (!unpacker->broken
         && (hl_cursor_left (&in) > 0 || (size == BUFFER_SIZE && !unpacker->at_boundary)));
  return TRUE;
}

static void
choose_format (Unpacker *unpacker, GBytes *first)
{
  gsize size;
  const guint8 *start = g_bytes_get_data (first, &size);

  unpacker->is_xz = starts_with (start, size, XZ_MAGIC);
  if (unpacker->is_xz)
    unpacker->broken = !restart_xz (unpacker);
  else if (starts_with (start, size, GZIP_MAGIC))
    unpacker->gzip = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
}

int
hl_unpack (GBytes *first, HlChunkFunc next_chunk, gpointer data, gboolean *is_cut,
           GCancellable *cancellable, GError **error)
{
  g_auto (Unpacker) unpacker = { .at_boundary = TRUE, .buffer = g_malloc (BUFFER_SIZE) };
  g_autoptr (GBytes) chunk = g_bytes_ref (first);
  GError *read_error = NULL;

  if ((unpacker.out = create_temporary (error)) == NULL)
    return -1;
  choose_format (&unpacker, first);
  while (chunk != NULL && !unpacker.broken)
    {
      if (!unpack_chunk (&unpacker, chunk, cancellable, error))
        return -1;
      g_bytes_unref (chunk);
      chunk = next_chunk (data, cancellable, &read_error);
    }
  if (read_error != NULL)
    {
      g_propagate_error (error, read_error);
      return -1;
    }

  *is_cut = !unpacker.at_boundary;
  if (*is_cut && unpacker.n_written == 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("It is compressed, and damaged from the start"));
      return -1;
    }
  g_unix_output_stream_set_close_fd (G_UNIX_OUTPUT_STREAM (unpacker.out), FALSE);
  return g_unix_output_stream_get_fd (G_UNIX_OUTPUT_STREAM (unpacker.out));
}
