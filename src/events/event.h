/* perf's event syntax, turned into what perf_event_open() takes. */
#pragma once

#include "events/filter.h"
#include "events/mistake.h"
#include "events/sources.h"

#include <linux/perf_event.h>

#define HL_MAX_EVENTS 1024
#define HL_MAX_EVENT_TEXT 16384

/* An event on one PMU. The attr has only what the text says: type, configs, breakpoint, exclude_*,
 * precise_ip, pinned, exclusive, sample_max_stack, and freq and sample_period where the event has a
 * rate of its own (a term, or period 1 for tracepoints and breakpoints); sample_type has the bits
 * that the filter needs. Stacks, the default rate and the rest are the opener's to add. */
typedef struct
{
  struct perf_event_attr attr;
  char *pmu;        /* "cpu_core"; NULL where attr.type is one of the fixed ones */
  char *cpus;       /* the only CPUs to open it on, as in "0-3,8"; NULL for all */
  gboolean in_core; /* the PMU is that of a core type */
} HlEventPart;

typedef enum
{
  HL_EVENT_STACK_DEFAULT, /* no call-graph term */
  HL_EVENT_STACK_NONE,
  HL_EVENT_STACK_FP,
  HL_EVENT_STACK_DWARF,
} HlEventStack;

typedef struct
{
  char *name;       /* as typed, with its group's modifiers; or its name= term */
  char *tracepoint; /* "sched:sched_switch", or NULL */

  guint n_parts; /* one, or on a hybrid CPU one for each core type; they show as one event */
  HlEventPart *parts;

  /* The index of its group's first event; its own if it leads or stands alone. A member's part
   * joins the leader's part that covers the same CPU. */
  guint leader;
  gboolean weak;          /* W: if the group cannot be opened, open its events separately */
  gboolean max_precision; /* P: try precise_ip 3, then 2, 1 and 0 */
  gboolean sample_read;   /* S: the leader samples and reads the group; members get period 0 */
  gboolean levels_named;  /* u, k or h was typed, so falling back to user space is not allowed */
  gboolean own_rate;      /* a period= or freq= term, which wins over -F and -c */
  gboolean system_wide;   /* an uncore PMU: it cannot follow a task */

  /* A tracepoint or pattern that could not be looked up for want of permission. Its config is
   * unknown and its filter's fields unchecked: the helper must parse the text again and open it. */
  gboolean unresolved;

  HlEventStack stack;
  guint32 stack_size; /* 0 without a stack-size term */

  double scale; /* a count times this is in @unit */
  char *unit;   /* "Joules", where sysfs gives one; else NULL */

  HlFilter *filter; /* NULL without */
} HlEvent;

/* An empty array of HlEvent pointers, which owns them. */
GPtrArray *hl_events_new (void);

/* Appends the events of one -e option, each with @filter, which may be NULL or empty. On failure,
 * in the domain HL_EVENT_ERROR, @events is as it was. */
gboolean hl_events_parse (GPtrArray *events, HlEventSources *sources, const char *text,
                          const char *filter, GError **error);

/* What -u means: adds "uid == @uid" to every event's filter. */
void hl_events_restrict_to_user (GPtrArray *events, guint32 uid);
