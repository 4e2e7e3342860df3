#include "store/target.h"

#include "base/errno-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct HlSaveTarget
{
  char *path;
  char *temporary_path; /* NULL while there is no such file */
  int fd;
};

static gboolean
check_replaceable (const char *path, GError **error)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return errno == ENOENT || hl_set_error_from_errno (error);
  if (!S_ISREG (status.st_mode))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, _ ("Not a regular file"));
  return S_ISREG (status.st_mode);
}

HlSaveTarget *
hl_save_target_new (const char *path, GError **error)
{
  if (!check_replaceable (path, error))
    return NULL;

  g_autofree char *resolved = realpath (path, NULL);
  g_autofree char *folder = g_path_get_dirname (resolved != NULL ? resolved : path);
  g_autofree char *temporary_path = g_build_filename (folder, ".hotline-XXXXXX", NULL);
  int fd = g_mkstemp_full (temporary_path, O_WRONLY | O_CLOEXEC, 0600);

  if (fd < 0)
    {
      hl_set_error_from_errno (error);
      return NULL;
    }

  HlSaveTarget *target = g_new (HlSaveTarget, 1);
  *target = (HlSaveTarget){ g_strdup (resolved != NULL ? resolved : path),
                            g_steal_pointer (&temporary_path), fd };
  return target;
}

void
hl_save_target_free (HlSaveTarget *target)
{
  if (target->temporary_path != NULL)
    unlink (target->temporary_path);
  close (target->fd);
  g_free (target->temporary_path);
  g_free (target->path);
  g_free (target);
}

int
hl_save_target_get_fd (HlSaveTarget *target)
{
  return target->fd;
}

gboolean
hl_save_target_commit (HlSaveTarget *target, gboolean keep_old, GError **error)
{
  g_autofree char *old_path = g_strconcat (target->path, ".old", NULL);
  gboolean moves_old = keep_old && g_file_test (target->path, G_FILE_TEST_EXISTS);

  if (fsync (target->fd) != 0 || (moves_old && rename (target->path, old_path) != 0))
    return hl_set_error_from_errno (error);

  if (rename (target->temporary_path, target->path) != 0)
    {
      hl_set_error_from_errno (error);
      if (moves_old)
        rename (old_path, target->path);
      return FALSE;
    }
  g_clear_pointer (&target->temporary_path, g_free);
  return TRUE;
}
