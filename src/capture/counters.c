#include "capture/counters.h"

#include "capture/run.h"

#define CHECK_MS 50 /* how soon the end of a thread is noticed */

struct HlCounters
{
  HlRun *run;
  HlOpenEvent *events;
  guint n_events;
  GThread *driver;

  GMutex lock;
  GCond ended;
};

static gpointer
drive (gpointer data)
{
  HlCounters *counters = data;
  HlCaptureEnd end = HL_CAPTURE_RUNNING;

  while (end == HL_CAPTURE_RUNNING)
    {
      g_autoptr (HlTap) old_tap = NULL;

      end = hl_run_wait (counters->run, CHECK_MS);
      G_GNUC_UNUSED g_autoptr (GVariant) ids = hl_run_revive (counters->run);
      if (end == HL_CAPTURE_TARGET_EXITED && hl_run_follow (counters->run, NULL, &old_tap))
        end = HL_CAPTURE_RUNNING;
    }
  hl_tap_free (hl_run_finish (counters->run, end));

  g_mutex_lock (&counters->lock);
  g_cond_broadcast (&counters->ended);
  g_mutex_unlock (&counters->lock);
  return NULL;
}

HlCounters *
hl_counters_start (const HlCaptureSpec *spec, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlCaptureSpec) unpaused = hl_capture_spec_copy (spec);

  unpaused->start_paused = FALSE;

  g_autoptr (HlRun) run = hl_run_new (unpaused, HL_OPEN_COUNTING, cancellable, error);
  if (run == NULL || !hl_run_begin (run, error))
    return NULL;

  HlCounters *counters = g_new0 (HlCounters, 1);
  const HlOpenEvent *events = hl_tap_get_events (hl_run_get_tap (run), &counters->n_events);
  counters->events = g_memdup2 (events, counters->n_events * sizeof *events);
  counters->run = g_steal_pointer (&run);
  counters->driver = g_thread_new ("hl-count", drive, counters);
  return counters;
}

void
hl_counters_free (HlCounters *counters)
{
  hl_run_stop (counters->run);
  g_thread_join (counters->driver);
  hl_run_free (counters->run);
  g_free (counters->events);
  g_mutex_clear (&counters->lock);
  g_cond_clear (&counters->ended);
  g_free (counters);
}

static void
stop_on_cancel (GCancellable *cancellable, gpointer counters)
{
  hl_counters_stop (counters);
}

HlCaptureEnd
hl_counters_wait (HlCounters *counters, GCancellable *cancellable)
{
  gulong handler =
      cancellable != NULL
          ? g_cancellable_connect (cancellable, G_CALLBACK (stop_on_cancel), counters, NULL)
          : 0;

  g_mutex_lock (&counters->lock);
  while (hl_run_get_end (counters->run) == HL_CAPTURE_RUNNING)
    g_cond_wait (&counters->ended, &counters->lock);
  g_mutex_unlock (&counters->lock);

  g_cancellable_disconnect (cancellable, handler);
  return hl_run_get_end (counters->run);
}

void
hl_counters_stop (HlCounters *counters)
{
  hl_run_stop (counters->run);
}

HlCaptureEnd
hl_counters_get_end (HlCounters *counters)
{
  return hl_run_get_end (counters->run);
}

GArray *
hl_counters_read (HlCounters *counters, double *seconds, GError **error)
{
  g_autofree HlReading *readings = hl_run_read (counters->run, seconds, error);

  if (readings == NULL)
    return NULL;

  GArray *counts = g_array_sized_new (FALSE, FALSE, sizeof (HlCount), counters->n_events);
  for (guint i = 0; i < counters->n_events; i++)
    {
      HlCount count = {
        .name = counters->events[i].name,
        .supported = counters->events[i].supported,
        .count = readings[i].count,
        .scaled = readings[i].running_ns < readings[i].enabled_ns,
        .enabled_ns = readings[i].enabled_ns,
        .running_ns = readings[i].running_ns,
      };

      g_array_append_val (counts, count);
    }
  return counts;
}

GStrv
hl_counters_dup_notices (HlCounters *counters)
{
  return hl_run_dup_notices (counters->run);
}

gboolean
hl_counters_lacks_kernel (HlCounters *counters)
{
  return hl_run_lacks_kernel (counters->run);
}

gboolean
hl_counters_get_wait_status (HlCounters *counters, int *wait_status)
{
  return hl_run_get_wait_status (counters->run, wait_status);
}
