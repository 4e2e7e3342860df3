#include "events/event.h"
#include "events/syntax.h"
#include "fuzz/harness.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, "/nonexistent");
  g_autoptr (GPtrArray) events = hl_events_new ();
  g_autoptr (GError) error = NULL;

  hl_event_sources_supply_tracepoints (sources, (const char *[]){ "sched:sched_switch", NULL });
  hl_event_sources_supply_format (sources, "sched:sched_switch", "name: sched_switch\nID: 1\n");
  if (hl_events_parse (events, sources, text, NULL, &error))
    g_assert_cmpuint (events->len, >, 0);
  else
    {
      const HlMistake *mistake = hl_mistake_from_error (error);

      g_assert_cmpuint (mistake->offset + mistake->length, <=, strlen (text));
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
    }
  g_free (hl_syntax_dup_with_modifiers (sources, text, "u"));
  return 0;
}
