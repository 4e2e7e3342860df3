#include "lease.h"

#include "authority.h"
#include "capture/kernel/system.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <sys/mman.h>

#define RINGS_PER_MESSAGE 12 /* the system bus passes at most 16 descriptors */

struct HlLease
{
  HlEventSet *set;
  HlCharge *charge;
  int lifeline; /* never written to: its closing is the message */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLease, hl_lease_free)

static HlOpenFlags
get_flags (GDBusMethodInvocation *invocation)
{
  guint32 flags;

  g_variant_get_child (g_dbus_method_invocation_get_parameters (invocation), 1, "u", &flags);
  return flags;
}

const char *
hl_lease_get_action (GDBusMethodInvocation *invocation)
{
  return get_flags (invocation) & HL_OPEN_OWN ? HL_ACTION_OWN : HL_ACTION_SYSTEM;
}

/* The message keeps owning it. The kernel checks that it is a control group's. */
static int
get_cgroup_fd (GDBusMethodInvocation *invocation)
{
  GUnixFDList *fds =
      g_dbus_message_get_unix_fd_list (g_dbus_method_invocation_get_message (invocation));
  gint32 handle;

  g_variant_get_child (g_dbus_method_invocation_get_parameters (invocation), 2, "h", &handle);
  return fds != NULL && handle >= 0 && handle < g_unix_fd_list_get_length (fds)
             ? g_unix_fd_list_peek_fds (fds, NULL)[handle]
             : -1;
}

static HlEventSet *
open_events (GDBusMethodInvocation *invocation, const HlOwner *caller, HlQuota *quota,
             GVariant **description, GError **error)
{
  g_autoptr (GVariant) dictionary =
      g_variant_get_child_value (g_dbus_method_invocation_get_parameters (invocation), 0);
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_parse_request (dictionary, error);
  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  HlOpenRequest request = { spec, get_flags (invocation), get_cgroup_fd (invocation), sources };

  if (spec == NULL || !hl_quota_limit (quota, caller->uid, &request, error))
    return NULL;
  if ((request.flags & ~HL_OPEN_ALL_FLAGS) != 0 || spec->target == HL_TARGET_LAUNCH
      || (spec->target == HL_TARGET_CGROUP && request.cgroup_fd < 0))
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, NULL,
                       _ ("The request has a member that the helper does not accept."));
      return NULL;
    }

  if (request.flags & HL_OPEN_OWN)
    request.owner = caller;
  return hl_event_set_open (&request, description, error);
}

/* Closes @fd. Returns its handle in @fds, or -1 if it is -1 or cannot be added. */
static gint32
share (GUnixFDList *fds, int fd)
{
  if (fd < 0)
    return -1;

  gint32 handle = g_unix_fd_list_append (fds, fd, NULL);
  close (fd);
  return handle;
}

/* A whole system's maps can exceed what the bus carries in one message. */
static int
write_to_memory (GVariant *value)
{
  int fd = memfd_create ("hotline-description", MFD_CLOEXEC);

  if (fd < 0)
    return -1;

  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (fd, FALSE);
  if (g_output_stream_write_all (stream, g_variant_get_data (value), g_variant_get_size (value),
                                 NULL, NULL, NULL))
    return fd;
  close (fd);
  return -1;
}

HlLease *
hl_lease_open (GDBusMethodInvocation *invocation, const HlOwner *caller, HlQuota *quota,
               GVariant **reply, GUnixFDList *reply_fds, GError **error)
{
  g_autoptr (HlLease) lease = g_new0 (HlLease, 1);
  g_autoptr (GVariant) description = NULL;
  int ends[2] = { -1, -1 };

  lease->lifeline = -1;
  if ((lease->set = open_events (invocation, caller, quota, &description, error)) == NULL
      || (lease->charge = hl_quota_charge (quota, caller->uid, lease->set, error)) == NULL)
    return NULL;

  if (pipe2 (ends, O_CLOEXEC) == 0)
    lease->lifeline = ends[1];

  gint32 lifeline = share (reply_fds, ends[0]);
  gint32 described = share (reply_fds, write_to_memory (description));
  if (lifeline < 0 || described < 0)
    {
      hl_perf_fail (error, errno, NULL);
      return NULL;
    }

  *reply = g_variant_new ("(hhh)", described, lifeline,
                          share (reply_fds, hl_event_set_open_kallsyms (lease->set)));
  return g_steal_pointer (&lease);
}

void
hl_lease_free (HlLease *lease)
{
  g_clear_pointer (&lease->set, hl_event_set_free);
  g_clear_pointer (&lease->charge, hl_quota_release);
  if (lease->lifeline >= 0)
    close (lease->lifeline);
  g_free (lease);
}

HlEventSet *
hl_lease_get_events (HlLease *lease)
{
  return lease->set;
}

GVariant *
hl_lease_share_rings (HlLease *lease, guint first, GUnixFDList *reply_fds, GError **error)
{
  const GPtrArray *rings = hl_event_set_get_rings (lease->set);
  g_auto (GVariantBuilder) handles = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("ah"));

  for (guint i = first; i < rings->len && i - first < RINGS_PER_MESSAGE; i++)
    {
      gint32 handle = g_unix_fd_list_append (reply_fds, hl_ring_get_fd (rings->pdata[i]), error);

      if (handle < 0)
        return NULL;
      g_variant_builder_add (&handles, "h", handle);
    }
  return g_variant_new ("(ah)", &handles);
}
