#include "store/origin.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

struct HlOrigin
{
  int fd;
  struct stat status;
};

HlOrigin *
hl_origin_new (const char *path)
{
  HlOrigin *origin = g_new0 (HlOrigin, 1);

  origin->fd = open (g_str_equal (path, "-") ? "/dev/stdin" : path, O_PATH | O_CLOEXEC);
  if (origin->fd >= 0)
    fstat (origin->fd, &origin->status);
  return origin;
}

void
hl_origin_free (HlOrigin *origin)
{
  if (origin->fd >= 0)
    close (origin->fd);
  g_free (origin);
}

HlReader *
hl_origin_read_again (HlOrigin *origin, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", origin->fd);
  struct stat now;

  if (origin->fd < 0 || fstat (origin->fd, &now) != 0 || now.st_size != origin->status.st_size
      || memcmp (&now.st_mtim, &origin->status.st_mtim, sizeof now.st_mtim) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                           _ ("Cannot save: the recording’s file has changed since it was opened"));
      return NULL;
    }
  return hl_reader_new_for_path (path, cancellable, error);
}
