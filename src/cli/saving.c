#include "cli/saving.h"

#include "cli/options.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

void
hl_cli_output_clear (HlCliOutput *output)
{
  g_free (output->path);
}

void
hl_cli_output_add_options (HlCliOutput *output, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output->path,
      N_ ("The file to write; one that is there becomes FILE.old (default: perf.data)"),
      N_ ("FILE") },
    { "no-compress", 0, 0, G_OPTION_ARG_NONE, &output->options.uncompressed,
      N_ ("Do not compress, for readers that lack zstd") },
    { "with-source", 0, 0, G_OPTION_ARG_NONE, &output->options.with_source,
      N_ ("Include the text of your sampled source files") },
    G_OPTION_ENTRY_NULL,
  };

  output->options.keep_old = TRUE;
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

const char *
hl_cli_output_get_path (const HlCliOutput *output)
{
  return output->path != NULL ? output->path : "perf.data";
}

gboolean
hl_cli_output_check (const HlCliOutput *output, GError **error)
{
  if (g_strcmp0 (output->path, "-") != 0)
    return hl_save_check_path (hl_cli_output_get_path (output), error);
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("A recording cannot be written to standard output; give -o a file"));
  return FALSE;
}

gboolean
hl_cli_save_session (HlSession *session, const char *path, const HlSaveOptions *options,
                     GError **error)
{
  struct stat status = { 0 };

  if (!hl_session_save (session, path, options, NULL, error))
    return FALSE;
  stat (path, &status);

  g_autofree char *size = g_format_size (status.st_size);
  /* Translators: a file and its size. */
  hl_cli_notify (_ ("Saved %s (%s)"), path, size);
  return TRUE;
}
