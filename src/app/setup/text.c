#include "app/setup/text.h"

#include "capture/options.h"
#include "events/syntax.h"

#include <glib/gi18n.h>

void
hl_setup_copy (const HlCaptureSpec *from, HlCaptureSpec *to)
{
  hl_capture_spec_clear_events (to);
  for (guint i = 0; from->events[i] != NULL; i++)
    hl_capture_spec_add_event (to, from->events[i], from->filters[i]);
  to->frequency_hz = from->frequency_hz;
  to->period = from->period;
  to->stack_mode = from->stack_mode;
  to->stack_bytes = from->stack_bytes;
  to->branches = from->branches;
  to->off_cpu = from->off_cpu;
}

static void
append_flag (GString *text, const char *flag, const char *value)
{
  gboolean is_plain = value[strspn (value, HL_WORD_CHARACTERS "-:/=,.")] == '\0' && value[0];
  g_autofree char *word = is_plain ? g_strdup (value) : g_shell_quote (value);

  g_string_append_printf (text, " %s %s", flag, word);
}

char *
hl_setup_to_text (const HlCaptureSpec *setup)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; setup->events[i] != NULL; i++)
    {
      append_flag (text, "-e", setup->events[i]);
      if (setup->filters[i][0] != '\0')
        append_flag (text, "--filter", setup->filters[i]);
    }
  if (setup->frequency_hz != 0)
    g_string_append_printf (text, " -F %u", setup->frequency_hz);
  if (setup->period != 0)
    g_string_append_printf (text, " -c %" G_GUINT64_FORMAT, setup->period);
  if (setup->stack_mode != HL_STACKS_DWARF)
    append_flag (text, "--call-graph", setup->stack_mode == HL_STACKS_NONE ? "none" : "fp");
  else if (setup->stack_bytes != HL_DEFAULT_STACK_BYTES)
    g_string_append_printf (text, " --call-graph dwarf,%u", setup->stack_bytes);
  if (setup->branches)
    g_string_append (text, " -b");
  if (setup->off_cpu)
    g_string_append (text, " --off-cpu");
  return g_strchug (g_string_free (text, FALSE));
}

static gboolean
is_only_setup (const HlCaptureSpec *parsed)
{
  g_autoptr (HlCaptureSpec) setup = hl_capture_spec_new ();

  hl_setup_copy (parsed, setup);

  g_autoptr (GVariant) all = g_variant_ref_sink (hl_capture_spec_serialize (parsed));
  g_autoptr (GVariant) kept = g_variant_ref_sink (hl_capture_spec_serialize (setup));
  return g_variant_equal (all, kept);
}

static void
split_lists (HlCaptureSpec *setup)
{
  g_autoptr (HlCaptureSpec) lists = hl_capture_spec_copy (setup);

  hl_capture_spec_clear_events (setup);
  for (guint i = 0; lists->events[i] != NULL; i++)
    {
      const char *end = strchr (lists->events[i], '\0'), *comma;

      for (const char *at = lists->events[i]; at <= end; at = comma + 1)
        {
          g_autofree char *item =
              hl_span_dup (hl_syntax_first_item (hl_span_between (at, end), &comma));

          hl_capture_spec_add_event (setup, item, lists->filters[i]);
        }
    }
}

HlCaptureSpec *
hl_setup_from_text (const char *text, GError **error)
{
  char first = text[strspn (text, " \t")];
  g_autofree char *line = g_strconcat ("hotline ", first && first != '-' ? "-e " : "", text, NULL);
  g_autoptr (HlCaptureSpec) setup = hl_capture_spec_new ();
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) typed = NULL;
  g_auto (GStrv) words = NULL;

  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_group (context, hl_capture_options_new (setup));
  if (g_shell_parse_argv (line, NULL, &typed, NULL))
    words = hl_options_dup_detached (typed, FALSE);
  if (words == NULL)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                         _ ("A quote is not closed."));
  else if (!g_option_context_parse_strv (context, &words, error))
    return NULL;
  else if (words[1] != NULL)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                 _ ("“%s” belongs to no flag. Put quotes around text with spaces."), words[1]);
  else if (!is_only_setup (setup))
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                         _ ("Only -e, --filter, -F, -c, --call-graph, -b and --off-cpu go here."));
  else
    {
      split_lists (setup);
      return g_steal_pointer (&setup);
    }
  return NULL;
}
