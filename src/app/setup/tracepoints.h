/* Tracepoints for a user who cannot read tracefs, fetched from the helper in the background. */
#pragma once

#include "events/sources.h"

#include <gio/gio.h>

/* Fetches all names, and the formats of those in @events. Only if @interactive may it ask for a
 * password. */
void hl_tracepoints_fetch (gpointer owner, GStrv events, gboolean interactive,
                           GAsyncReadyCallback done);
gboolean hl_tracepoints_fetch_finish (GAsyncResult *result, HlEventSources *into, GError **error);
