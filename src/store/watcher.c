#include "store/watcher.h"

#include "source/keeper.h"
#include "store/names.h"

#define INTERVAL_US (250 * G_TIME_SPAN_MILLISECOND)
/* Naming pauses for this many times as long as it took, which bounds its share of a CPU. */
#define NAMING_PAUSE_FACTOR 50

struct HlWatcher
{
  HlProfile *profile;
  HlBinaries *binaries;
  HlSpool *spool;
  HlKeeper *keeper;
  GThread *thread;
  GAsyncQueue *stop;

  guint32 n_frames_seen;
  GArray *fleeting_frames; /* of HlFrame: those that no file will name later */
  guint n_frames_named;
  gint64 next_naming_us;
};

static void
take_new_frames (HlWatcher *watcher)
{
  g_autoptr (HlSnapshot) snapshot = hl_profile_dup_snapshot (watcher->profile);

  for (; watcher->n_frames_seen < snapshot->frames.length; watcher->n_frames_seen++)
    {
      const HlFrame *frame = hl_snapshot_frame (snapshot, watcher->n_frames_seen);

      if (hl_binary_get_kind (frame->binary) == HL_BINARY_FILE)
        hl_keeper_add (watcher->keeper, frame->binary, frame->address);
      else if (hl_binary_get_kind (frame->binary) != HL_BINARY_UNKNOWN)
        g_array_append_vals (watcher->fleeting_frames, frame, 1);
    }
}

static void
name_fleeting_frames (HlWatcher *watcher)
{
  if (watcher->n_frames_named == watcher->fleeting_frames->len)
    return;

  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (GBytes) names = hl_names_encode (watcher->binaries, watcher->fleeting_frames,
                                              HL_NAMES_WITHOUT_SOURCES, NULL, NULL);

  /* The first time pays for loading the kernel's symbols, which says nothing of the next. */
  if (watcher->n_frames_named > 0)
    watcher->next_naming_us = start_us + (g_get_monotonic_time () - start_us) * NAMING_PAUSE_FACTOR;
  watcher->n_frames_named = watcher->fleeting_frames->len;
  if (names != NULL)
    hl_spool_set_names (watcher->spool, names);
}

static gpointer
watch (gpointer data)
{
  HlWatcher *watcher = data;
  gboolean stopping;

  do
    {
      stopping = g_async_queue_timeout_pop (watcher->stop, INTERVAL_US) != NULL;
      take_new_frames (watcher);
      if (stopping || g_get_monotonic_time () >= watcher->next_naming_us)
        name_fleeting_frames (watcher);
    }
  while (!stopping);
  return NULL;
}

HlWatcher *
hl_watcher_new (HlProfile *profile, HlBinaries *binaries, HlSpool *spool)
{
  HlWatcher *watcher = g_new (HlWatcher, 1);

  *watcher = (HlWatcher){
    .profile = profile,
    .binaries = binaries,
    .spool = spool,
    .keeper = hl_keeper_new (binaries),
    .stop = g_async_queue_new (),
    .n_frames_seen = 1,
    .fleeting_frames = g_array_new (FALSE, FALSE, sizeof (HlFrame)),
  };
  watcher->thread = g_thread_new ("hotline-watch", watch, watcher);
  return watcher;
}

void
hl_watcher_free (HlWatcher *watcher)
{
  g_async_queue_push (watcher->stop, watcher);
  g_thread_join (watcher->thread);
  hl_keeper_free (watcher->keeper);
  g_async_queue_unref (watcher->stop);
  g_array_unref (watcher->fleeting_frames);
  g_free (watcher);
}
