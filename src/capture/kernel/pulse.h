/* A CPU that goes offline, as all but one do in a suspend, loses its CPU-wide events for good. A
 * pulse is one such event, kept to notice that. */
#pragma once

#include <glib.h>

typedef struct
{
  int cpu;
  int fd; /* -1 while the CPU is offline, and before the first check */
  guint64 enabled_ns;
} HlPulse;

/* Whether the CPU has come online since the last check, however briefly it was away. */
gboolean hl_pulse_check (HlPulse *pulse);
void hl_pulse_clear (HlPulse *pulse);
