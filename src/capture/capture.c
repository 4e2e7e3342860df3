#include "capture/capture.h"

#include "capture/client.h"
#include "capture/kallsyms.h"
#include "capture/kernel/system.h"
#include "capture/preamble.h"
#include "capture/run.h"
#include "capture/stream.h"

#include <glib/gi18n.h>

#define ROUND_US 40000

struct HlCapture
{
  HlRun *run;
  HlQueue *queue;
  HlStream *stream;
  HlKallsyms *kallsyms; /* NULL if the kernel is not seen */
  guint32 frequency_hz;
  GThread *drainer;
};

static HlCaptureEnd
follow_hand_over (HlCapture *capture)
{
  g_autoptr (HlTap) old_tap = NULL;

  if (!hl_run_follow (capture->run, hl_stream_get_descendants (capture->stream), &old_tap))
    return HL_CAPTURE_TARGET_EXITED;
  if (old_tap != NULL)
    {
      hl_stream_drain (capture->stream, old_tap);
      hl_stream_add_tap (capture->stream, hl_run_get_tap (capture->run));
    }
  return HL_CAPTURE_RUNNING;
}

static void
finish (HlCapture *capture, HlCaptureEnd end)
{
  g_autoptr (HlTap) tap = hl_run_finish (capture->run, end);
  g_autofree HlReading *readings = hl_run_read (capture->run, NULL, NULL);
  GError *failure = NULL;

  hl_stream_drain (capture->stream, tap);
  if (readings != NULL)
    hl_stream_add_final_losses (capture->stream, readings);
  hl_stream_finish_round (capture->stream, tap, hl_run_is_measuring (capture->run));

  if (end == HL_CAPTURE_HELPER_LOST)
    hl_client_fail_lost (&failure);
  hl_queue_close (capture->queue, failure);
}

static gpointer
drain (gpointer data)
{
  HlCapture *capture = data;
  HlRun *run = capture->run;
  HlCaptureEnd end = HL_CAPTURE_RUNNING;
  gint64 round_end_us = g_get_monotonic_time () + ROUND_US;

  /* It marks the start, which a wait that is already under way is counted from. */
  hl_stream_finish_round (capture->stream, hl_run_get_tap (run), hl_run_is_measuring (run));
  while (end == HL_CAPTURE_RUNNING)
    {
      gboolean was_measuring = hl_run_is_measuring (run);

      end = hl_run_wait (run, (round_end_us - g_get_monotonic_time () + 999) / 1000);
      if (g_get_monotonic_time () < round_end_us && was_measuring == hl_run_is_measuring (run))
        hl_stream_drain (capture->stream, hl_run_get_tap (run));
      else
        {
          hl_stream_finish_round (capture->stream, hl_run_get_tap (run), hl_run_is_measuring (run));
          round_end_us = g_get_monotonic_time () + ROUND_US;
        }

      g_autoptr (GVariant) revived_ids = hl_run_revive (run);
      if (revived_ids != NULL)
        hl_stream_add_ids (capture->stream, revived_ids);
      if (end == HL_CAPTURE_TARGET_EXITED)
        end = follow_hand_over (capture);
    }
  finish (capture, end);
  return NULL;
}

static void
describe_kernel (HlCapture *capture, HlTap *tap)
{
  int fd = hl_tap_steal_kallsyms (tap);

  if (fd < 0)
    return;

  capture->kallsyms = hl_kallsyms_new (fd);
  if (hl_kallsyms_get_start (capture->kallsyms) != 0)
    {
      hl_preamble_add_kernel (hl_queue_get_buffer (capture->queue), tap,
                              hl_kallsyms_get_start (capture->kallsyms));
      return;
    }
  g_clear_pointer (&capture->kallsyms, hl_kallsyms_free);
  hl_run_take_notice (capture->run, g_strdup (_ ("Kernel functions have no names, as this system "
                                                 "hides their addresses (kernel.kptr_restrict).")));
}

HlCapture *
hl_capture_start (const HlCaptureSpec *spec, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlCapture) capture = g_new0 (HlCapture, 1);

  capture->queue = hl_queue_new ();
  if ((capture->run = hl_run_new (spec, 0, cancellable, error)) == NULL)
    return NULL;

  HlTap *tap = hl_run_get_tap (capture->run);
  if ((capture->stream = hl_stream_new (capture->queue, spec, tap, error)) == NULL)
    return NULL;
  describe_kernel (capture, tap);
  hl_stream_add_tap (capture->stream, tap);
  hl_queue_flush (capture->queue);

  guint n_events;
  const struct perf_event_attr *first = &hl_tap_get_events (tap, &n_events)->attr;
  capture->frequency_hz = first->freq ? first->sample_freq : 0;

  if (!hl_run_begin (capture->run, error))
    return NULL;
  capture->drainer = g_thread_new ("hl-drain", drain, capture);
  return g_steal_pointer (&capture);
}

void
hl_capture_free (HlCapture *capture)
{
  if (capture->drainer != NULL)
    {
      hl_run_stop (capture->run);
      g_thread_join (capture->drainer);
    }
  g_clear_pointer (&capture->kallsyms, hl_kallsyms_free);
  g_clear_pointer (&capture->stream, hl_stream_free);
  g_clear_pointer (&capture->run, hl_run_free);
  hl_queue_free (capture->queue);
  g_free (capture);
}

GBytes *
hl_capture_read (gpointer capture, GCancellable *cancellable, GError **error)
{
  return hl_queue_pop (((HlCapture *) capture)->queue, cancellable, error);
}

void
hl_capture_stop (HlCapture *capture)
{
  hl_run_stop (capture->run);
}

void
hl_capture_set_paused (HlCapture *capture, gboolean paused)
{
  hl_run_set_paused (capture->run, paused);
}

gboolean
hl_capture_is_paused (HlCapture *capture)
{
  return hl_run_is_paused (capture->run);
}

const HlCaptureSpec *
hl_capture_get_spec (HlCapture *capture)
{
  return hl_run_get_spec (capture->run);
}

GStrv
hl_capture_dup_notices (HlCapture *capture)
{
  return hl_run_dup_notices (capture->run);
}

gboolean
hl_capture_lacks_kernel (HlCapture *capture)
{
  return hl_run_lacks_kernel (capture->run);
}

HlCaptureSpec *
hl_capture_dup_unlocked_spec (HlCapture *capture)
{
  HlCaptureSpec *spec = hl_capture_spec_copy (hl_run_get_spec (capture->run));
  GPid pid = hl_run_get_pid (capture->run);
  HlTaskStat stat;

  spec->unlock = TRUE;
  if (spec->target == HL_TARGET_LAUNCH && hl_run_get_end (capture->run) != HL_CAPTURE_TARGET_EXITED
      && hl_proc_read_stat (pid, 0, &stat) && stat.state != 'Z')
    {
      spec->target = HL_TARGET_PROCESSES;
      g_array_set_size (spec->ids, 0);
      g_array_append_val (spec->ids, pid);
      g_clear_pointer (&spec->command, g_strfreev);
      g_clear_pointer (&spec->application_id, g_free);
    }
  return spec;
}

guint32
hl_capture_get_frequency_hz (HlCapture *capture)
{
  return capture->frequency_hz;
}

GBytes *
hl_capture_dup_kallsyms (HlCapture *capture)
{
  return capture->kallsyms != NULL ? hl_kallsyms_dup_text (capture->kallsyms) : NULL;
}

HlCaptureEnd
hl_capture_get_end (HlCapture *capture)
{
  return hl_run_get_end (capture->run);
}

GPid
hl_capture_get_pid (HlCapture *capture)
{
  return hl_run_get_pid (capture->run);
}

gboolean
hl_capture_get_wait_status (HlCapture *capture, int *wait_status)
{
  return hl_run_get_wait_status (capture->run, wait_status);
}
