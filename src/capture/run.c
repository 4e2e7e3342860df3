#include "capture/run.h"

#include "base/text.h"
#include "capture/client.h"
#include "capture/kernel/system.h"
#include "capture/launch.h"
#include "capture/notices.h"
#include "capture/watch.h"

#include <glib/gi18n.h>
#include <poll.h>
#include <sys/eventfd.h>

/* An application that exits later than this was quit, and did not hand over. */
#define HAND_OVER_US (10 * G_USEC_PER_SEC)
#define REVIVE_US 500000

struct HlRun
{
  HlCaptureSpec *spec;
  HlOpenFlags flags;
  HlWatch *watch; /* NULL if no task's end ends the run */
  GCancellable *stop;
  int wake_up_fd;
  gboolean measuring;
  gint64 revived_us;
  gboolean may_hand_over, follows_descendants;

  GMutex lock; /* for the rest, which the driving thread may read without it */
  HlLaunch *launch;
  GPid pid;
  GPtrArray *notices;
  HlFallbacks fallbacks;
  gboolean paused;
  HlCaptureEnd end;

  GMutex tap_lock; /* likewise; apart, as it is held during calls to the helper */
  HlTap *tap;
  HlReading *final_readings;
  guint n_events;
  gint64 begin_us, end_us;
};

#define LOCKED(mutex) G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

static HlTap *
open_process (HlRun *run, GPid pid, HlOpenFlags flags, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_copy (run->spec);

  spec->target = HL_TARGET_PROCESSES;
  g_array_set_size (spec->ids, 0);
  g_array_append_val (spec->ids, pid);
  return hl_tap_open (spec, run->flags | flags, cancellable, error);
}

static void
note_tap (HlRun *run, const HlTap *tap)
{
  LOCKED (&run->lock);

  run->fallbacks |= hl_tap_get_fallbacks (tap);
  hl_notices_add_for_tap (run->notices, tap);
}

static void
watch_target (HlRun *run)
{
  const HlCaptureSpec *spec = run->spec;

  if (run->launch == NULL && !hl_target_is_tasks (spec->target))
    return;

  run->watch = hl_watch_new ();
  if (run->launch != NULL)
    hl_watch_add_process (run->watch, run->pid);
  for (guint i = 0; i < spec->ids->len && run->launch == NULL; i++)
    {
      gint32 id = g_array_index (spec->ids, gint32, i);

      if (spec->target == HL_TARGET_THREADS)
        hl_watch_add_thread (run->watch, id);
      else
        hl_watch_add_process (run->watch, hl_proc_find_process (id));
    }
}

HlRun *
hl_run_new (const HlCaptureSpec *spec, HlOpenFlags flags, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlRun) run = g_new0 (HlRun, 1);

  run->spec = hl_capture_spec_copy (spec);
  run->flags = flags;
  run->stop = g_cancellable_new ();
  run->wake_up_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  run->notices = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  run->paused = spec->start_paused;

  if (!hl_capture_spec_has_target (spec))
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, NULL, _ ("No command was given."));
      return NULL;
    }
  if (spec->application_id != NULL || (spec->command != NULL && spec->command[0] != NULL))
    {
      if ((run->launch = hl_launch_new (spec, error)) == NULL)
        return NULL;
      run->pid = hl_launch_get_pid (run->launch);
    }
  run->spec->output_fd = -1;

  run->may_hand_over = spec->target == HL_TARGET_LAUNCH;
  run->tap = spec->target == HL_TARGET_LAUNCH
                 ? open_process (run, run->pid, HL_OPEN_ON_EXEC, cancellable, error)
                 : hl_tap_open (spec, flags, cancellable, error);
  if (run->tap == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  hl_tap_get_events (run->tap, &run->n_events);
  note_tap (run, run->tap);
  watch_target (run);
  return g_steal_pointer (&run);
}

void
hl_run_free (HlRun *run)
{
  g_clear_pointer (&run->tap, hl_tap_free);
  g_clear_pointer (&run->launch, hl_launch_free);
  g_clear_pointer (&run->watch, hl_watch_free);
  hl_capture_spec_free (run->spec);
  g_object_unref (run->stop);
  close (run->wake_up_fd);
  g_ptr_array_unref (run->notices);
  g_free (run->final_readings);
  g_mutex_clear (&run->lock);
  g_mutex_clear (&run->tap_lock);
  g_free (run);
}

static gboolean
apply_pause (HlRun *run, GError **error)
{
  gboolean wanted = !hl_run_is_paused (run);

  if (wanted == run->measuring)
    return TRUE;

  LOCKED (&run->tap_lock);
  run->measuring = wanted;
  return hl_tap_enable (run->tap, wanted, error);
}

gboolean
hl_run_begin (HlRun *run, GError **error)
{
  /* The exec enables a launched program's events. */
  run->measuring = run->spec->target == HL_TARGET_LAUNCH && !run->spec->start_paused;
  run->begin_us = g_get_monotonic_time ();
  return apply_pause (run, error)
         && (run->launch == NULL || hl_launch_release (run->launch, error));
}

HlCaptureEnd
hl_run_wait (HlRun *run, int timeout_ms)
{
  enum
  {
    WAKE_UP,
    TARGET,
    LIFELINE,
    FIRST_RING
  };
  const GPtrArray *rings = hl_tap_get_rings (run->tap);
  g_autofree struct pollfd *fds = g_new (struct pollfd, FIRST_RING + rings->len);
  double end_ms =
      run->spec->duration_s > 0 ? run->begin_us / 1e3 + run->spec->duration_s * 1e3 : G_MAXDOUBLE;
  eventfd_t n_wake_ups;

  fds[WAKE_UP] = (struct pollfd){ run->wake_up_fd, POLLIN };
  fds[TARGET] = (struct pollfd){ run->watch != NULL ? hl_watch_get_fd (run->watch) : -1, POLLIN };
  fds[LIFELINE] = (struct pollfd){ hl_tap_get_lifeline (run->tap), POLLIN };
  for (guint i = 0; i < rings->len; i++)
    fds[FIRST_RING + i] = (struct pollfd){ hl_ring_get_fd (rings->pdata[i]), POLLIN };

  poll (fds, FIRST_RING + rings->len,
        (int) CLAMP (end_ms - g_get_monotonic_time () / 1e3 + 1, 0, MAX (timeout_ms, 0)));
  if (fds[WAKE_UP].revents != 0)
    eventfd_read (run->wake_up_fd, &n_wake_ups);

  if (fds[LIFELINE].revents != 0 || !apply_pause (run, NULL))
    return HL_CAPTURE_HELPER_LOST;
  if (g_cancellable_is_cancelled (run->stop))
    return HL_CAPTURE_STOPPED;
  if (run->watch != NULL && !hl_watch_update (run->watch))
    return HL_CAPTURE_TARGET_EXITED;
  return g_get_monotonic_time () / 1e3 >= end_ms ? HL_CAPTURE_TIME_UP : HL_CAPTURE_RUNNING;
}

static GVariant *
revive_tap (HlRun *run)
{
  LOCKED (&run->tap_lock);

  return hl_tap_revive (run->tap, NULL);
}

GVariant *
hl_run_revive (HlRun *run)
{
  gint64 now_us = g_get_monotonic_time ();

  if (hl_target_is_tasks (run->spec->target) || now_us - run->revived_us < REVIVE_US)
    return NULL;
  run->revived_us = now_us;

  g_autoptr (GVariant) ids = revive_tap (run);
  if (ids == NULL || g_variant_n_children (ids) == 0)
    return NULL;
  hl_run_take_notice (run, g_strdup (_ ("A CPU came back online, and was not measured for up to a "
                                        "second after that.")));
  return g_steal_pointer (&ids);
}

static void
set_pid (HlRun *run, GPid pid)
{
  LOCKED (&run->lock);

  run->pid = pid;
}

static gboolean
follow_descendants (HlRun *run, GHashTable *descendants)
{
  g_autoptr (GList) pids = descendants != NULL ? g_hash_table_get_keys (descendants) : NULL;

  for (GList *link = pids; link != NULL; link = link->next)
    {
      hl_watch_add_process (run->watch, GPOINTER_TO_INT (link->data));
      if (hl_watch_update (run->watch))
        {
          set_pid (run, GPOINTER_TO_INT (link->data));
          return TRUE;
        }
    }
  return FALSE;
}

/* The records of both go into one stream. */
static gboolean
have_same_events (const HlTap *a, const HlTap *b)
{
  guint n_a, n_b;
  const HlOpenEvent *events_a = hl_tap_get_events (a, &n_a);
  const HlOpenEvent *events_b = hl_tap_get_events (b, &n_b);

  for (guint i = 0; i < MIN (n_a, n_b); i++)
    if (events_a[i].name != events_b[i].name
        || events_a[i].attr.sample_type != events_b[i].attr.sample_type)
      return FALSE;
  return n_a == n_b;
}

static gboolean
follow_instance (HlRun *run, GDesktopAppInfo *application, GPid pid, HlTap **old_tap)
{
  g_autofree char *name =
      hl_text_dup_printable (g_app_info_get_name (G_APP_INFO (application)), -1);
  g_autoptr (HlTap) tap = open_process (run, pid, 0, run->stop, NULL);

  set_pid (run, pid);
  if (tap == NULL || !have_same_events (tap, run->tap))
    {
      hl_run_take_notice (
          run, g_strdup_printf (_ ("%s handed over to process %d. Attach to that to profile it."),
                                name, pid));
      return FALSE;
    }

  hl_run_take_notice (
      run, g_strdup_printf (_ ("%s handed over to process %d, which is measured from then on."),
                            name, pid));
  note_tap (run, tap);
  hl_watch_add_process (run->watch, pid);
  run->measuring = FALSE;

  LOCKED (&run->tap_lock);
  *old_tap = run->tap;
  run->tap = g_steal_pointer (&tap);
  return TRUE;
}

gboolean
hl_run_follow (HlRun *run, GHashTable *descendants, HlTap **old_tap)
{
  const HlCaptureSpec *spec = run->spec;
  int wait_status;

  if (run->follows_descendants)
    return follow_descendants (run, descendants);
  if (!run->may_hand_over || g_get_monotonic_time () - run->begin_us > HAND_OVER_US
      || !hl_run_get_wait_status (run, &wait_status) || wait_status != 0)
    return FALSE;
  run->may_hand_over = FALSE;

  g_autoptr (GDesktopAppInfo) application = spec->application_id != NULL
                                                ? g_desktop_app_info_new (spec->application_id)
                                                : hl_application_find (spec->command);
  if (application == NULL)
    return FALSE;

  GPid pid = hl_application_find_instance (application, hl_launch_get_final_name (run->launch));
  if (pid != 0
      && (descendants == NULL || !g_hash_table_contains (descendants, GINT_TO_POINTER (pid))))
    return follow_instance (run, application, pid, old_tap);

  run->follows_descendants = TRUE;
  return follow_descendants (run, descendants);
}

HlTap *
hl_run_finish (HlRun *run, HlCaptureEnd end)
{
  HlTap *tap = run->tap;

  g_mutex_lock (&run->tap_lock);
  if (end != HL_CAPTURE_HELPER_LOST && hl_tap_enable (tap, FALSE, NULL))
    run->final_readings = hl_tap_read (tap, NULL);
  run->end_us = g_get_monotonic_time ();
  run->tap = NULL;
  g_mutex_unlock (&run->tap_lock);

  LOCKED (&run->lock);
  run->end = end;
  return tap;
}

HlTap *
hl_run_get_tap (HlRun *run)
{
  return run->tap;
}

gboolean
hl_run_is_measuring (HlRun *run)
{
  return run->measuring;
}

void
hl_run_stop (HlRun *run)
{
  g_cancellable_cancel (run->stop);
  eventfd_write (run->wake_up_fd, 1);
}

void
hl_run_set_paused (HlRun *run, gboolean paused)
{
  LOCKED (&run->lock);

  run->paused = paused;
  eventfd_write (run->wake_up_fd, 1);
}

gboolean
hl_run_is_paused (HlRun *run)
{
  LOCKED (&run->lock);

  return run->paused;
}

HlReading *
hl_run_read (HlRun *run, double *seconds, GError **error)
{
  LOCKED (&run->tap_lock);

  if (seconds != NULL)
    *seconds = ((run->end_us ?: g_get_monotonic_time ()) - run->begin_us) / (double) G_USEC_PER_SEC;
  if (run->tap != NULL)
    return hl_tap_read (run->tap, error);
  if (run->final_readings != NULL)
    return g_memdup2 (run->final_readings, run->n_events * sizeof (HlReading));
  hl_client_fail_lost (error);
  return NULL;
}

void
hl_run_take_notice (HlRun *run, char *notice)
{
  LOCKED (&run->lock);

  hl_notices_take (run->notices, notice);
}

GStrv
hl_run_dup_notices (HlRun *run)
{
  LOCKED (&run->lock);

  return run->notices->len > 0 ? g_strdupv ((GStrv) run->notices->pdata) : g_new0 (char *, 1);
}

gboolean
hl_run_lacks_kernel (HlRun *run)
{
  LOCKED (&run->lock);

  return (run->fallbacks & HL_FALLBACK_USER_ONLY) != 0;
}

const HlCaptureSpec *
hl_run_get_spec (HlRun *run)
{
  return run->spec;
}

HlCaptureEnd
hl_run_get_end (HlRun *run)
{
  LOCKED (&run->lock);

  return run->end;
}

GPid
hl_run_get_pid (HlRun *run)
{
  LOCKED (&run->lock);

  return run->pid;
}

gboolean
hl_run_get_wait_status (HlRun *run, int *wait_status)
{
  LOCKED (&run->lock);

  return run->launch != NULL && hl_launch_get_wait_status (run->launch, wait_status);
}
