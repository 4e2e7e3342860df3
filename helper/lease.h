/* Events that the helper holds open for one connection. */
#pragma once

#include "quota.h"

#include <gio/gunixfdlist.h>

typedef struct HlLease HlLease;

/* Opens what the arguments of an authorized Open call ask for. @reply receives the reply's
 * arguments, whose descriptors are added to @reply_fds. */
HlLease *hl_lease_open (GDBusMethodInvocation *invocation, const HlOwner *caller, HlQuota *quota,
                        GVariant **reply, GUnixFDList *reply_fds, GError **error);
void hl_lease_free (HlLease *lease);

/* The action that an Open call needs. */
const char *hl_lease_get_action (GDBusMethodInvocation *invocation);

HlEventSet *hl_lease_get_events (HlLease *lease);

/* The reply to GetRings. */
GVariant *hl_lease_share_rings (HlLease *lease, guint first, GUnixFDList *reply_fds,
                                GError **error);
