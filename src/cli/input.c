#include "cli/input.h"

#include "cli/options.h"

#include <glib/gi18n.h>

void
hl_cli_input_clear (HlCliInput *input)
{
  g_free (input->path);
  g_free (input->symfs);
  g_strfreev (input->filters);
  g_clear_pointer (&input->session, hl_session_unref);
}

void
hl_cli_input_add_options (HlCliInput *input, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "input", 'i', 0, G_OPTION_ARG_FILENAME, &input->path,
      N_ ("The recording, or - for standard input (default: perf.data)"), N_ ("FILE") },
    { "symfs", 0, 0, G_OPTION_ARG_FILENAME, &input->symfs,
      N_ ("Look for a recording’s binaries below this folder"), N_ ("FOLDER") },
    { "filter", 0, 0, G_OPTION_ARG_STRING_ARRAY, &input->filters,
      N_ ("Read only the samples that pass, as in “cpu == 0, period > 1000”"), N_ ("EXPRESSION") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

const char *
hl_cli_input_get_path (const HlCliInput *input)
{
  return input->path != NULL ? input->path : "perf.data";
}

static gboolean
apply_filters (const HlCliInput *input, GError **error)
{
  g_autofree char *all = g_strjoinv (", ", input->filters);
  HlFilter *filter = hl_filter_new_for_samples (all, NULL, error);

  hl_profile_set_filter (hl_session_get_profile (input->session), filter);
  return filter != NULL;
}

HlSnapshot *
hl_cli_input_load (HlCliInput *input, GError **error)
{
  input->session = hl_session_new_for_path (hl_cli_input_get_path (input), input->symfs);
  if (input->filters != NULL && !apply_filters (input, error))
    return NULL;
  if (input->will_be_saved)
    hl_session_enable_spool_full (input->session, G_MAXUINT64);
  if (!hl_session_run (input->session, NULL, error))
    return NULL;

  HlSnapshot *snapshot = hl_profile_dup_snapshot (hl_session_get_profile (input->session));
  if (snapshot->info.damage != NULL)
    hl_cli_notify ("%s", snapshot->info.damage);
  g_autofree char *notice = hl_session_dup_spool_notice (input->session);
  if (notice != NULL)
    hl_cli_notify ("%s", notice);
  return snapshot;
}
