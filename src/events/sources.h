/* Where events are looked up: the PMUs in sysfs and the tracepoints in tracefs. One thread at a
 * time may use an instance. */
#pragma once

#include <glib.h>

typedef struct HlEventSources HlEventSources;

/* NULL means this machine's. @pmu_folder stands for /sys/bus/event_source/devices. Where tracefs is
 * not mounted, root gets a mount that is attached nowhere and that nobody else sees. */
HlEventSources *hl_event_sources_new (const char *pmu_folder, const char *tracefs_folder);
void hl_event_sources_free (HlEventSources *sources);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlEventSources, hl_event_sources_free)

const char *hl_event_sources_get_pmu_folder (HlEventSources *sources);

/* Sorted "system:name" texts; NULL where tracefs cannot be read and none were supplied. */
const char *const *hl_event_sources_get_tracepoints (HlEventSources *sources);

/* The contents of a tracepoint's `format` file, or NULL. @name may be any text. */
const char *hl_event_sources_get_format (HlEventSources *sources, const char *name);

/* For a client that cannot read tracefs: what the two functions above returned in the helper. */
void hl_event_sources_supply_tracepoints (HlEventSources *sources, const char *const *names);
void hl_event_sources_supply_format (HlEventSources *sources, const char *name, const char *format);
void hl_event_sources_supply_from (HlEventSources *sources, HlEventSources *other);
