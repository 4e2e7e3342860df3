#include "quota.h"

#include "capture/kernel/system.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/epoll.h>

struct HlCharge
{
  guint32 uid;
  gboolean open;
  guint n_events, n_descriptors;
  gsize ring_bytes;
  /* The kernel drops a file from an epoll set when its last descriptor and mapping go, in whichever
   * process, so this tells whether a client still pins the rings. */
  int ring_watch;
};

struct HlQuota
{
  GPtrArray *charges;
};

static void
charge_free (gpointer data)
{
  HlCharge *charge = data;

  if (charge->ring_watch >= 0)
    close (charge->ring_watch);
  g_free (charge);
}

HlQuota *
hl_quota_new (void)
{
  HlQuota *quota = g_new (HlQuota, 1);

  quota->charges = g_ptr_array_new_with_free_func (charge_free);
  return quota;
}

void
hl_quota_free (HlQuota *quota)
{
  g_ptr_array_unref (quota->charges);
  g_free (quota);
}

static gboolean
rings_are_pinned (const HlCharge *charge)
{
  g_autofree char *name = g_strdup_printf ("fdinfo/%d", charge->ring_watch);
  g_autofree char *watched = hl_proc_read (getpid (), name, NULL);

  return watched == NULL || strstr (watched, "tfd:") != NULL;
}

static void
forget_settled (HlQuota *quota)
{
  for (guint i = quota->charges->len; i-- > 0;)
    {
      const HlCharge *charge = quota->charges->pdata[i];

      if (!charge->open && !rings_are_pinned (charge))
        g_ptr_array_remove_index_fast (quota->charges, i);
    }
}

gboolean
hl_quota_limit (HlQuota *quota, guint32 uid, HlOpenRequest *request, GError **error)
{
  guint n_captures = 0;

  request->max_events = HL_QUOTA_EVENTS;
  /* No user may use up the helper's own, wherever that limit is lower than its unit sets it. */
  request->max_descriptors =
      MIN (HL_QUOTA_DESCRIPTORS, hl_system_get_descriptor_limit ().rlim_max / 2);
  request->max_ring_bytes = HL_QUOTA_RING_BYTES;

  forget_settled (quota);
  for (guint i = 0; i < quota->charges->len; i++)
    {
      const HlCharge *charge = quota->charges->pdata[i];

      if (charge->uid != uid)
        continue;
      n_captures += charge->open;
      request->max_events -= charge->n_events;
      request->max_descriptors -= charge->n_descriptors;
      request->max_ring_bytes -= charge->ring_bytes;
    }

  return n_captures < HL_QUOTA_CAPTURES
         || hl_capture_fail (
             error, HL_CAPTURE_ERROR_LIMIT, NULL,
             _ ("That is more recordings than one user may run at once. Stop one of "
                "the others."));
}

HlCharge *
hl_quota_charge (HlQuota *quota, guint32 uid, const HlEventSet *set, GError **error)
{
  const GPtrArray *rings = hl_event_set_get_rings (set);
  HlCharge *charge = g_new (HlCharge, 1);

  *charge = (HlCharge){
    .uid = uid,
    .open = TRUE,
    .n_events = hl_event_set_get_n_events (set),
    .n_descriptors = hl_event_set_get_n_descriptors (set),
    .ring_watch = epoll_create1 (EPOLL_CLOEXEC),
  };

  gboolean watched = charge->ring_watch >= 0;
  for (guint i = 0; i < rings->len && watched; i++)
    {
      charge->ring_bytes += hl_ring_get_size (rings->pdata[i]);
      watched = epoll_ctl (charge->ring_watch, EPOLL_CTL_ADD, hl_ring_get_fd (rings->pdata[i]),
                           &(struct epoll_event){ 0 })
                == 0;
    }

  if (!watched)
    {
      hl_perf_fail (error, errno, NULL);
      charge_free (charge);
      return NULL;
    }
  g_ptr_array_add (quota->charges, charge);
  return charge;
}

void
hl_quota_release (HlCharge *charge)
{
  charge->open = FALSE;
  charge->n_events = charge->n_descriptors = 0;
}

gboolean
hl_quota_is_unused (HlQuota *quota)
{
  forget_settled (quota);
  return quota->charges->len == 0;
}
