#include "base/text.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/saving.h"
#include "cli/view.h"
#include "store/leftovers.h"

#include <glib/gi18n.h>
#include <stdio.h>

static void
list_leftovers (void)
{
  g_autoptr (GPtrArray) leftovers = hl_leftovers_list ();

  for (guint i = 0; i < leftovers->len; i++)
    {
      const HlLeftover *leftover = leftovers->pdata[i];
      g_autofree char *path = hl_text_dup_printable (leftover->path, -1);
      g_autofree char *ended = g_date_time_format (leftover->ended, "%F %T");
      g_autofree char *size = g_format_size (leftover->size_bytes);

      printf ("%s\t%s\t%s\t%s\n", path, ended, size, leftover->title);
    }
  if (leftovers->len > 0)
    hl_cli_notify ("%s", _ ("“hotline-cli save -i PATH” saves one of these, and “hotline-cli save "
                            "--discard PATH” removes it"));
}

static gboolean
save (HlCliInput *input, HlCliOutput *output, const HlCliView *view, GError **error)
{
  if (!hl_cli_output_check (output, error))
    return FALSE;

  g_autoptr (HlSnapshot) snapshot = hl_cli_input_load (input, error);
  if (snapshot == NULL)
    return FALSE;

  hl_cli_view_get_range (view, snapshot, &output->options.from_ns, &output->options.to_ns);
  if (!hl_cli_save_session (input->session, hl_cli_output_get_path (output), &output->options,
                            error))
    return FALSE;
  if (hl_session_is_live (input->session)) /* what a range left out of a pipe is not wanted */
    hl_session_discard (input->session);
  return TRUE;
}

int
hl_cli_save (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context =
      hl_cli_context_new (argv[0], NULL,
                          _ ("Writes a recording, even a piped or unsaved one, as a small file "
                             "that carries its names."));
  g_auto (HlCliInput) input = { .will_be_saved = TRUE };
  g_auto (HlCliOutput) output = { 0 };
  g_auto (HlCliView) view = { 0 };
  g_autofree char *discard = NULL;
  gboolean list = FALSE;
  const GOptionEntry entries[] = {
    { "list", 0, 0, G_OPTION_ARG_NONE, &list, N_ ("List the recordings that were never saved") },
    { "discard", 0, 0, G_OPTION_ARG_FILENAME, &discard, N_ ("Remove an unsaved recording"),
      N_ ("PATH") },
    G_OPTION_ENTRY_NULL,
  };

  hl_cli_input_add_options (&input, context);
  hl_cli_output_add_options (&output, context);
  hl_cli_view_add_time_option (&view, context);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!hl_cli_parse (context, argc, argv, 0, error))
    return EXIT_FAILURE;

  if (discard != NULL)
    return hl_leftover_discard (discard, error) ? EXIT_SUCCESS : EXIT_FAILURE;
  if (!list)
    return save (&input, &output, &view, error) ? EXIT_SUCCESS : EXIT_FAILURE;
  list_leftovers ();
  return EXIT_SUCCESS;
}
