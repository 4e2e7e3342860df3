#include "store/log.h"

#include "base/errno-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#define COMPRESSION_LEVEL 1
#define READ_BYTES 65536
#define CHUNK_BYTES 262144

struct HlLog
{
  char *path; /* NULL once unlinked */
  int *fd;    /* shared with readers; -1 until the file exists */
  guint64 written_size;
  GByteArray *waiting;
  ZSTD_CCtx *compressor;
};

struct HlLogReader
{
  int *fd;
  guint64 offset, written_size;
  GBytes *waiting;
  GBytes *piece; /* owns @input */
  ZSTD_inBuffer input;
  ZSTD_DCtx *decompressor;
};

static void
close_shared_fd (gpointer data)
{
  if (*(int *) data >= 0)
    close (*(int *) data);
}

HlLog *
hl_log_new (const char *path)
{
  HlLog *log = g_new0 (HlLog, 1);

  log->path = g_strdup (path);
  log->fd = g_atomic_rc_box_new (int);
  *log->fd = -1;
  log->waiting = g_byte_array_new ();
  return log;
}

HlLog *
hl_log_open (const char *path, GError **error)
{
  HlLog *log = hl_log_new (path);
  struct stat status;

  *log->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (*log->fd < 0 || fstat (*log->fd, &status) != 0)
    {
      hl_set_error_from_errno (error);
      hl_log_free (log);
      return NULL;
    }
  log->written_size = status.st_size;
  return log;
}

void
hl_log_free (HlLog *log)
{
  hl_log_seal (log);
  g_atomic_rc_box_release_full (log->fd, close_shared_fd);
  g_byte_array_unref (log->waiting);
  g_free (log->path);
  g_free (log);
}

void
hl_log_unlink (HlLog *log)
{
  if (log->path != NULL)
    unlink (log->path);
  g_clear_pointer (&log->path, g_free);
}

static void
compress (HlLog *log, ZSTD_inBuffer input, ZSTD_EndDirective directive)
{
  gsize left;

  do
    {
      guint8 buffer[READ_BYTES];
      ZSTD_outBuffer output = { buffer, sizeof buffer, 0 };

      left = ZSTD_compressStream2 (log->compressor, &output, &input, directive);
      if (ZSTD_isError (left)) /* only for want of memory */
        g_error ("zstd: %s", ZSTD_getErrorName (left));
      g_byte_array_append (log->waiting, buffer, output.pos);
    }
  while (left > 0);
}

void
hl_log_append (HlLog *log, gconstpointer bytes, gsize size)
{
  if (log->compressor == NULL)
    {
      log->compressor = ZSTD_createCCtx ();
      ZSTD_CCtx_setParameter (log->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    }
  compress (log, (ZSTD_inBuffer){ bytes, size, 0 }, ZSTD_e_flush);
}

void
hl_log_seal (HlLog *log)
{
  g_clear_pointer (&log->compressor, ZSTD_freeCCtx);
}

gboolean
hl_log_write (HlLog *log, GError **error)
{
  if (log->waiting->len == 0 || log->path == NULL)
    return TRUE;

  if (*log->fd < 0)
    *log->fd = open (log->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (*log->fd < 0)
    return hl_set_error_from_errno (error);

  while (log->waiting->len > 0)
    {
      gssize n_written = write (*log->fd, log->waiting->data, log->waiting->len);

      if (n_written < 0)
        return hl_set_error_from_errno (error);
      log->written_size += n_written;
      g_byte_array_remove_range (log->waiting, 0, n_written);
    }
  g_free (g_byte_array_steal (log->waiting, NULL));
  return TRUE;
}

guint64
hl_log_get_size (const HlLog *log)
{
  return log->written_size + log->waiting->len;
}

guint64
hl_log_get_waiting_size (const HlLog *log)
{
  return log->waiting->len;
}

HlLogReader *
hl_log_reader_new (const HlLog *log, guint64 size)
{
  HlLogReader *reader = g_new0 (HlLogReader, 1);

  reader->fd = g_atomic_rc_box_acquire (log->fd);
  reader->written_size = MIN (size, log->written_size);
  reader->waiting =
      g_bytes_new (log->waiting->data, MIN (size - reader->written_size, log->waiting->len));
  reader->decompressor = ZSTD_createDCtx ();
  return reader;
}

void
hl_log_reader_free (HlLogReader *reader)
{
  g_atomic_rc_box_release_full (reader->fd, close_shared_fd);
  g_clear_pointer (&reader->waiting, g_bytes_unref);
  g_clear_pointer (&reader->piece, g_bytes_unref);
  ZSTD_freeDCtx (reader->decompressor);
  g_free (reader);
}

static GBytes *
read_piece (HlLogReader *reader, GError **error)
{
  if (reader->offset == reader->written_size)
    return g_steal_pointer (&reader->waiting);

  gsize size = MIN (reader->written_size - reader->offset, READ_BYTES);
  g_autofree guint8 *bytes = g_malloc (size);
  gssize n_read = pread (*reader->fd, bytes, size, reader->offset);

  if (n_read <= 0)
    {
      errno = n_read == 0 ? ENODATA : errno;
      hl_set_error_from_errno (error);
      return NULL;
    }
  reader->offset += n_read;
  return g_bytes_new_take (g_steal_pointer (&bytes), n_read);
}

GBytes *
hl_log_reader_next (HlLogReader *reader, GError **error)
{
  g_autofree guint8 *chunk = g_malloc (CHUNK_BYTES);
  ZSTD_outBuffer output = { chunk, CHUNK_BYTES, 0 };

  for (;;)
    {
      gsize result = ZSTD_decompressStream (reader->decompressor, &output, &reader->input);

      if (ZSTD_isError (result))
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("The rest of the unsaved recording is damaged (%s)"),
                       ZSTD_getErrorName (result));
          return NULL;
        }
      if (output.pos > 0)
        return g_bytes_new_take (g_steal_pointer (&chunk), output.pos);
      if (reader->input.pos < reader->input.size)
        continue;

      g_clear_pointer (&reader->piece, g_bytes_unref);
      reader->input = (ZSTD_inBuffer){ 0 };
      reader->piece = read_piece (reader, error);
      if (reader->piece == NULL)
        return NULL;
      reader->input.src = g_bytes_get_data (reader->piece, &reader->input.size);
    }
}
