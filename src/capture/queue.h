/* Chunks of a stream on their way from the thread that drains rings to the one that reads. */
#pragma once

#include <gio/gio.h>

typedef struct HlQueue HlQueue;

HlQueue *hl_queue_new (void);
void hl_queue_free (HlQueue *queue);

/* Where to append the next record; ask again for each. */
GByteArray *hl_queue_get_buffer (HlQueue *queue);
/* Lets the reader have what was appended. Never waits for it. */
void hl_queue_flush (HlQueue *queue);
/* The memory that waits to be read. */
gsize hl_queue_get_backlog_bytes (HlQueue *queue);
/* Flushes and ends the stream, with @failure (taken, or NULL) as the reason. */
void hl_queue_close (HlQueue *queue, GError *failure);

/* As an HlChunkFunc. */
GBytes *hl_queue_pop (HlQueue *queue, GCancellable *cancellable, GError **error);
