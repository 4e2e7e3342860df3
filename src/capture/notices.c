#include "capture/notices.h"

#include "base/text.h"

#include <glib/gi18n.h>

static const struct
{
  HlFallbacks fallback;
  const char *sentence;
} sentences[] = {
  { HL_FALLBACK_CLOCK,
    N_ ("This computer cannot count processor cycles, so cpu-clock is sampled instead.") },
  { HL_FALLBACK_USER_ONLY,
    N_ ("Time in the kernel is left out, as measuring it needs permission.") },
  { HL_FALLBACK_UNGROUPED,
    N_ ("The events of a weak group do not fit together, and are measured separately.") },
  { HL_FALLBACK_BARE_WAITS,
    N_ ("Waiting time is measured without its stacks, as those need permission.") },
  { HL_FALLBACK_OFFLINE_CPU, N_ ("Some of the chosen CPUs are offline.") },
  { HL_FALLBACK_UNSETTLED_THREADS,
    N_ ("Threads came and went too fast to be sure that each is measured. Launch the program from "
        "Hotline to be sure.") },
};

void
hl_notices_take (GPtrArray *notices, char *notice)
{
  if (g_ptr_array_find_with_equal_func (notices, notice, g_str_equal, NULL))
    g_free (notice);
  else
    g_ptr_array_add (notices, notice);
}

static char *
describe_lower_rate (const HlTap *tap)
{
  guint n_events;
  const HlOpenEvent *events = hl_tap_get_events (tap, &n_events);
  guint64 highest_hz = 0;

  for (guint i = 0; i < n_events; i++)
    if (events[i].attr.freq)
      highest_hz = MAX (highest_hz, events[i].attr.sample_freq);

  g_autofree char *rate = hl_text_format_count (highest_hz);
  return g_strdup_printf (_ ("The rate is lowered to %s Hz, the most that the kernel allows."),
                          rate);
}

void
hl_notices_add_for_tap (GPtrArray *notices, const HlTap *tap)
{
  HlFallbacks fallbacks = hl_tap_get_fallbacks (tap);

  for (guint i = 0; i < G_N_ELEMENTS (sentences); i++)
    if (fallbacks & sentences[i].fallback)
      hl_notices_take (notices, g_strdup (_ (sentences[i].sentence)));
  if (fallbacks & HL_FALLBACK_LOWER_RATE)
    hl_notices_take (notices, describe_lower_rate (tap));
}
