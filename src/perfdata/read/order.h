/* Puts records into the order of their times; equal times keep the order of arrival.
 *
 * A recorder copies whole stretches out of each CPU's ring, and each stretch is sorted already. So
 * this notes only where such runs begin and end, and merges them in place. */
#pragma once

#include "perfdata/read/event-table.h"

typedef struct HlRun HlRun;
typedef struct HlHeldBlock HlHeldBlock;

/* Zeroed and given its events, it is ready. */
typedef struct
{
  const HlEventTable *events;

  /* The run that is being added to. */
  struct
  {
    const guint8 *start, *end;
    guint64 first_time, last_time;
    HlBacking backing;
  } open;
  HlHeldBlock *open_block;

  GPtrArray *heap;
  HlRun *spent; /* holds the bytes of the record handed out last */
  guint64 n_runs, n_held_bytes;
  guint64 newest_time, newest_time_of_last_round, released_time;
} HlOrder;

void hl_order_clear (HlOrder *order);

void hl_order_start_run (HlOrder *order, const HlRawRecord *record, guint64 time);

/* Adds a kernel record, and returns its time. */
static inline guint64
hl_order_add (HlOrder *order, const HlRawRecord *record)
{
  guint64 time = hl_event_table_get_sort_time (order->events, record);

  if (G_UNLIKELY (record->data != order->open.end || time < order->open.last_time
                  || record->backing.block != order->open.backing.block))
    hl_order_start_run (order, record, time);
  order->open.end += record->size;
  order->open.last_time = time;
  return time;
}

/* Makes what has been added visible to the functions below. */
void hl_order_commit (HlOrder *order);

/* Every ring has been read once more, so nothing older than the round before can still come. */
void hl_order_finish_round (HlOrder *order);

/* Releases all that is at least @margin_ns older than the newest record. */
void hl_order_release (HlOrder *order, guint64 margin_ns);
void hl_order_release_all (HlOrder *order);

/* Returns FALSE if no record has been released. @record lasts until the next call. */
gboolean hl_order_next (HlOrder *order, HlRawRecord *record);
