/* Open events, whether this process or the helper holds them. One thread at a time may use one. */
#pragma once

#include "capture/kernel/event-set.h"
#include "capture/kernel/site.h"

typedef struct
{
  const char *name; /* interned */
  int option;
  guint leader;
  gboolean supported;
  struct perf_event_attr attr;
} HlOpenEvent;

typedef struct HlSource HlSource;

/* Takes the most that it can get without a password, and asks for one only if that is nothing or
 * the spec says "unlock". @flags may have HL_OPEN_COUNTING and HL_OPEN_ON_EXEC. */
HlSource *hl_source_open (const HlCaptureSpec *spec, HlOpenFlags flags, GCancellable *cancellable,
                          GError **error);
void hl_source_free (HlSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSource, hl_source_free)

const HlOpenEvent *hl_source_get_events (const HlSource *source, guint *n_events);
HlFallbacks hl_source_get_fallbacks (const HlSource *source);
/* One of the description's members: see HL_DESCRIPTION_TYPE. */
GVariant *hl_source_dup_member (const HlSource *source, guint member);
const GPtrArray *hl_source_get_rings (const HlSource *source);

/* A descriptor that hangs up if the helper goes; -1 without one. */
int hl_source_get_lifeline (const HlSource *source);
/* The caller's to close; -1 if the kernel is not seen. */
int hl_source_steal_kallsyms (HlSource *source);

/* These fail only if the helper has gone. There is a reading for each event. */
gboolean hl_source_enable (HlSource *source, gboolean enabled, GError **error);
HlReading *hl_source_read (HlSource *source, GError **error);
