/* A plan's events, opened on one thread or on one CPU. */
#pragma once

#include "capture/kernel/plan.h"

#define HL_TRACKER G_MAXUINT /* in place of an event: the one that reports tasks and maps */

typedef struct
{
  int fd, cpu;
  guint event;
} HlDescriptor;

typedef struct
{
  int pid; /* as perf_event_open() takes it: a thread, -1, or a cgroup's descriptor */
  gulong open_flags;
  const gint32 *cpus; /* may be the one CPU -1 */
  guint n_cpus;
} HlPlace;

/* Which event the kernel refused, and with which errno. */
typedef struct
{
  guint event;
  int code;
} HlRefusal;

/* An array of HlDescriptor that closes them, with the events disabled. */
GArray *hl_site_open (const HlPlan *plan, const HlPlace *place, HlRefusal *refusal, GError **error);

/* These three take the descriptors of any number of sites. @rings are those of @cpus. */
gboolean hl_site_join_rings (const GArray *site, const GArray *cpus, const GPtrArray *rings,
                             GError **error);
void hl_site_enable (const GArray *site, gboolean enabled);
/* A floating "a(tu)": the kernel's ids, each with the index of its event. */
GVariant *hl_site_describe_ids (const GArray *site);

typedef struct
{
  guint64 count, enabled_ns, running_ns, n_lost;
} HlReading;

/* The count, scaled up by the time for which the event had to do without a counter. */
guint64 hl_reading_scale (const HlReading *reading);

/* Adds to each event's reading, with counts scaled. */
void hl_site_read (const HlPlan *plan, const GArray *site, HlReading *readings);
