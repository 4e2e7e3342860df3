#include "store/leftovers.h"

#include "base/text.h"
#include "store/spool-folder.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

static void
leftover_free (gpointer data)
{
  HlLeftover *leftover = data;

  g_free (leftover->path);
  g_free (leftover->title);
  g_date_time_unref (leftover->ended);
  g_free (leftover);
}

/* NULL for one that is open, or has no records. */
char *
hl_leftover_dup_title (const char *path)
{
  g_autoptr (HlSpoolFolder) folder = hl_spool_folder_peek (path);
  g_autoptr (GBytes) title =
      hl_spool_folder_is_at (path) ? hl_spool_folder_read (folder, HL_SPOOL_TITLE) : NULL;

  if (title == NULL || g_bytes_get_size (title) == 0)
    return g_filename_display_basename (path);
  return hl_text_dup_printable (g_bytes_get_data (title, NULL), g_bytes_get_size (title));
}

static HlLeftover *
leftover_new (const char *path)
{
  g_autoptr (HlSpoolFolder) folder = hl_spool_folder_peek (path);
  if (!hl_spool_folder_try_lock (folder))
    return NULL;

  g_autoptr (GPtrArray) names = hl_spool_folder_list (folder);
  guint64 size_bytes = 0;
  gint64 ended_us = 0;

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *file = hl_spool_folder_dup_path (folder, names->pdata[i]);
      struct stat status;

      if (stat (file, &status) != 0)
        continue;
      size_bytes += status.st_size;
      if (g_str_has_prefix (names->pdata[i], HL_SPOOL_SEGMENT_PREFIX) && status.st_size > 0)
        ended_us = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    }

  g_autoptr (GDateTime) second = g_date_time_new_from_unix_local (ended_us / G_USEC_PER_SEC);
  if (ended_us == 0 || second == NULL)
    return NULL;

  HlLeftover *leftover = g_new (HlLeftover, 1);

  *leftover = (HlLeftover){
    .path = g_strdup (path),
    .title = hl_leftover_dup_title (path),
    .ended = g_date_time_add (second, ended_us % G_USEC_PER_SEC),
    .size_bytes = size_bytes,
  };
  return leftover;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare ((*(HlLeftover *const *) b)->ended, (*(HlLeftover *const *) a)->ended);
}

GPtrArray *
hl_leftovers_list (void)
{
  g_autofree char *parent = hl_spool_folder_dup_parent ();
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);
  GPtrArray *leftovers = g_ptr_array_new_with_free_func (leftover_free);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (parent, name, NULL);
      HlLeftover *leftover = hl_spool_folder_is_at (path) ? leftover_new (path) : NULL;

      if (leftover != NULL)
        g_ptr_array_add (leftovers, leftover);
    }
  g_ptr_array_sort (leftovers, compare_newest_first);
  return leftovers;
}

gboolean
hl_leftover_discard (const char *path, GError **error)
{
  if (!hl_spool_folder_is_at (path))
    {
      g_autofree char *name = hl_text_dup_printable (path, -1);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("“%s” is not an unsaved recording"),
                   name);
      return FALSE;
    }

  g_autoptr (HlSpoolFolder) folder = hl_spool_folder_open (path, error);

  return folder != NULL && hl_spool_folder_remove (folder, error);
}

void
hl_leftovers_prune (guint64 bound_bytes)
{
  g_autoptr (GPtrArray) leftovers = hl_leftovers_list ();
  guint64 total_bytes = 0;

  for (guint i = 0; i < leftovers->len; i++)
    {
      const HlLeftover *leftover = leftovers->pdata[i];

      total_bytes += leftover->size_bytes;
      if (i > 0 && total_bytes > bound_bytes)
        hl_leftover_discard (leftover->path, NULL);
    }
}
