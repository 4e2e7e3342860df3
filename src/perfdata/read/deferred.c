#include "perfdata/read/deferred.h"

#include "perfdata/read/bounds.h"

typedef struct
{
  HlRecord record;
  guint64 cookie;
  guint64 *chain;
  guint8 *raw;
  GBytes *user_part; /* shared by all that waited for it; in host order */
} HeldSample;

static gsize
get_size (const HeldSample *held)
{
  const HlSampleRecord *sample = &held->record.sample;

  return sizeof *held + sample->callchain_length * sizeof (guint64) + sample->raw_size;
}

static void
free_held (gpointer data)
{
  HeldSample *held = data;

  g_free (held->chain);
  g_free (held->raw);
  g_clear_pointer (&held->user_part, g_bytes_unref);
  g_free (held);
}

void
hl_deferred_clear (HlDeferred *deferred)
{
  hl_deferred_abandon_all (deferred);
  g_clear_pointer (&deferred->waiting, g_hash_table_unref);
  g_queue_clear_full (&deferred->ready, free_held);
  g_clear_pointer (&deferred->spent, free_held);
}

static GQueue *
find_waiting (const HlDeferred *deferred, gint32 tid)
{
  if (deferred->waiting == NULL)
    return NULL;
  return g_hash_table_lookup (deferred->waiting, GINT_TO_POINTER (tid));
}

static guint64
get_cookie (GQueue *samples)
{
  return ((const HeldSample *) g_queue_peek_head (samples))->cookie;
}

static void
make_ready (HlDeferred *deferred, GQueue *samples, GBytes *user_part)
{
  HeldSample *held;

  while ((held = g_queue_pop_head (samples)) != NULL)
    {
      held->user_part = user_part != NULL ? g_bytes_ref (user_part) : NULL;
      deferred->n_waiting_bytes -= get_size (held);
      g_queue_push_tail (&deferred->ready, held);
    }
}

static void
end_waiting (HlDeferred *deferred, gint32 tid, GBytes *user_part)
{
  GQueue *samples = find_waiting (deferred, tid);

  if (samples == NULL)
    return;
  make_ready (deferred, samples, user_part);
  g_hash_table_remove (deferred->waiting, GINT_TO_POINTER (tid));
}

void
hl_deferred_abandon (HlDeferred *deferred, gint32 tid)
{
  end_waiting (deferred, tid, NULL);
}

static gboolean
abandon_thread (gpointer tid, gpointer samples, gpointer deferred)
{
  make_ready (deferred, samples, NULL);
  return TRUE;
}

void
hl_deferred_abandon_all (HlDeferred *deferred)
{
  if (deferred->waiting != NULL)
    g_hash_table_foreach_remove (deferred->waiting, abandon_thread, deferred);
}

static HeldSample *
copy_sample (const HlRecord *record)
{
  HeldSample *held = g_new0 (HeldSample, 1);
  HlSampleRecord *sample = &held->record.sample;

  held->record = *record;
  held->cookie = sample->callchain[sample->callchain_length - 1];
  sample->callchain_length -= 2;
  sample->callchain = held->chain =
      g_memdup2 (sample->callchain, sample->callchain_length * sizeof (guint64));
  sample->raw = held->raw = g_memdup2 (sample->raw, sample->raw_size);
  sample->regs = NULL;
  sample->stack = NULL;
  sample->stack_size = 0;
  return held;
}

void
hl_deferred_hold (HlDeferred *deferred, const HlRecord *sample)
{
  HeldSample *held = copy_sample (sample);
  GQueue *samples = find_waiting (deferred, sample->tid);

  if (deferred->waiting == NULL)
    deferred->waiting = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free);
  if (samples == NULL)
    g_hash_table_insert (deferred->waiting, GINT_TO_POINTER (sample->tid),
                         samples = g_queue_new ());
  else if (get_cookie (samples) != held->cookie)
    make_ready (deferred, samples, NULL); /* The thread has been back, and that record was lost. */

  g_queue_push_tail (samples, held);
  deferred->n_waiting_bytes += get_size (held);
  if (deferred->n_waiting_bytes > HL_MAX_WAITING_BYTES)
    hl_deferred_abandon_all (deferred);
}

void
hl_deferred_complete (HlDeferred *deferred, gint32 tid, HlCursor body)
{
  GQueue *samples = find_waiting (deferred, tid);
  guint64 cookie = hl_cursor_u64 (&body);
  guint64 count = hl_cursor_u64 (&body);

  if (samples == NULL || get_cookie (samples) != cookie
      || count > hl_cursor_left (&body) / sizeof (guint64))
    return;

  guint64 *words = g_new (guint64, count + 1);
  words[0] = PERF_CONTEXT_USER;
  for (guint64 i = 1; i <= count; i++)
    words[i] = hl_cursor_u64 (&body);

  g_autoptr (GBytes) user_part = g_bytes_new_take (words, (count + 1) * sizeof (guint64));
  end_waiting (deferred, tid, user_part);
}

HlRecord *
hl_deferred_next (HlDeferred *deferred)
{
  HeldSample *held = g_queue_pop_head (&deferred->ready);
  HlSampleRecord *sample = &held->record.sample;

  g_clear_pointer (&deferred->spent, free_held);
  deferred->spent = held;
  if (held->user_part == NULL)
    sample->stack_end = HL_STACK_NO_UNWIND_INFO;
  else
    {
      gsize size;
      const guint64 *words = g_bytes_get_data (held->user_part, &size);

      held->chain = g_realloc (held->chain, sample->callchain_length * sizeof (guint64) + size);
      memcpy (held->chain + sample->callchain_length, words, size);
      sample->callchain = held->chain;
      sample->callchain_length += size / sizeof (guint64);
    }
  return &held->record;
}
