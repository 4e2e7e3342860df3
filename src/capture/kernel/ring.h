/* The buffer into which the kernel writes one CPU's records. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

typedef struct HlRing HlRing;

/* An array of one ring for each of @cpus, all of one size: @wanted_bytes (a power of two) or the
 * most that may be locked. Each belongs to an event of this process that records nothing, so its
 * descriptor gives no control over the events that write into it. */
GPtrArray *hl_rings_open (const GArray *cpus, gsize wanted_bytes, GError **error);

/* Maps a ring that is already there, and takes over @fd. */
HlRing *hl_ring_map (int fd, gsize data_bytes, GError **error);
void hl_ring_free (HlRing *ring);

#define HL_MIN_RING_BYTES (128 << 10)

int hl_ring_get_fd (const HlRing *ring);
gsize hl_ring_get_size (const HlRing *ring);

typedef void (*HlRingFunc) (const struct perf_event_header *record, gpointer data);

/* Hands over each record that is in the ring now, in one piece, and frees its room. */
void hl_ring_drain (HlRing *ring, HlRingFunc func, gpointer data);
