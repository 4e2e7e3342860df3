#include "store/spool-folder.h"

#include "base/errno-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_ATTEMPTS 20
#define LOCK_RETRY_US 10000
#define SUFFIX ".hotline-capture"

struct HlSpoolFolder
{
  char *path;
  int lock_fd; /* -1 until the folder exists */
};

char *
hl_spool_folder_dup_parent (void)
{
  return g_build_filename (g_get_user_state_dir (), "hotline", "unsaved", NULL);
}

gboolean
hl_spool_folder_is_at (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return g_str_has_suffix (name, SUFFIX) && g_file_test (path, G_FILE_TEST_IS_DIR);
}

static HlSpoolFolder *
folder_new_take (char *path)
{
  HlSpoolFolder *folder = g_new (HlSpoolFolder, 1);

  *folder = (HlSpoolFolder){ path, -1 };
  return folder;
}

HlSpoolFolder *
hl_spool_folder_new (void)
{
  g_autofree char *parent = hl_spool_folder_dup_parent ();
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *when = g_date_time_format (now, "%Y%m%d-%H%M%S");

  return folder_new_take (g_strdup_printf ("%s/%s-%08x" SUFFIX, parent, when, g_random_int ()));
}

static gboolean
lock (HlSpoolFolder *folder, int operation, GError **error)
{
  int fd = open (folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0)
    return hl_set_error_from_errno (error);

  /* A file system without locks still keeps the capture. */
  if (flock (fd, operation) != 0 && errno == EWOULDBLOCK)
    {
      close (fd);
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY,
                           _ ("This unsaved recording is already open in Hotline"));
      return FALSE;
    }
  folder->lock_fd = fd;
  return TRUE;
}

gboolean
hl_spool_folder_make (HlSpoolFolder *folder, GError **error)
{
  if (folder->lock_fd >= 0)
    return TRUE;
  if (g_mkdir_with_parents (folder->path, 0700) != 0)
    return hl_set_error_from_errno (error);
  return lock (folder, LOCK_EX, error);
}

HlSpoolFolder *
hl_spool_folder_peek (const char *path)
{
  return folder_new_take (g_strdup (path));
}

gboolean
hl_spool_folder_try_lock (HlSpoolFolder *folder)
{
  return lock (folder, LOCK_EX | LOCK_NB, NULL);
}

HlSpoolFolder *
hl_spool_folder_open (const char *path, GError **error)
{
  g_autoptr (HlSpoolFolder) folder = hl_spool_folder_peek (path);

  /* Whoever lists the leftovers holds each lock for a moment. */
  for (guint i = 0; i < LOCK_ATTEMPTS; i++, g_usleep (LOCK_RETRY_US))
    if (hl_spool_folder_try_lock (folder))
      return g_steal_pointer (&folder);
  return lock (folder, LOCK_EX | LOCK_NB, error) ? g_steal_pointer (&folder) : NULL;
}

void
hl_spool_folder_free (HlSpoolFolder *folder)
{
  if (folder->lock_fd >= 0)
    close (folder->lock_fd);
  g_free (folder->path);
  g_free (folder);
}

char *
hl_spool_folder_dup_path (HlSpoolFolder *folder, const char *name)
{
  return g_build_filename (folder->path, name, NULL);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
hl_spool_folder_list (HlSpoolFolder *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder->path, 0, NULL);
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  return names;
}

GBytes *
hl_spool_folder_read (HlSpoolFolder *folder, const char *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder->path, name, NULL);

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

gboolean
hl_spool_folder_replace (HlSpoolFolder *folder, const char *name, GBytes *contents, GError **error)
{
  g_autofree char *path = hl_spool_folder_dup_path (folder, name);
  g_autofree char *new_path = g_strconcat (path, ".new", NULL);

  /* GLib's own way to replace a file waits for the disk, which would hold up the capture. */
  return g_file_set_contents_full (new_path, g_bytes_get_data (contents, NULL),
                                   g_bytes_get_size (contents), G_FILE_SET_CONTENTS_NONE, 0600,
                                   error)
         && (rename (new_path, path) == 0 || hl_set_error_from_errno (error));
}

gboolean
hl_spool_folder_remove (HlSpoolFolder *folder, GError **error)
{
  g_autoptr (GPtrArray) names = hl_spool_folder_list (folder);

  for (guint i = 0; i < names->len; i++)
    unlinkat (folder->lock_fd, names->pdata[i], 0);
  return rmdir (folder->path) == 0 || errno == ENOENT || hl_set_error_from_errno (error);
}
