#include "query/stalls/states.h"

#include "base/text.h"

#include <glib/gi18n.h>

static char *
dup_state (HlThreadState state, double time_ns)
{
  g_autofree char *time = hl_text_format_duration (time_ns);

  if (state == HL_THREAD_RUNNING)
    return g_strdup_printf (_ ("%s running"), time);
  return state == HL_THREAD_BLOCKED ? g_strdup_printf (_ ("%s blocked"), time)
                                    : g_strdup_printf (_ ("%s preempted"), time);
}

char *
hl_thread_states_dup_text (const double time_ns[HL_N_THREAD_STATES])
{
  GString *text = g_string_new (NULL);

  for (HlThreadState state = 0; state < HL_N_THREAD_STATES; state++)
    if (time_ns[state] > 0)
      {
        g_autofree char *part = dup_state (state, time_ns[state]);

        g_string_append_printf (text, text->len > 0 ? ", %s" : "%s", part);
      }
  return g_string_free (text, FALSE);
}

const char *
hl_thread_state_get_name (HlThreadState state)
{
  if (state == HL_THREAD_RUNNING)
    return C_ ("thread state", "Running");
  return state == HL_THREAD_BLOCKED ? C_ ("thread state", "Blocked")
                                    : C_ ("thread state", "Preempted");
}
