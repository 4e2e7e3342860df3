#include "perfdata/read/order.h"

#include "perfdata/read/bounds.h"

/* A block counts towards the memory bound once, however many runs lie in it. */
struct HlHeldBlock
{
  GBytes *bytes;
  guint n_users;
};

struct HlRun
{
  guint64 time;   /* of the record at @at */
  guint64 serial; /* breaks ties */
  const guint8 *at, *end;
  HlHeldBlock *block;
  HlMapping *mapping;
};

static HlHeldBlock *
hold_block (HlOrder *order, GBytes *bytes)
{
  HlHeldBlock *block = g_new (HlHeldBlock, 1);

  *block = (HlHeldBlock){ g_bytes_ref (bytes), 1 };
  order->n_held_bytes += g_bytes_get_size (bytes);
  return block;
}

static void
drop_block (HlOrder *order, HlHeldBlock *block)
{
  if (block == NULL || --block->n_users > 0)
    return;
  order->n_held_bytes -= g_bytes_get_size (block->bytes);
  g_bytes_unref (block->bytes);
  g_free (block);
}

static void
free_run (HlOrder *order, HlRun *run)
{
  drop_block (order, run->block);
  order->n_held_bytes -= sizeof *run;
  g_free (run);
}

void
hl_order_clear (HlOrder *order)
{
  if (order->spent != NULL)
    free_run (order, order->spent);
  for (guint i = 0; order->heap != NULL && i < order->heap->len; i++)
    free_run (order, order->heap->pdata[i]);
  g_clear_pointer (&order->heap, g_ptr_array_unref);
  drop_block (order, order->open_block);
}

static inline gboolean
precedes (const HlRun *a, const HlRun *b)
{
  return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static void
push (GPtrArray *heap, HlRun *run)
{
  guint hole = heap->len;

  g_ptr_array_add (heap, run);
  for (; hole > 0 && precedes (run, heap->pdata[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap->pdata[hole] = heap->pdata[(hole - 1) / 2];
  heap->pdata[hole] = run;
}

static inline void
replace_top (GPtrArray *heap, HlRun *run)
{
  guint hole = 0;

  for (guint child = 1; child < heap->len; hole = child, child = 2 * child + 1)
    {
      if (child + 1 < heap->len && precedes (heap->pdata[child + 1], heap->pdata[child]))
        child++;
      if (precedes (run, heap->pdata[child]))
        break;
      heap->pdata[hole] = heap->pdata[child];
    }
  heap->pdata[hole] = run;
}

static void
retire_top (HlOrder *order)
{
  order->spent = order->heap->pdata[0];

  HlRun *last = g_ptr_array_steal_index (order->heap, order->heap->len - 1);
  if (last != order->spent)
    replace_top (order->heap, last);
}

void
hl_order_commit (HlOrder *order)
{
  if (order->open.start == order->open.end)
    return;

  HlRun *run = g_new (HlRun, 1);
  *run = (HlRun){
    .time = order->open.first_time,
    .serial = order->n_runs++,
    .at = order->open.start,
    .end = order->open.end,
    .block = order->open_block,
    .mapping = order->open.backing.mapping,
  };
  if (run->block != NULL)
    run->block->n_users++;
  if (order->heap == NULL)
    order->heap = g_ptr_array_new ();
  push (order->heap, run);

  order->n_held_bytes += sizeof *run;
  order->newest_time = MAX (order->newest_time, order->open.last_time);
  order->open.start = order->open.end = NULL;
}

void
hl_order_start_run (HlOrder *order, const HlRawRecord *record, guint64 time)
{
  GBytes *bytes = record->backing.block;

  hl_order_commit (order);
  if (bytes != order->open.backing.block)
    {
      drop_block (order, order->open_block);
      order->open_block = bytes != NULL ? hold_block (order, bytes) : NULL;
    }
  order->open.start = order->open.end = record->data;
  order->open.first_time = time;
  order->open.backing = record->backing;
}

void
hl_order_finish_round (HlOrder *order)
{
  hl_order_commit (order);
  order->released_time = MAX (order->released_time, order->newest_time_of_last_round);
  order->newest_time_of_last_round = order->newest_time;
}

void
hl_order_release (HlOrder *order, guint64 margin_ns)
{
  if (order->newest_time > margin_ns)
    order->released_time = MAX (order->released_time, order->newest_time - margin_ns);
}

void
hl_order_release_all (HlOrder *order)
{
  order->released_time = G_MAXUINT64;
}

/* Fails at the end of the run, or where the file has changed since the run was found. */
static inline gboolean
peek (const HlOrder *order, const HlRun *run, HlRawRecord *record)
{
  gsize left = run->end - run->at;

  if (left < HL_RECORD_HEADER_SIZE)
    return FALSE;
  hl_raw_record_load_header (record, run->at, order->events->swap);
  return record->size >= HL_RECORD_HEADER_SIZE && record->size <= left;
}

static inline void
advance (HlOrder *order, HlRun *run, const HlRawRecord *record)
{
  HlRawRecord following;

  if (run->mapping != NULL)
    hl_mapping_use (run->mapping, record->data, record->size);
  run->at += record->size;
  if (!peek (order, run, &following))
    {
      retire_top (order);
      return;
    }
  run->time = hl_event_table_get_sort_time (order->events, &following);
  replace_top (order->heap, run);
}

gboolean
hl_order_next (HlOrder *order, HlRawRecord *record)
{
  for (;;)
    {
      if (G_UNLIKELY (order->spent != NULL))
        free_run (order, g_steal_pointer (&order->spent));
      if (order->heap == NULL || order->heap->len == 0)
        return FALSE;

      HlRun *run = order->heap->pdata[0];
      if (run->time > order->released_time && order->n_held_bytes <= HL_MAX_WAITING_BYTES)
        return FALSE;
      if (G_LIKELY (peek (order, run, record)))
        {
          advance (order, run, record);
          return TRUE;
        }
      retire_top (order);
    }
}
