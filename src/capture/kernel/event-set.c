#include "capture/kernel/event-set.h"

#include "capture/kernel/attach.h"
#include "capture/kernel/clones.h"
#include "capture/kernel/pulse.h"
#include "capture/kernel/site.h"
#include "capture/kernel/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>

#define MAX_TOTAL_RING_BYTES (128 << 20)

struct HlEventSet
{
  HlPlan *plan;
  GHashTable *sites; /* by thread or by CPU */
  guint n_descriptors;
  GArray *cpus;
  GPtrArray *rings; /* in the order of the CPUs */
  gboolean enabled;
  GArray *pids; /* whose new threads inherit the events; may be NULL */

  /* For a target that is a set of CPUs. */
  GArray *pulses;
  int cgroup_fd;      /* or -1 */
  HlReading *retired; /* the totals of the sites that had to be replaced */
};

typedef struct
{
  HlEventSet *set;
  const HlOpenRequest *request;
  HlRefusal refusal;
} Opening;

static GArray *
get_site (const HlEventSet *set, gint32 key)
{
  return g_hash_table_lookup (set->sites, GINT_TO_POINTER (key));
}

/* Takes over @site, which may be NULL. */
static void
replace_site (HlEventSet *set, gint32 key, GArray *site)
{
  const GArray *old = get_site (set, key);

  set->n_descriptors += (site != NULL ? site->len : 0) - (old != NULL ? old->len : 0);
  if (site != NULL)
    g_hash_table_insert (set->sites, GINT_TO_POINTER (key), site);
  else
    g_hash_table_remove (set->sites, GINT_TO_POINTER (key));
}

static void
close_site (gpointer data, gint32 key)
{
  replace_site (((Opening *) data)->set, key, NULL);
}

static gboolean
open_site (Opening *opening, gint32 key, const HlPlace *place, GError **error)
{
  HlEventSet *set = opening->set;
  GArray *site = hl_site_open (set->plan, place, &opening->refusal, error);

  if (site == NULL)
    return FALSE;

  replace_site (set, key, site);
  if (set->n_descriptors > opening->request->max_descriptors)
    return hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                            _ ("That takes more descriptors than one user may have. Choose fewer "
                               "events or threads, or stop another recording."));
  return TRUE;
}

/* Checked again afterwards, through the same descriptor: the events are then known to be on the
 * task that was checked, and from there on the kernel detaches them if it gains privileges. */
static gboolean
open_thread (gpointer data, gint32 tid, GError **error)
{
  static const gint32 any_cpu = -1;
  Opening *opening = data;
  const HlOwner *owner = opening->request->owner;
  const GArray *cpus = opening->set->cpus;
  HlPlace place = { tid, 0, (const gint32 *) cpus->data, cpus->len };

  if (opening->request->flags & HL_OPEN_COUNTING)
    place = (HlPlace){ tid, 0, &any_cpu, 1 };
  if (owner == NULL)
    return open_site (opening, tid, &place, error);

  int task_fd = hl_task_pin (tid);
  if (task_fd < 0)
    return hl_perf_fail (error, errno == ENOENT ? ESRCH : errno, NULL);

  gboolean opened = hl_owner_check (owner, task_fd, error)
                    && open_site (opening, tid, &place, error)
                    && hl_owner_check (owner, task_fd, error);
  if (!opened)
    close_site (opening, tid);
  close (task_fd);
  return opened;
}

static gboolean
open_processes (Opening *opening, const GArray *pids, GError **error)
{
  static const HlAttachFuncs funcs = { open_thread, close_site };
  HlEventSet *set = opening->set;

  if (set->pids == NULL)
    set->pids = g_array_copy ((GArray *) pids);
  for (guint i = 0; i < pids->len; i++)
    {
      gboolean settled;

      if (!hl_attach_process (g_array_index (pids, gint32, i), &funcs, opening, &settled, error))
        return FALSE;
      if (!settled)
        set->plan->fallbacks |= HL_FALLBACK_UNSETTLED_THREADS;
    }
  return g_hash_table_size (set->sites) > 0 || hl_perf_fail (error, ESRCH, NULL);
}

static gboolean
open_threads (Opening *opening, const GArray *tids, GError **error)
{
  for (guint i = 0; i < tids->len; i++)
    if (!open_thread (opening, g_array_index (tids, gint32, i), error))
      return FALSE;
  return TRUE;
}

static HlPlace
get_cpu_place (const HlEventSet *set, const HlPulse *pulse)
{
  return (HlPlace){ set->cgroup_fd, set->cgroup_fd >= 0 ? PERF_FLAG_PID_CGROUP : 0, &pulse->cpu,
                    1 };
}

static gboolean
open_cpus (Opening *opening, GError **error)
{
  const char *chosen = opening->request->spec->cpus;
  HlEventSet *set = opening->set;

  for (guint i = 0; i < set->pulses->len; i++)
    {
      HlPulse *pulse = &g_array_index (set->pulses, HlPulse, i);
      HlPlace place = get_cpu_place (set, pulse);
      g_autoptr (GError) failure = NULL;

      hl_pulse_check (pulse);
      if (open_site (opening, pulse->cpu, &place, &failure))
        continue;
      if (opening->refusal.event != HL_TRACKER || opening->refusal.code != ENODEV)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      if (chosen != NULL)
        set->plan->fallbacks |= HL_FALLBACK_OFFLINE_CPU;
    }

  return g_hash_table_size (set->sites) > 0
         || hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, chosen,
                             _ ("None of the chosen CPUs is online."));
}

static gboolean
prepare_cpus (HlEventSet *set, const HlOpenRequest *request, GError **error)
{
  for (guint i = 0; i < set->cpus->len; i++)
    g_array_append_vals (set->pulses, &(HlPulse){ g_array_index (set->cpus, gint32, i), -1 }, 1);

  return request->spec->target != HL_TARGET_CGROUP
         || (set->cgroup_fd = fcntl (request->cgroup_fd, F_DUPFD_CLOEXEC, 0)) >= 0
         || hl_perf_fail (error, errno, NULL);
}

static gboolean
open_target (Opening *opening, const GArray *pids, GError **error)
{
  const HlCaptureSpec *spec = opening->request->spec;

  if (spec->target == HL_TARGET_THREADS)
    return open_threads (opening, spec->ids, error);
  if (hl_target_is_tasks (spec->target))
    return open_processes (opening, pids, error);
  return open_cpus (opening, error);
}

static gboolean
open_with_fallbacks (HlEventSet *set, const HlOpenRequest *request, const GArray *pids,
                     GError **error)
{
  for (;;)
    {
      Opening opening = { set, request, { HL_TRACKER } };
      g_autoptr (GError) failure = NULL;

      if (open_target (&opening, pids, &failure))
        return TRUE;
      if (opening.refusal.event == HL_TRACKER
          || !hl_plan_fall_back (set->plan, opening.refusal.event, opening.refusal.code))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      g_hash_table_remove_all (set->sites);
      set->n_descriptors = 0;
    }
}

/* The descriptors of all sites, which keep owning them. */
static GArray *
list_descriptors (const HlEventSet *set)
{
  GArray *descriptors = g_array_sized_new (FALSE, FALSE, sizeof (HlDescriptor), set->n_descriptors);
  GHashTableIter iter;
  gpointer site;

  g_hash_table_iter_init (&iter, set->sites);
  while (g_hash_table_iter_next (&iter, NULL, &site))
    g_array_append_vals (descriptors, ((GArray *) site)->data, ((GArray *) site)->len);
  return descriptors;
}

static gboolean
open_rings (HlEventSet *set, const HlOpenRequest *request, GError **error)
{
  gsize share = MIN (request->max_ring_bytes, MAX_TOTAL_RING_BYTES) / MAX (set->cpus->len, 1);
  gsize size = hl_plan_get_ring_bytes (set->plan);

  if (share < HL_MIN_RING_BYTES)
    return hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                            _ ("That takes more memory for sample buffers than one user may have. "
                               "Stop another recording."));
  while (size > share)
    size /= 2;
  set->rings = hl_rings_open (set->cpus, size, error);
  if (set->rings == NULL)
    return FALSE;

  g_autoptr (GArray) descriptors = list_descriptors (set);
  return hl_site_join_rings (descriptors, set->cpus, set->rings, error);
}

static GVariant *
describe_events (const HlPlan *plan)
{
  GVariantBuilder events = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_DESCRIBED_EVENT_TYPE));

  for (const HlPlannedEvent *planned = plan->events; planned < plan->events + plan->n_events;
       planned++)
    {
      const HlEvent *event = planned->event;

      g_variant_builder_add (&events, "(siub@ay)", event->name, planned->option, event->leader,
                             !planned->unsupported,
                             g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, &event->parts[0].attr,
                                                        sizeof (struct perf_event_attr), 1));
    }
  return g_variant_builder_end (&events);
}

static GVariant *
describe (const HlEventSet *set, const HlOpenRequest *request, const GArray *pids)
{
  g_autoptr (GArray) descriptors = list_descriptors (set);
  g_autofree char *modules = NULL;

  if (hl_plan_sees_kernel (set->plan))
    g_file_get_contents ("/proc/modules", &modules, NULL, NULL);

  return g_variant_ref_sink (
      g_variant_new ("(@*@*uut@*^ay)", describe_events (set->plan),
                     hl_site_describe_ids (descriptors), set->plan->fallbacks, set->rings->len,
                     (guint64) (set->rings->len > 0 ? hl_ring_get_size (set->rings->pdata[0]) : 0),
                     hl_tasks_describe (pids, request->owner), modules ?: ""));
}

HlEventSet *
hl_event_set_open (const HlOpenRequest *request, GVariant **description, GError **error)
{
  g_autoptr (HlEventSet) set = g_new0 (HlEventSet, 1);
  g_autoptr (GArray) pids = NULL;

  set->sites = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  set->pulses = g_array_new (FALSE, FALSE, sizeof (HlPulse));
  g_array_set_clear_func (set->pulses, (GDestroyNotify) hl_pulse_clear);
  set->cgroup_fd = -1;
  if ((set->plan = hl_plan_new (request->spec, request->flags, request->sources, error)) == NULL
      || (set->cpus = hl_target_list_cpus (request->spec, error)) == NULL
      || (pids = hl_target_list_processes (request->spec, error)) == NULL)
    return NULL;

  if (set->plan->n_events > request->max_events)
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                       _ ("That is more events than one user may have open. Choose fewer, or stop "
                          "another recording."));
      return NULL;
    }
  set->retired = g_new0 (HlReading, set->plan->n_events);
  if ((!hl_target_is_tasks (request->spec->target) && !prepare_cpus (set, request, error))
      || !open_with_fallbacks (set, request, pids, error))
    return NULL;

  if (request->flags & HL_OPEN_COUNTING)
    set->rings = g_ptr_array_new ();
  else if (!open_rings (set, request, error))
    return NULL;

  /* Only now that the rings take the trackers' records does no task fall between the two. */
  if (request->flags & (HL_OPEN_COUNTING | HL_OPEN_ON_EXEC))
    g_array_set_size (pids, 0);
  else if (!hl_target_is_tasks (request->spec->target))
    {
      g_array_unref (pids);
      pids = hl_ids_list ("/proc");
    }
  *description = describe (set, request, pids);
  return g_steal_pointer (&set);
}

void
hl_event_set_free (HlEventSet *set)
{
  g_hash_table_unref (set->sites);
  g_clear_pointer (&set->rings, g_ptr_array_unref);
  g_clear_pointer (&set->cpus, g_array_unref);
  g_clear_pointer (&set->pids, g_array_unref);
  g_clear_pointer (&set->plan, hl_plan_free);
  g_array_unref (set->pulses);
  if (set->cgroup_fd >= 0)
    close (set->cgroup_fd);
  g_free (set->retired);
  g_free (set);
}

const GPtrArray *
hl_event_set_get_rings (const HlEventSet *set)
{
  return set->rings;
}

guint
hl_event_set_get_n_events (const HlEventSet *set)
{
  return set->plan->n_events;
}

guint
hl_event_set_get_n_descriptors (const HlEventSet *set)
{
  return set->n_descriptors;
}

int
hl_event_set_open_kallsyms (const HlEventSet *set)
{
  return hl_plan_sees_kernel (set->plan) ? open ("/proc/kallsyms", O_RDONLY | O_CLOEXEC) : -1;
}

void
hl_event_set_enable (HlEventSet *set, gboolean enabled)
{
  g_autoptr (GArray) descriptors = list_descriptors (set);

  /* Twice, as a thread that is being created during the first pass can inherit the old state. */
  hl_site_enable (descriptors, enabled);
  for (guint i = 0; enabled && set->pids != NULL && i < set->pids->len; i++)
    hl_clones_wait (g_array_index (set->pids, gint32, i), NULL, NULL);
  hl_site_enable (descriptors, enabled);
  set->enabled = enabled;
}

/* Appends the new descriptors to @opened. */
static void
revive_cpu (HlEventSet *set, HlPulse *pulse, GArray *opened)
{
  HlPlace place = get_cpu_place (set, pulse);
  const GArray *old = get_site (set, pulse->cpu);
  HlRefusal refusal;

  if (old != NULL)
    hl_site_read (set->plan, old, set->retired);
  replace_site (set, pulse->cpu, NULL);

  g_autoptr (GArray) site = hl_site_open (set->plan, &place, &refusal, NULL);
  if (site == NULL
      || (set->rings->len > 0 && !hl_site_join_rings (site, set->cpus, set->rings, NULL)))
    {
      hl_pulse_clear (pulse); /* so as to try again */
      return;
    }
  hl_site_enable (site, set->enabled);
  g_array_append_vals (opened, site->data, site->len);
  replace_site (set, pulse->cpu, g_steal_pointer (&site));
}

GVariant *
hl_event_set_revive (HlEventSet *set)
{
  g_autoptr (GArray) opened = g_array_new (FALSE, FALSE, sizeof (HlDescriptor));

  for (guint i = 0; i < set->pulses->len; i++)
    if (hl_pulse_check (&g_array_index (set->pulses, HlPulse, i)))
      revive_cpu (set, &g_array_index (set->pulses, HlPulse, i), opened);
  return hl_site_describe_ids (opened);
}

GVariant *
hl_event_set_read (HlEventSet *set)
{
  const HlPlan *plan = set->plan;
  g_autofree HlReading *readings = g_memdup2 (set->retired, plan->n_events * sizeof (HlReading));
  GHashTableIter iter;
  gpointer site;

  g_hash_table_iter_init (&iter, set->sites);
  while (g_hash_table_iter_next (&iter, NULL, &site))
    hl_site_read (plan, site, readings);

  for (guint i = 0; i < plan->n_events && (plan->flags & HL_OPEN_COUNTING); i++)
    {
      const HlFilter *filter = plan->events[i].event->filter;

      if (filter != NULL && hl_filter_counts_itself (filter) && !plan->events[i].unsupported)
        {
          readings[i].count = hl_filter_read_count (filter);
          readings[i].count = hl_reading_scale (&readings[i]);
        }
    }
  return g_variant_new_fixed_array (G_VARIANT_TYPE ("(tttt)"), readings, plan->n_events,
                                    sizeof (HlReading));
}
