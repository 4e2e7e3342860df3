/* Who is calling, and what polkit lets them do. */
#pragma once

#include "capture/kernel/owner.h"

#include <gio/gio.h>

#define HL_ACTION_OWN "org.hotline.profile-own"
#define HL_ACTION_SYSTEM "org.hotline.profile-system"

/* Fills @owner with what the bus knows about the connection @sender. */
gboolean hl_authority_identify (GDBusConnection *bus, const char *sender, HlOwner *owner,
                                GError **error);

/* Asks for a password only if the caller's message allows that. Cancelling makes the check fail;
 * polkit itself closes the dialog of a caller that has left the bus. */
void hl_authority_check_async (GDBusMethodInvocation *invocation, const char *action,
                               GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer data);
gboolean hl_authority_check_finish (GAsyncResult *result, GError **error);
