#include "capture/kernel/ring.h"

#include "capture/kernel/system.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/mman.h>

#define MAX_WAKE_UP_BYTES (1 << 20)

struct HlRing
{
  int fd;
  struct perf_event_mmap_page *control;
  const guint8 *data;
  gsize size;
  guint8 *joined; /* for a record that wraps around the end */
};

HlRing *
hl_ring_map (int fd, gsize data_bytes, GError **error)
{
  guint8 *pages =
      mmap (NULL, getpagesize () + data_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  if (pages == MAP_FAILED)
    {
      hl_capture_fail (error, errno == EPERM ? HL_CAPTURE_ERROR_DENIED : HL_CAPTURE_ERROR_LIMIT,
                       NULL, _ ("There is not enough lockable memory for the sample buffers."));
      close (fd);
      return NULL;
    }

  HlRing *ring = g_new (HlRing, 1);
  *ring = (HlRing){ fd, (void *) pages, pages + getpagesize (), data_bytes };
  return ring;
}

void
hl_ring_free (HlRing *ring)
{
  munmap (ring->control, getpagesize () + ring->size);
  close (ring->fd);
  g_free (ring->joined);
  g_free (ring);
}

static HlRing *
open_ring (int cpu, gsize data_bytes, GError **error)
{
  struct perf_event_attr attr = hl_perf_dummy_attr ();

  attr.disabled = TRUE;
  attr.watermark = TRUE;
  attr.wakeup_watermark = MIN (data_bytes / 8, MAX_WAKE_UP_BYTES);

  int fd = hl_perf_open (&attr, getpid (), cpu, -1, 0);
  if (fd >= 0)
    return hl_ring_map (fd, data_bytes, error);
  hl_perf_fail (error, errno, NULL);
  return NULL;
}

GPtrArray *
hl_rings_open (const GArray *cpus, gsize wanted_bytes, GError **error)
{
  g_autoptr (GPtrArray) rings = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_ring_free);

  while (rings->len < cpus->len)
    {
      gboolean smallest = wanted_bytes <= HL_MIN_RING_BYTES;
      HlRing *ring = open_ring (g_array_index (cpus, gint32, rings->len), wanted_bytes,
                                smallest ? error : NULL);

      if (ring != NULL)
        g_ptr_array_add (rings, ring);
      else if (smallest)
        return NULL;
      else
        {
          g_ptr_array_set_size (rings, 0);
          wanted_bytes /= 2;
        }
    }
  return g_steal_pointer (&rings);
}

int
hl_ring_get_fd (const HlRing *ring)
{
  return ring->fd;
}

gsize
hl_ring_get_size (const HlRing *ring)
{
  return ring->size;
}

static const void *
join_record (HlRing *ring, gsize offset, gsize size)
{
  gsize before_end = ring->size - offset;

  if (ring->joined == NULL)
    ring->joined = g_malloc (G_MAXUINT16);
  memcpy (ring->joined, ring->data + offset, before_end);
  memcpy (ring->joined + before_end, ring->data, size - before_end);
  return ring->joined;
}

void
hl_ring_drain (HlRing *ring, HlRingFunc func, gpointer data)
{
  /* Acquire: the records are complete before the head is seen. */
  guint64 head = __atomic_load_n (&ring->control->data_head, __ATOMIC_ACQUIRE);
  guint64 tail = ring->control->data_tail;

  while (tail < head)
    {
      gsize offset = tail & (ring->size - 1);
      const struct perf_event_header *record = (const void *) (ring->data + offset);
      gsize size = record->size;

      func (offset + size > ring->size ? join_record (ring, offset, size) : record, data);
      tail += size;
      /* Release: the record has been read before the kernel may overwrite it. */
      __atomic_store_n (&ring->control->data_tail, tail, __ATOMIC_RELEASE);
    }
}
