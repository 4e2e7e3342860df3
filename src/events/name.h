/* The names of the events that every kernel numbers alike. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* What perf calls an event whose recording does not name it: "cycles:u", "cpu-clock:HG". */
char *hl_event_name_from_attr (const struct perf_event_attr *attr);

/* Whether the event's periods and counts are nanoseconds. */
gboolean hl_event_attr_is_clock (const struct perf_event_attr *attr);
