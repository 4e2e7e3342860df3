/* Which samples count, for how much, and under which names. */
#pragma once

#include "profile/snapshot.h"

typedef enum
{
  HL_HISTORY_ALL,
  HL_HISTORY_ZERO,
  HL_HISTORY_DECAY,
} HlHistory;

typedef enum
{
  HL_VIEW_FILTER_PID,
  HL_VIEW_FILTER_TID,
  HL_VIEW_FILTER_COMM,
  HL_VIEW_FILTER_DSO,
  HL_VIEW_FILTER_SYMBOL,
  HL_VIEW_FILTER_KERNEL, /* samples taken in the kernel; has no value */
  HL_N_VIEW_FILTERS
} HlViewFilterKind;

/* A sample stays if, for each kind, it matches one of the filters that keep (if there are any) and
 * none of those that exclude. Module and symbol test the sampled instruction only. */
typedef struct
{
  HlViewFilterKind kind;
  gboolean exclude;
  const char *value; /* interned; pids and tids in decimal */
} HlViewFilter;

#define HL_MAX_VIEW_FILTERS 256

/* After this many refreshes, decay has left less than a billionth of a sample. */
#define HL_MAX_TICKS 160

/* A plain value, copied by assignment. Zeroed, it asks for all of the first event. */
typedef struct
{
  guint event;
  gboolean relative;
  gboolean inline_frames;
  gboolean my_code;

  /* In the samples' clock, @to_ns excluded; both 0 for no range. A range overrides the history. */
  guint64 from_ns, to_ns;
  guint64 baseline_from_ns, baseline_to_ns; /* the same, in the baseline's clock */

  HlHistory history;
  guint n_ticks;
  guint64 ticks[HL_MAX_TICKS]; /* how many samples there were at each refresh, newest first */

  guint n_filters;
  HlViewFilter filters[HL_MAX_VIEW_FILTERS];
} HlQuery;

/* A refresh: what @snapshot has gained since the last one becomes the newest interval. */
void hl_query_tick (HlQuery *query, const HlSnapshot *snapshot);

/* Adding a filter twice adds it once. Returns FALSE if there is no room. */
gboolean hl_query_add_filter (HlQuery *query, HlViewFilterKind kind, const char *value,
                              gboolean exclude);
void hl_query_remove_filter (HlQuery *query, guint index);
