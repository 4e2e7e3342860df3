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

typedef struct HlTap HlTap;

/* Takes the most that it can get without a password, and asks for one only if that is nothing or
 * the spec says "unlock". @flags may have HL_OPEN_COUNTING and HL_OPEN_ON_EXEC. */
HlTap *hl_tap_open (const HlCaptureSpec *spec, HlOpenFlags flags, GCancellable *cancellable,
                    GError **error);
void hl_tap_free (HlTap *tap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTap, hl_tap_free)

const HlOpenEvent *hl_tap_get_events (const HlTap *tap, guint *n_events);
HlFallbacks hl_tap_get_fallbacks (const HlTap *tap);
/* One of the description's members: see HL_DESCRIPTION_TYPE. */
GVariant *hl_tap_dup_member (const HlTap *tap, guint member);
const GPtrArray *hl_tap_get_rings (const HlTap *tap);

/* A descriptor that hangs up if the helper goes; -1 without one. */
int hl_tap_get_lifeline (const HlTap *tap);
/* The caller's to close; -1 if the kernel is not seen. */
int hl_tap_steal_kallsyms (HlTap *tap);

/* These fail only if the helper has gone. There is a reading for each event. */
gboolean hl_tap_enable (HlTap *tap, gboolean enabled, GError **error);
HlReading *hl_tap_read (HlTap *tap, GError **error);
/* As hl_event_set_revive(), but not floating. */
GVariant *hl_tap_revive (HlTap *tap, GError **error);
