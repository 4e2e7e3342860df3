#include "store/spool.h"

#include "store/log.h"
#include "store/spool-folder.h"

#include <glib/gi18n.h>

#define MIN_SEGMENTS 16
#define MAX_SEGMENT_BYTES (64 << 20)
#define MAX_WAITING_BYTES (256 << 20)

typedef struct
{
  HlLog *log;
  guint64 tasks_size; /* when it began: that much stands in for the segments before it */
} Segment;

struct HlSpool
{
  GMutex lock;
  HlSpoolFolder *folder;
  guint64 bound_bytes;
  GBytes *title, *header;
  gboolean header_written;
  HlLog *tasks;
  GArray *segments; /* of Segment, oldest first */
  guint n_begun;
  guint64 revision;
  gboolean removed, has_let_go;
  GError *disk_error;
};

struct HlReplay
{
  GBytes *header;
  GQueue readers; /* of HlLogReader */
};

static void
segment_clear (gpointer data)
{
  hl_log_free (((Segment *) data)->log);
}

static HlSpool *
spool_new_take (HlSpoolFolder *folder)
{
  HlSpool *spool = g_new0 (HlSpool, 1);

  g_mutex_init (&spool->lock);
  spool->folder = folder;
  spool->segments = g_array_new (FALSE, FALSE, sizeof (Segment));
  g_array_set_clear_func (spool->segments, segment_clear);
  return spool;
}

HlSpool *
hl_spool_new (const char *title, guint64 bound_bytes)
{
  HlSpool *spool = spool_new_take (hl_spool_folder_new ());
  g_autofree char *tasks_path = hl_spool_folder_dup_path (spool->folder, HL_SPOOL_TASKS);

  spool->bound_bytes = bound_bytes;
  spool->title = g_bytes_new (title, strlen (title));
  spool->tasks = hl_log_new (tasks_path);
  return spool;
}

static gboolean
open_logs (HlSpool *spool, GError **error)
{
  g_autoptr (GPtrArray) names = hl_spool_folder_list (spool->folder);

  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *path = hl_spool_folder_dup_path (spool->folder, name);

      if (g_str_equal (name, HL_SPOOL_TASKS) && (spool->tasks = hl_log_open (path, error)) == NULL)
        return FALSE;
      if (g_str_has_prefix (name, HL_SPOOL_SEGMENT_PREFIX))
        {
          Segment segment = { hl_log_open (path, error),
                              g_ascii_strtoull (strrchr (name, '-') + 1, NULL, 10) };

          if (segment.log == NULL)
            return FALSE;
          g_array_append_val (spool->segments, segment);
        }
    }

  spool->header = hl_spool_folder_read (spool->folder, HL_SPOOL_HEADER);
  if (spool->header == NULL || spool->segments->len == 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("Nothing of this unsaved recording reached the disk"));
      return FALSE;
    }
  return TRUE;
}

HlSpool *
hl_spool_open (const char *path, GError **error)
{
  HlSpoolFolder *folder = hl_spool_folder_open (path, error);
  if (folder == NULL)
    return NULL;

  HlSpool *spool = spool_new_take (folder);
  spool->revision = 1;
  if (!open_logs (spool, error))
    g_clear_pointer (&spool, hl_spool_free);
  return spool;
}

void
hl_spool_free (HlSpool *spool)
{
  g_array_unref (spool->segments);
  g_clear_pointer (&spool->tasks, hl_log_free);
  g_clear_pointer (&spool->title, g_bytes_unref);
  g_clear_pointer (&spool->header, g_bytes_unref);
  g_clear_error (&spool->disk_error);
  hl_spool_folder_free (spool->folder);
  g_mutex_clear (&spool->lock);
  g_free (spool);
}

void
hl_spool_set_header (HlSpool *spool, GBytes *header)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);

  if (spool->header != NULL && g_bytes_equal (spool->header, header))
    return;
  g_clear_pointer (&spool->header, g_bytes_unref);
  spool->header = g_bytes_ref (header);
  spool->header_written = FALSE;
}

static HlLog *
get_segment_log (HlSpool *spool, guint index)
{
  return g_array_index (spool->segments, Segment, index).log;
}

static HlLog *
get_open_log (HlSpool *spool)
{
  HlLog *last = spool->segments->len > 0 ? get_segment_log (spool, spool->segments->len - 1) : NULL;

  if (last != NULL)
    {
      if (hl_log_get_size (last) < MIN (spool->bound_bytes / MIN_SEGMENTS, MAX_SEGMENT_BYTES))
        return last;
      hl_log_seal (last);
    }

  guint64 tasks_size = hl_log_get_size (spool->tasks);
  g_autofree char *name = g_strdup_printf (HL_SPOOL_SEGMENT_PREFIX "%010u-%" G_GUINT64_FORMAT,
                                           spool->n_begun++, tasks_size);
  g_autofree char *path = hl_spool_folder_dup_path (spool->folder, name);
  Segment segment = { hl_log_new (path), tasks_size };

  g_array_append_val (spool->segments, segment);
  return segment.log;
}

/* In an order that leaves something readable wherever it stops. */
static gboolean
write_out (HlSpool *spool, GError **error)
{
  if (!spool->header_written)
    spool->header_written =
        hl_spool_folder_make (spool->folder, error)
        && hl_spool_folder_replace (spool->folder, HL_SPOOL_TITLE, spool->title, error)
        && hl_spool_folder_replace (spool->folder, HL_SPOOL_HEADER, spool->header, error);
  if (!spool->header_written || !hl_log_write (spool->tasks, error))
    return FALSE;

  for (guint i = 0; i < spool->segments->len; i++)
    if (!hl_log_write (get_segment_log (spool, i), error))
      return FALSE;
  return TRUE;
}

static guint64
sum_logs (HlSpool *spool, guint64 (*get_size) (const HlLog *log))
{
  guint64 sum = get_size (spool->tasks);

  for (guint i = 0; i < spool->segments->len; i++)
    sum += get_size (get_segment_log (spool, i));
  return sum;
}

static gboolean
is_too_large (HlSpool *spool)
{
  return sum_logs (spool, hl_log_get_size) > spool->bound_bytes
         || sum_logs (spool, hl_log_get_waiting_size) > MAX_WAITING_BYTES;
}

gboolean
hl_spool_append (HlSpool *spool, const GByteArray *records, const GByteArray *tasks,
                 gboolean has_samples)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);

  if (spool->removed)
    return TRUE;

  hl_log_append (get_open_log (spool), records->data, records->len);
  if (tasks->len > 0)
    hl_log_append (spool->tasks, tasks->data, tasks->len);
  spool->revision += has_samples;

  g_clear_error (&spool->disk_error);
  if (spool->revision > 0)
    write_out (spool, &spool->disk_error);

  /* One at a time: on a full disk, that may already make room for what waits. */
  if (spool->segments->len > 1 && is_too_large (spool))
    {
      hl_log_unlink (get_segment_log (spool, 0));
      g_array_remove_index (spool->segments, 0);
      spool->has_let_go = TRUE;
    }
  return hl_log_get_size (spool->tasks) < spool->bound_bytes / 2
         && hl_log_get_waiting_size (spool->tasks) < MAX_WAITING_BYTES / 2;
}

void
hl_spool_set_names (HlSpool *spool, GBytes *names)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);

  /* They matter only after a crash, and appending reports a disk that fails. */
  if (!spool->removed && hl_spool_folder_make (spool->folder, NULL))
    hl_spool_folder_replace (spool->folder, HL_SPOOL_NAMES, names, NULL);
}

GBytes *
hl_spool_dup_names (HlSpool *spool)
{
  return hl_spool_folder_read (spool->folder, HL_SPOOL_NAMES);
}

guint64
hl_spool_get_revision (HlSpool *spool)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);

  return spool->revision;
}

void
hl_spool_remove (HlSpool *spool)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);

  spool->removed = TRUE;
  g_clear_error (&spool->disk_error);
  hl_spool_folder_remove (spool->folder, NULL);
}

char *
hl_spool_dup_notice (HlSpool *spool)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);

  if (spool->has_let_go)
    {
      g_autofree char *size = g_format_size (sum_logs (spool, hl_log_get_size));

      return g_strdup_printf (
          _ ("The recording outgrew the space for it: only its last %s can be saved."), size);
    }
  if (spool->disk_error != NULL)
    return g_strdup_printf (_ ("The recording is only in memory until it is saved: %s"),
                            spool->disk_error->message);
  return NULL;
}

HlReplay *
hl_replay_new (HlSpool *spool)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&spool->lock);
  HlReplay *replay = g_new0 (HlReplay, 1);

  if (spool->header != NULL)
    replay->header = g_bytes_ref (spool->header);
  if (spool->tasks != NULL && spool->segments->len > 0)
    g_queue_push_tail (
        &replay->readers,
        hl_log_reader_new (spool->tasks, g_array_index (spool->segments, Segment, 0).tasks_size));
  for (guint i = 0; i < spool->segments->len; i++)
    g_queue_push_tail (&replay->readers,
                       hl_log_reader_new (get_segment_log (spool, i), G_MAXUINT64));
  return replay;
}

void
hl_replay_free (HlReplay *replay)
{
  g_clear_pointer (&replay->header, g_bytes_unref);
  g_queue_clear_full (&replay->readers, (GDestroyNotify) hl_log_reader_free);
  g_free (replay);
}

GBytes *
hl_replay_read (gpointer data, GCancellable *cancellable, GError **error)
{
  HlReplay *replay = data;

  if (replay->header != NULL)
    return g_steal_pointer (&replay->header);

  while (replay->readers.length > 0 && !g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      g_autoptr (GError) failure = NULL;
      GBytes *chunk = hl_log_reader_next (g_queue_peek_head (&replay->readers), &failure);

      if (failure != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return NULL;
        }
      if (chunk != NULL)
        return chunk;
      hl_log_reader_free (g_queue_pop_head (&replay->readers));
    }
  return NULL;
}
