/* Turns what the kernel writes into rings into a stream in perf's pipe layout.
 *
 * The kernel has an id for each event on each thread, CPU and core type. In the stream an event has
 * one id, its index plus one, however many descriptors come and go behind it. */
#pragma once

#include "capture/queue.h"
#include "capture/tap.h"

typedef struct HlStream HlStream;

/* Beyond this backlog in the queue, samples are counted as lost. */
#define HL_MAX_BACKLOG_BYTES (256 << 20)

/* Writes the stream's header and @tap's events into @queue, which must outlive it. */
HlStream *hl_stream_new (HlQueue *queue, const HlCaptureSpec *spec, const HlTap *tap,
                         GError **error);
void hl_stream_free (HlStream *stream);

/* Call this before draining a tap, be it the first or another with the same events. */
void hl_stream_add_tap (HlStream *stream, const HlTap *tap);
/* And this for events that it opens later, with ids as in its description. */
void hl_stream_add_ids (HlStream *stream, GVariant *ids);

void hl_stream_drain (HlStream *stream, const HlTap *tap);

/* Drains, and tells the reader that time has passed. */
void hl_stream_finish_round (HlStream *stream, const HlTap *tap, gboolean measuring);

/* The kernel reports a loss with the next record, so the last shows only in the final readings. */
void hl_stream_add_final_losses (HlStream *stream, const HlReading *readings);

/* The set of processes that were seen to start, and not yet to end. */
GHashTable *hl_stream_get_descendants (HlStream *stream);
