/* Every event that can be named here, and whether it works. */
#pragma once

#include "events/sources.h"

typedef enum
{
  HL_EVENT_KIND_HARDWARE,
  HL_EVENT_KIND_SOFTWARE,
  HL_EVENT_KIND_CACHE,
  HL_EVENT_KIND_PMU,
  HL_EVENT_KIND_TRACEPOINT,
} HlEventKind;

typedef enum
{
  HL_EVENT_READY,
  HL_EVENT_NEEDS_PERMISSION,
  HL_EVENT_UNSUPPORTED,
} HlEventAvailability;

typedef struct
{
  char *name;        /* as -e takes it */
  const char *alias; /* or NULL */
  char *description; /* translated */
  HlEventKind kind;
  HlEventAvailability availability;
} HlCatalogueEntry;

/* Of HlCatalogueEntry, in the order of their kinds. Tracepoints are missing where @sources has
 * none. */
GPtrArray *hl_catalogue_new (HlEventSources *sources);

/* What the catalogue says of one hardware or cache event. */
HlEventAvailability hl_catalogue_probe_hardware (HlEventSources *sources, const char *name);

/* Whether the entry fits a shell pattern, or else has every word of @search in its name, kind or
 * description. */
gboolean hl_catalogue_entry_matches (const HlCatalogueEntry *entry, const char *search);

/* Translated: "Hardware"; "Needs permission", or NULL for an event that is ready. */
const char *hl_event_kind_get_title (HlEventKind kind);
const char *hl_event_availability_get_title (HlEventAvailability availability);
