/* The rows that describe a recording, for `report --stat` and the window alike. */
#pragma once

#include "perfdata/info.h"

typedef struct
{
  const char *label; /* translated */
  char *value;
} HlFact;

/* HlFact: the machine, the command, the duration, the events, and what was lost or passed over.
 * What the recording does not say has no row, and neither has its damage. */
GArray *hl_summary_dup_facts (const HlRecordingInfo *info, const HlEventInfo *events,
                              guint n_events, gboolean skip_empty);

typedef struct
{
  const char *name;
  guint64 count;
  double percent; /* of the total */
} HlRecordCount;

/* HlRecordCount for the known types, in the order of their numbers. */
GArray *hl_summary_dup_record_counts (const HlRecordingInfo *info, gboolean skip_empty);

/* Unknown records included. */
guint64 hl_summary_count_records (const HlRecordingInfo *info);

static inline gboolean
hl_event_info_is_empty (const HlEventInfo *event)
{
  return event->n_samples == 0 && event->n_lost_samples == 0;
}
