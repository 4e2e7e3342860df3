#include "capture/kernel/pulse.h"

#include "capture/kernel/system.h"

void
hl_pulse_clear (HlPulse *pulse)
{
  if (pulse->fd >= 0)
    close (g_steal_fd (&pulse->fd));
  pulse->enabled_ns = 0;
}

static gboolean
has_advanced (HlPulse *pulse)
{
  struct
  {
    guint64 count, enabled_ns;
  } reading;

  if (read (pulse->fd, &reading, sizeof reading) <= 0 || reading.enabled_ns == pulse->enabled_ns)
    return FALSE;
  pulse->enabled_ns = reading.enabled_ns;
  return TRUE;
}

gboolean
hl_pulse_check (HlPulse *pulse)
{
  struct perf_event_attr attr = hl_perf_dummy_attr ();

  if (pulse->fd >= 0 && has_advanced (pulse))
    return FALSE;

  hl_pulse_clear (pulse);
  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
  pulse->fd = hl_perf_open (&attr, -1, pulse->cpu, -1, 0);
  return pulse->fd >= 0;
}
