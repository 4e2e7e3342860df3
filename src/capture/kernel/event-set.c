#include "capture/kernel/event-set.h"

#include "capture/kernel/attach.h"
#include "capture/kernel/site.h"
#include "capture/kernel/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/ioctl.h>

#define MAX_TOTAL_RING_BYTES (128 << 20)

struct HlEventSet
{
  HlPlan *plan;
  GHashTable *sites; /* by thread or by CPU */
  guint n_descriptors;
  GArray *cpus;
  GPtrArray *rings; /* in the order of the CPUs */
};

typedef struct
{
  HlEventSet *set;
  const HlOpenRequest *request;
  HlRefusal refusal;
} Opening;

static gboolean
fail_for_id (GError **error, gint32 id, const char *sentence)
{
  g_autofree char *subject = g_strdup_printf ("%d", id);

  return hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, subject, sentence);
}

static void
close_site (gpointer data, gint32 key)
{
  HlEventSet *set = ((Opening *) data)->set;
  const GArray *site = g_hash_table_lookup (set->sites, GINT_TO_POINTER (key));

  set->n_descriptors -= site != NULL ? site->len : 0;
  g_hash_table_remove (set->sites, GINT_TO_POINTER (key));
}

static gboolean
open_site (Opening *opening, gint32 key, const HlPlace *place, GError **error)
{
  HlEventSet *set = opening->set;
  GArray *site = hl_site_open (set->plan, place, &opening->refusal, error);

  if (site == NULL)
    return FALSE;

  close_site (opening, key);
  g_hash_table_insert (set->sites, GINT_TO_POINTER (key), site);
  set->n_descriptors += site->len;
  if (set->n_descriptors > opening->request->max_descriptors)
    return hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                            _("That takes more descriptors than one user may have. Choose fewer "
                              "events or threads, or stop another capture."));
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

static gboolean
open_cpus (Opening *opening, GError **error)
{
  const HlOpenRequest *request = opening->request;
  HlEventSet *set = opening->set;
  HlPlace place = { .pid = -1, .n_cpus = 1 };

  if (request->spec->target == HL_TARGET_CGROUP)
    place = (HlPlace){ request->cgroup_fd, PERF_FLAG_PID_CGROUP, .n_cpus = 1 };

  for (guint i = set->cpus->len; i-- > 0;)
    {
      g_autoptr (GError) failure = NULL;

      place.cpus = &g_array_index (set->cpus, gint32, i);
      if (open_site (opening, *place.cpus, &place, &failure))
        continue;
      if (opening->refusal.event != HL_TRACKER || opening->refusal.code != ENODEV)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      g_array_remove_index (set->cpus, i);
      if (request->spec->cpus != NULL)
        set->plan->fallbacks |= HL_FALLBACK_OFFLINE_CPU;
    }

  return set->cpus->len > 0
         || hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, request->spec->cpus,
                             _("None of the chosen CPUs is online."));
}

/* A task's events can be opened for an offline CPU too, and work once it is back. */
static GArray *
choose_cpus (const HlCaptureSpec *spec, GError **error)
{
  g_autoptr (GArray) present = hl_cpus_read (HL_CPUS_PRESENT);

  if (spec->cpus == NULL || hl_target_is_tasks (spec->target))
    return g_steal_pointer (&present);

  g_autoptr (GArray) chosen = hl_cpus_parse (spec->cpus);
  if (chosen == NULL)
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, spec->cpus,
                       _("This is not a list of CPUs, such as 0,2-3."));
      return NULL;
    }
  for (guint i = 0; i < chosen->len; i++)
    if (!hl_ids_contain (present, g_array_index (chosen, gint32, i)))
      {
        fail_for_id (error, g_array_index (chosen, gint32, i), _("There is no such CPU."));
        return NULL;
      }
  return g_steal_pointer (&chosen);
}

/* The processes that the target lies in, each once. */
static GArray *
find_processes (const HlCaptureSpec *spec, GError **error)
{
  if (!hl_target_is_tasks (spec->target))
    return hl_ids_list ("/proc");

  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < spec->ids->len; i++)
    {
      gint32 id = g_array_index (spec->ids, gint32, i);
      gint32 pid = hl_proc_find_process (id);

      if (pid <= 0)
        {
          fail_for_id (error, id, _("There is no such process or thread."));
          return NULL;
        }
      if (g_hash_table_add (seen, GINT_TO_POINTER (pid)))
        g_array_append_val (pids, pid);
    }

  if (pids->len > 0)
    return g_steal_pointer (&pids);
  hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, NULL, _("No process was chosen."));
  return NULL;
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
                            _("That takes more memory for sample buffers than one user may have. "
                              "Stop another capture."));
  while (size > share)
    size /= 2;
  set->rings = hl_rings_open (set->cpus, size, error);
  if (set->rings == NULL)
    return FALSE;

  g_autoptr (GArray) descriptors = list_descriptors (set);
  for (guint i = 0; i < descriptors->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (descriptors, HlDescriptor, i);
      guint ring = 0;

      while (g_array_index (set->cpus, gint32, ring) != descriptor->cpu)
        ring++;
      if (ioctl (descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT,
                 hl_ring_get_fd (set->rings->pdata[ring]))
              != 0
          && errno != ENODEV)
        return hl_perf_fail (error, errno, NULL);
    }
  return TRUE;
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
describe_ids (const HlEventSet *set)
{
  GVariantBuilder ids = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(tu)"));
  g_autoptr (GArray) descriptors = list_descriptors (set);

  for (guint i = 0; i < descriptors->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (descriptors, HlDescriptor, i);

      if (descriptor->event != HL_TRACKER)
        g_variant_builder_add (&ids, "(tu)", hl_perf_get_id (descriptor->fd), descriptor->event);
    }
  return g_variant_builder_end (&ids);
}

static GVariant *
describe (const HlEventSet *set, const HlOpenRequest *request, const GArray *pids)
{
  g_autofree char *modules = NULL;

  if (hl_plan_sees_kernel (set->plan))
    g_file_get_contents ("/proc/modules", &modules, NULL, NULL);

  return g_variant_ref_sink (
      g_variant_new ("(@*@*uut@*^ay)", describe_events (set->plan), describe_ids (set),
                     set->plan->fallbacks, set->rings->len,
                     (guint64) (set->rings->len > 0 ? hl_ring_get_size (set->rings->pdata[0]) : 0),
                     hl_tasks_describe (pids, request->owner), modules ?: ""));
}

HlEventSet *
hl_event_set_open (const HlOpenRequest *request, GVariant **description, GError **error)
{
  g_autoptr (HlEventSet) set = g_new0 (HlEventSet, 1);
  g_autoptr (GArray) pids = NULL;

  set->sites = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  if ((set->plan = hl_plan_new (request->spec, request->flags, request->sources, error)) == NULL
      || (set->cpus = choose_cpus (request->spec, error)) == NULL
      || (pids = find_processes (request->spec, error)) == NULL)
    return NULL;

  if (set->plan->n_events > request->max_events)
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                       _("That is more events than one user may have open. Choose fewer, or stop "
                         "another capture."));
      return NULL;
    }
  if (!open_with_fallbacks (set, request, pids, error))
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
  g_clear_pointer (&set->plan, hl_plan_free);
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
  for (guint i = 0; i < 2 * descriptors->len; i++)
    {
      const HlDescriptor *descriptor =
          &g_array_index (descriptors, HlDescriptor, i % descriptors->len);

      if (descriptor->event != HL_TRACKER)
        ioctl (descriptor->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}

GVariant *
hl_event_set_read (HlEventSet *set)
{
  const HlPlan *plan = set->plan;
  g_autofree HlReading *readings = g_new0 (HlReading, plan->n_events);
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
