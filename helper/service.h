/* The helper's D-Bus object. It runs on the main loop alone. */
#pragma once

#include <gio/gio.h>

typedef struct HlService HlService;

HlService *hl_service_new (GDBusConnection *bus, GError **error);
void hl_service_free (HlService *service);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlService, hl_service_free)

/* Whether it holds nothing, and nobody has called since this was last asked. */
gboolean hl_service_check_idle (HlService *service);
