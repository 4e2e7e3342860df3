#include "capture/queue.h"

#define BUFFER_BYTES (1 << 20)
#define FULL_BYTES (BUFFER_BYTES - G_MAXUINT16)
#define COPIED_BYTES (BUFFER_BYTES / 8) /* less is not worth tying up a buffer for */
#define MAX_SPARE_BUFFERS 16

/* Buffers are used again, as faulting in fresh pages would cost more than filling them. */
typedef struct
{
  GByteArray *bytes;
  GAsyncQueue *spares; /* only while it is out with the reader, who may outlive the queue */
} Buffer;

struct HlQueue
{
  Buffer *filling;
  GAsyncQueue *spares;

  GMutex lock;
  GCond changed;
  GQueue chunks;
  gsize backlog_bytes; /* also read without the lock */
  gboolean closed;
  GError *failure;
};

static void
buffer_free (gpointer data)
{
  Buffer *buffer = data;

  g_byte_array_unref (buffer->bytes);
  g_free (buffer);
}

static void
buffer_return (gpointer data)
{
  Buffer *buffer = data;
  g_autoptr (GAsyncQueue) spares = g_steal_pointer (&buffer->spares);

  if (g_async_queue_length (spares) < MAX_SPARE_BUFFERS)
    g_async_queue_push_front (spares, buffer);
  else
    buffer_free (buffer);
}

static void
start_buffer (HlQueue *queue)
{
  queue->filling = g_async_queue_try_pop (queue->spares);
  if (queue->filling == NULL)
    {
      queue->filling = g_new0 (Buffer, 1);
      queue->filling->bytes = g_byte_array_sized_new (BUFFER_BYTES);
    }
}

HlQueue *
hl_queue_new (void)
{
  HlQueue *queue = g_new0 (HlQueue, 1);

  queue->spares = g_async_queue_new_full (buffer_free);
  start_buffer (queue);
  return queue;
}

void
hl_queue_free (HlQueue *queue)
{
  g_queue_clear_full (&queue->chunks, (GDestroyNotify) g_bytes_unref);
  buffer_free (queue->filling);
  g_async_queue_unref (queue->spares);
  g_clear_error (&queue->failure);
  g_mutex_clear (&queue->lock);
  g_cond_clear (&queue->changed);
  g_free (queue);
}

GByteArray *
hl_queue_get_buffer (HlQueue *queue)
{
  if (queue->filling->bytes->len >= FULL_BYTES)
    hl_queue_flush (queue);
  return queue->filling->bytes;
}

static gssize
get_footprint (GBytes *chunk)
{
  gsize size = g_bytes_get_size (chunk);

  return size < COPIED_BYTES ? size : MAX (size, BUFFER_BYTES);
}

void
hl_queue_flush (HlQueue *queue)
{
  Buffer *buffer = queue->filling;
  GBytes *chunk;

  if (buffer->bytes->len == 0)
    return;

  if (buffer->bytes->len < COPIED_BYTES)
    chunk = g_bytes_new (buffer->bytes->data, buffer->bytes->len);
  else
    {
      buffer->spares = g_async_queue_ref (queue->spares);
      chunk = g_bytes_new_with_free_func (buffer->bytes->data, buffer->bytes->len, buffer_return,
                                          buffer);
      start_buffer (queue);
    }
  g_byte_array_set_size (queue->filling->bytes, 0);

  g_mutex_lock (&queue->lock);
  g_queue_push_tail (&queue->chunks, chunk);
  g_atomic_pointer_add (&queue->backlog_bytes, get_footprint (chunk));
  g_cond_signal (&queue->changed);
  g_mutex_unlock (&queue->lock);
}

gsize
hl_queue_get_backlog_bytes (HlQueue *queue)
{
  return __atomic_load_n (&queue->backlog_bytes, __ATOMIC_RELAXED);
}

void
hl_queue_close (HlQueue *queue, GError *failure)
{
  hl_queue_flush (queue);
  g_mutex_lock (&queue->lock);
  queue->closed = TRUE;
  queue->failure = failure;
  g_cond_signal (&queue->changed);
  g_mutex_unlock (&queue->lock);
}

static void
wake_reader (GCancellable *cancellable, gpointer data)
{
  HlQueue *queue = data;

  g_mutex_lock (&queue->lock);
  g_cond_signal (&queue->changed);
  g_mutex_unlock (&queue->lock);
}

GBytes *
hl_queue_pop (HlQueue *queue, GCancellable *cancellable, GError **error)
{
  gulong handler = cancellable != NULL
                       ? g_cancellable_connect (cancellable, G_CALLBACK (wake_reader), queue, NULL)
                       : 0;
  GBytes *chunk = NULL;

  g_mutex_lock (&queue->lock);
  while (queue->chunks.length == 0 && !queue->closed && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&queue->changed, &queue->lock);

  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      chunk = g_queue_pop_head (&queue->chunks);
      if (chunk != NULL)
        g_atomic_pointer_add (&queue->backlog_bytes, -get_footprint (chunk));
      else if (queue->failure != NULL)
        g_propagate_error (error, g_error_copy (queue->failure));
    }
  g_mutex_unlock (&queue->lock);

  g_cancellable_disconnect (cancellable, handler);
  return chunk;
}
