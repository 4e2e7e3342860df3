/* The one place where events are opened, by Hotline itself and by the helper alike. */
#pragma once

#include "capture/kernel/plan.h"
#include "capture/kernel/ring.h"
#include "capture/kernel/tasks.h"

typedef struct HlEventSet HlEventSet;

typedef struct
{
  const HlCaptureSpec *spec; /* what is launched has become a process by now */
  HlOpenFlags flags;
  int cgroup_fd;
  HlEventSources *sources;
  const HlOwner *owner; /* with HL_OPEN_OWN: whose every thread must be */

  guint max_events, max_descriptors;
  gsize max_ring_bytes; /* over all CPUs */
} HlOpenRequest;

/* The events start out disabled. @description receives an HL_DESCRIPTION_TYPE. */
HlEventSet *hl_event_set_open (const HlOpenRequest *request, GVariant **description,
                               GError **error);
void hl_event_set_free (HlEventSet *set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlEventSet, hl_event_set_free)

/* Each event's name, its option and its leader (see HlPlannedEvent and HlEvent), whether it is
 * supported, and its attr. */
#define HL_DESCRIBED_EVENT_TYPE "(siubay)"

/* The members of a description, in order. */
enum
{
  HL_DESCRIPTION_EVENTS,
  HL_DESCRIPTION_IDS, /* the kernel's ids, each with the index of its event */
  HL_DESCRIPTION_FALLBACKS,
  HL_DESCRIPTION_N_RINGS,
  HL_DESCRIPTION_RING_BYTES,
  HL_DESCRIPTION_TASKS,
  HL_DESCRIPTION_MODULES, /* the text of /proc/modules, if the kernel is seen */
};

#define HL_DESCRIPTION_TYPE "(a" HL_DESCRIBED_EVENT_TYPE "a(tu)uut" HL_TASKS_TYPE "ay)"

/* Of HlRing; empty when counting. */
const GPtrArray *hl_event_set_get_rings (const HlEventSet *set);
guint hl_event_set_get_n_events (const HlEventSet *set);
guint hl_event_set_get_n_descriptors (const HlEventSet *set);

/* /proc/kallsyms, which shows whoever reads it what its opener may see; -1 unless the set sees the
 * kernel. */
int hl_event_set_open_kallsyms (const HlEventSet *set);

void hl_event_set_enable (HlEventSet *set, gboolean enabled);

/* Opens CPU-wide events again on the CPUs that have come back online. Returns their ids, floating,
 * as in the description. */
GVariant *hl_event_set_revive (HlEventSet *set);

/* A floating "a(tttt)": an HlReading for each event. */
GVariant *hl_event_set_read (HlEventSet *set);
