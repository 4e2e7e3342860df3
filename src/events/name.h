/* The names of the events that every kernel numbers alike. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* What perf calls an event whose recording does not name it: "cycles:u", "cpu-clock:HG". */
char *hl_event_name_from_attr (const struct perf_event_attr *attr);

/* Whether the event's periods and counts are nanoseconds. */
gboolean hl_event_attr_is_clock (const struct perf_event_attr *attr);

typedef struct
{
  const char *name, *alias; /* the alias may be NULL */
  guint32 type, config;
  const char *description; /* not yet translated */
} HlGenericEvent;

/* The hardware and software events, ended by one without a name. */
const HlGenericEvent *hl_generic_events_get (void);

/* The name of every cache event that can exist. */
GStrv hl_cache_events_dup_names (void);

/* Sets the type and config of a hardware, software, cache or raw ("r1a8") event. */
gboolean hl_event_name_to_attr (const char *name, struct perf_event_attr *attr);
