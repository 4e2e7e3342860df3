#include "source/cache.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#define NS_PER_S 1000000000

typedef struct
{
  char *path;
  guint64 size;
  struct timespec used;
} Entry;

static char *
dup_path (const char *folder, const char *name)
{
  return g_build_filename (g_get_user_cache_dir (), "hotline", folder, name, NULL);
}

static char *
dup_source_path (HlBinary *binary, const char *file)
{
  const char *key = hl_binary_get_cache_key (binary);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, file, -1);
  g_autofree char *name = key ? g_strconcat (key, "-", hash, NULL) : NULL;

  return name ? dup_path ("sources", name) : NULL;
}

/* The access time orders the files for trimming; the modification time is the binary's. */
static gboolean
stamp (const char *path, gint64 built_ns)
{
  struct timespec times[] = { { .tv_nsec = UTIME_NOW },
                              { built_ns / NS_PER_S, built_ns % NS_PER_S } };

  return utimensat (AT_FDCWD, path, times, 0) == 0;
}

static gboolean
write_copy (const char *path, GBytes *bytes, gint64 built_ns, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                 error))
    return FALSE;
  stamp (path, built_ns);
  return TRUE;
}

/* Stripping keeps the build id, so of two files with one key the larger is the better. */
static gboolean
is_worth_writing (const char *path, guint64 size, gint64 built_ns)
{
  struct stat kept;

  return size <= HL_CACHE_BOUND_BYTES / 2
         && !(stat (path, &kept) == 0 && (guint64) kept.st_size >= size && stamp (path, built_ns));
}

static gboolean
keep_debug_file (const char *debug_path, const char *path, gint64 built_ns, GError **error)
{
  g_autofree char *copy_path = g_strconcat (path, ".debug", NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (debug_path, FALSE, NULL);
  g_autoptr (GBytes) bytes = file ? g_mapped_file_get_bytes (file) : NULL;

  return !bytes || !is_worth_writing (copy_path, g_bytes_get_size (bytes), built_ns)
         || write_copy (copy_path, bytes, built_ns, error);
}

gboolean
hl_cache_keep_binary (HlBinary *binary, GError **error)
{
  const char *key = hl_binary_get_cache_key (binary);
  const char *debug_path = hl_binary_get_debug_path (binary);
  g_autofree char *path = NULL;
  HlFileInfo info;

  if (!key || hl_binary_query_file (binary, &info) != HL_FILE_FOUND)
    return TRUE;

  path = dup_path ("binaries", key);
  if (is_worth_writing (path, info.size, info.mtime_ns))
    {
      g_autoptr (GBytes) bytes = hl_binary_read (binary, 0, info.size);

      if (bytes && !write_copy (path, bytes, info.mtime_ns, error))
        return FALSE;
    }
  return !debug_path || keep_debug_file (debug_path, path, info.mtime_ns, error);
}

gboolean
hl_cache_keep_source (HlBinary *binary, const char *file, HlSourceText *text, GError **error)
{
  g_autofree char *path = dup_source_path (binary, file);
  g_autoptr (HlSourceText) kept = path ? hl_source_text_new_for_path (path, NULL, NULL) : NULL;
  GBytes *bytes = hl_source_text_get_bytes (text);
  HlFileInfo info = { 0 };

  hl_binary_query_file (binary, &info);
  if (!path
      || (kept && g_bytes_equal (hl_source_text_get_bytes (kept), bytes)
          && stamp (path, info.mtime_ns)))
    return TRUE;
  return write_copy (path, bytes, info.mtime_ns, error);
}

HlSourceText *
hl_cache_dup_source (HlBinary *binary, const char *file, gint64 *built_ns)
{
  g_autofree char *path = dup_source_path (binary, file);
  HlSourceText *text = path ? hl_source_text_new_for_path (path, built_ns, NULL) : NULL;

  if (text)
    stamp (path, *built_ns);
  return text;
}

static void
list_entries (const char *folder, GArray *entries)
{
  g_autofree char *path = dup_path (folder, NULL);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  const char *name;

  while (dir && (name = g_dir_read_name (dir)))
    {
      g_autofree char *child = g_build_filename (path, name, NULL);
      struct stat status;

      if (lstat (child, &status) == 0 && S_ISREG (status.st_mode))
        {
          Entry entry = { g_steal_pointer (&child), status.st_size, status.st_atim };
          g_array_append_val (entries, entry);
        }
    }
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  struct timespec x = ((const Entry *) a)->used, y = ((const Entry *) b)->used;

  if (x.tv_sec != y.tv_sec)
    return x.tv_sec < y.tv_sec ? 1 : -1;
  return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

void
hl_cache_trim (guint64 bound_bytes)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  guint64 used_bytes = 0;

  list_entries ("binaries", entries);
  list_entries ("sources", entries);
  g_array_sort (entries, compare_newest_first);
  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);

      used_bytes += entry->size;
      if (used_bytes > bound_bytes)
        g_unlink (entry->path);
      g_free (entry->path);
    }
}
