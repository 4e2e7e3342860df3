/* A kernel can leave the user part of a call chain for when the thread returns to user space. Such
 * samples wait here until it comes. A zeroed HlDeferred is ready. */
#pragma once

#include "perfdata/format.h"
#include "perfdata/read/cursor.h"
#include "perfdata/record.h"

typedef struct
{
  GHashTable *waiting; /* from tid to a GQueue of samples, which all have one cookie */
  GQueue ready;
  gpointer spent;
  gsize n_waiting_bytes;
} HlDeferred;

void hl_deferred_clear (HlDeferred *deferred);

/* Such a chain ends in a marker and a cookie. */
static inline gboolean
hl_sample_is_deferred (const HlSampleRecord *sample)
{
  return sample->callchain_length >= 2
         && sample->callchain[sample->callchain_length - 2] == HL_CONTEXT_USER_DEFERRED;
}

void hl_deferred_hold (HlDeferred *deferred, const HlRecord *sample);

/* @body is that of a CALLCHAIN_DEFERRED record. */
void hl_deferred_complete (HlDeferred *deferred, gint32 tid, HlCursor body);

/* Makes the samples of one thread, or of all, ready with the kernel part of their chains alone. */
void hl_deferred_abandon (HlDeferred *deferred, gint32 tid);
void hl_deferred_abandon_all (HlDeferred *deferred);

static inline gboolean
hl_deferred_has_ready (const HlDeferred *deferred)
{
  return deferred->ready.length > 0;
}

/* The oldest sample that is ready. It lasts until the next call. */
HlRecord *hl_deferred_next (HlDeferred *deferred);
