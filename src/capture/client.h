/* Calls to the helper. Each client has a connection of its own, and what it opens ends with that.
 */
#pragma once

#include "capture/kernel/plan.h"

typedef struct HlClient HlClient;

/* Unless @interactive, whatever would need a password is denied. */
HlClient *hl_client_new (gboolean interactive, GCancellable *cancellable, GError **error);
void hl_client_free (HlClient *client);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlClient, hl_client_free)

/* Once for each client. Returns the description, as hl_event_set_open() gives it. */
GVariant *hl_client_open (HlClient *client, const HlCaptureSpec *spec, HlOpenFlags flags,
                          int cgroup_fd, GCancellable *cancellable, GError **error);

/* A descriptor that hangs up when the helper lets go of the events. */
int hl_client_get_lifeline (const HlClient *client);
/* The caller's to close; -1 if there is none. */
int hl_client_steal_kallsyms (HlClient *client);

/* Appends the descriptors of rings from number @fds->len on, as many as fit in a message. */
gboolean hl_client_fetch_rings (HlClient *client, GArray *fds, GError **error);
gboolean hl_client_enable (HlClient *client, gboolean enabled, GError **error);
GVariant *hl_client_read (HlClient *client, GError **error);
GVariant *hl_client_revive (HlClient *client, GError **error);

/* For a user who cannot read tracefs: gives @sources the names of all tracepoints, and the formats
 * of those that occur in @events, an array of event texts that may be NULL. */
gboolean hl_client_supply_tracepoints (HlClient *client, HlEventSources *sources,
                                       const char *const *events, GCancellable *cancellable,
                                       GError **error);

/* Sets the error of a helper that has gone, and returns FALSE. */
gboolean hl_client_fail_lost (GError **error);
