#include "capture/kernel/site.h"

#include "capture/kernel/ring.h"
#include "capture/kernel/system.h"

#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>

static void
close_descriptor (gpointer descriptor)
{
  close (((HlDescriptor *) descriptor)->fd);
}

/* Unlike the others it is never disabled, so that maps are known after a pause. */
static struct perf_event_attr
get_tracker_attr (const HlPlan *plan)
{
  struct perf_event_attr attr = hl_perf_dummy_attr ();

  attr.inherit = plan->events[0].event->parts[0].attr.inherit;
  if (plan->flags & HL_OPEN_COUNTING)
    return attr;

  attr.sample_type = HL_SAMPLE_ID_TYPE;
  attr.sample_id_all = TRUE;
  attr.read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
  attr.mmap = attr.mmap2 = attr.build_id = attr.comm = attr.comm_exec = attr.task = TRUE;
  attr.ksymbol = hl_plan_sees_kernel (plan);
  return attr;
}

static gboolean
part_covers (const HlEventPart *part, int cpu)
{
  if (part->cpus == NULL || cpu < 0)
    return TRUE;

  g_autoptr (GArray) cpus = hl_cpus_parse (part->cpus);
  return cpus != NULL && hl_ids_contain (cpus, cpu);
}

static int
open_descriptor (GArray *site, const HlPlace *place, const struct perf_event_attr *attr,
                 HlDescriptor descriptor, int group_fd, HlRefusal *refusal)
{
  descriptor.fd = hl_perf_open (attr, place->pid, descriptor.cpu, group_fd, place->open_flags);
  if (descriptor.fd < 0)
    *refusal = (HlRefusal){ descriptor.event, errno };
  else
    g_array_append_val (site, descriptor);
  return descriptor.fd;
}

/* The descriptor of @leader on @cpu; on any CPU, that of its part number @part. */
static int
find_group (const GArray *site, guint leader, int cpu, guint part)
{
  int fd = -1;

  for (guint i = 0, n_seen = 0; i < site->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (site, HlDescriptor, i);

      if (descriptor->event == leader && descriptor->cpu == cpu && n_seen++ <= part)
        fd = descriptor->fd;
    }
  return fd;
}

static gboolean
attach_filter (const HlPlan *plan, const HlEvent *event, int fd, int cpu, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (event->filter == NULL
      || (plan->flags & HL_OPEN_COUNTING
              ? hl_filter_attach_counter (event->filter, fd, cpu, &failure)
              : hl_filter_attach (event->filter, fd, cpu, &failure)))
    return TRUE;

  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
    return hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, NULL, failure->message);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
open_event (GArray *site, const HlPlan *plan, const HlPlace *place, HlDescriptor descriptor,
            HlRefusal *refusal, GError **error)
{
  const HlEvent *event = plan->events[descriptor.event].event;

  for (guint i = 0; i < event->n_parts; i++)
    {
      struct perf_event_attr attr = event->parts[i].attr;
      int group_fd = -1;

      if (!part_covers (&event->parts[i], descriptor.cpu))
        continue;
      if (event->leader != descriptor.event)
        group_fd = find_group (site, event->leader, descriptor.cpu, i);
      if (group_fd >= 0)
        attr.disabled = attr.enable_on_exec = FALSE; /* it follows its leader */

      int fd = open_descriptor (site, place, &attr, descriptor, group_fd, refusal);
      if (fd < 0)
        return hl_perf_fail (error, refusal->code, event->name);
      if (!attach_filter (plan, event, fd, descriptor.cpu, error))
        return FALSE;
    }
  return TRUE;
}

GArray *
hl_site_open (const HlPlan *plan, const HlPlace *place, HlRefusal *refusal, GError **error)
{
  g_autoptr (GArray) site = g_array_new (FALSE, FALSE, sizeof (HlDescriptor));
  struct perf_event_attr tracker = get_tracker_attr (plan);

  *refusal = (HlRefusal){ HL_TRACKER, 0 };
  g_array_set_clear_func (site, close_descriptor);

  for (guint i = 0; i < place->n_cpus; i++)
    {
      HlDescriptor descriptor = { .cpu = place->cpus[i], .event = HL_TRACKER };

      /* Going first, it also tells a CPU that is offline from an event that is absent. */
      if (descriptor.cpu >= 0
          && open_descriptor (site, place, &tracker, descriptor, -1, refusal) < 0)
        {
          hl_perf_fail (error, refusal->code, NULL);
          return NULL;
        }

      for (descriptor.event = 0; descriptor.event < plan->n_events; descriptor.event++)
        if (!plan->events[descriptor.event].unsupported
            && !open_event (site, plan, place, descriptor, refusal, error))
          return NULL;
    }
  return g_steal_pointer (&site);
}

gboolean
hl_site_join_rings (const GArray *site, const GArray *cpus, const GPtrArray *rings, GError **error)
{
  for (guint i = 0; i < site->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (site, HlDescriptor, i);
      guint ring = 0;

      while (g_array_index (cpus, gint32, ring) != descriptor->cpu)
        ring++;
      if (ioctl (descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, hl_ring_get_fd (rings->pdata[ring]))
              != 0
          && errno != ENODEV)
        return hl_perf_fail (error, errno, NULL);
    }
  return TRUE;
}

void
hl_site_enable (const GArray *site, gboolean enabled)
{
  for (guint i = 0; i < site->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (site, HlDescriptor, i);

      if (descriptor->event != HL_TRACKER)
        ioctl (descriptor->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}

GVariant *
hl_site_describe_ids (const GArray *site)
{
  GVariantBuilder ids = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(tu)"));

  for (guint i = 0; i < site->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (site, HlDescriptor, i);

      if (descriptor->event != HL_TRACKER)
        g_variant_builder_add (&ids, "(tu)", hl_perf_get_id (descriptor->fd), descriptor->event);
    }
  return g_variant_builder_end (&ids);
}

static guint64
read_lost (const HlPlan *plan, const HlDescriptor *descriptor)
{
  /* Value, id and losses, for a group after its size and then for each member. */
  guint64 words[1 + 3 * HL_MAX_EVENTS];
  gboolean group =
      descriptor->event != HL_TRACKER
      && (plan->events[descriptor->event].event->parts[0].attr.read_format & PERF_FORMAT_GROUP);

  return read (descriptor->fd, words, sizeof words) > 0 ? words[group ? 3 : 2] : 0;
}

static void
read_counts (const HlPlan *plan, const GArray *site, HlReading *readings)
{
  g_autofree HlReading *here = g_new0 (HlReading, plan->n_events);

  for (guint i = 0; i < site->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (site, HlDescriptor, i);
      HlReading part;

      if (descriptor->event == HL_TRACKER
          || read (descriptor->fd, &part, offsetof (HlReading, n_lost)) <= 0)
        continue;

      /* The core types of a hybrid CPU take turns within the same time. */
      HlReading *whole = &here[descriptor->event];
      whole->count += part.count;
      whole->enabled_ns = MAX (whole->enabled_ns, part.enabled_ns);
      whole->running_ns = MIN (whole->running_ns + part.running_ns, whole->enabled_ns);
    }

  for (guint i = 0; i < plan->n_events; i++)
    {
      readings[i].count += hl_reading_scale (&here[i]);
      readings[i].enabled_ns += here[i].enabled_ns;
      readings[i].running_ns += here[i].running_ns;
    }
}

guint64
hl_reading_scale (const HlReading *reading)
{
  if (reading->running_ns == 0 || reading->running_ns >= reading->enabled_ns)
    return reading->count;
  return llround ((double) reading->count * reading->enabled_ns / reading->running_ns);
}

void
hl_site_read (const HlPlan *plan, const GArray *site, HlReading *readings)
{
  if (plan->flags & HL_OPEN_COUNTING)
    {
      read_counts (plan, site, readings);
      return;
    }

  for (guint i = 0; i < site->len; i++)
    {
      const HlDescriptor *descriptor = &g_array_index (site, HlDescriptor, i);

      readings[descriptor->event == HL_TRACKER ? 0 : descriptor->event].n_lost +=
          read_lost (plan, descriptor);
    }
}
