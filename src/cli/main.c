#include "base/text.h"
#include "capture/options.h"
#include "cli/commands.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <locale.h>
#include <stdio.h>

static const struct
{
  const char *name;
  int (*run) (int argc, char **argv, GError **error);
  const char *summary;
} commands[] = {
  { "top", hl_cli_top, N_ ("Show the hottest functions as they run") },
  { "record", hl_cli_record, N_ ("Record to a file") },
  { "stat", hl_cli_stat, N_ ("Count events exactly") },
  { "list", hl_cli_list, N_ ("List the events that can be measured") },
  { "report", hl_cli_report, N_ ("Show where a recording spent its time") },
  { "annotate", hl_cli_annotate, N_ ("Show a function’s cost by line and instruction") },
  { "stalls", hl_cli_stalls, N_ ("List the stretches in which a main loop was held up") },
  { "save", hl_cli_save, N_ ("Save a recording, even a piped or unsaved one, as a small file") },
  { "export", hl_cli_export, N_ ("Write stacks as folded text, pprof or a flame graph") },
  { "diff", hl_cli_diff, N_ ("Compare two recordings") },
};

static void
print_usage (FILE *out)
{
  fprintf (out, "%s\n\n", _ ("Usage: hotline-cli COMMAND [OPTION…]"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (out, "  %-10s %s\n", commands[i].name, _ (commands[i].summary));
  fprintf (out, "\n%s\n", _ ("“hotline-cli COMMAND --help-all” lists a command’s options."));
}

static int
run (int argc, char **argv, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[0], commands[i].name))
      return commands[i].run (argc, argv, error);

  if (g_str_equal (argv[0], "--version"))
    printf ("hotline-cli %s\n", HL_VERSION);
  else if (g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[0]))
    print_usage (stdout);
  else
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION,
                 _ ("There is no command “%s”; “hotline-cli --help” lists them"), argv[0]);
  return EXIT_SUCCESS;
}

/* A message may have several lines, and may quote anything. */
static void
print_error (const char *message)
{
  g_auto (GStrv) lines = g_strsplit (message, "\n", -1);

  for (guint i = 0; lines[i] != NULL; i++)
    fprintf (stderr, "%s%s\n", i == 0 ? "hotline-cli: " : "",
             hl_text_intern_printable (lines[i], -1));
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  if (argc < 2)
    {
      print_usage (stderr);
      return EXIT_FAILURE;
    }

  /* Parsing shuffles and clears the array that it is given. */
  g_auto (GStrv) words = hl_options_dup_detached (
      argv + 1, g_strv_contains ((const char *[]){ "record", "stat", "top", NULL }, argv[1]));
  guint n_words = g_strv_length (words);
  g_autofree char **borrowed = g_memdup2 (words, (n_words + 1) * sizeof *words);
  int status = run ((int) n_words, borrowed, &error);
  if (error == NULL && (fflush (stdout) != 0 || ferror (stdout)))
    g_set_error (&error, G_FILE_ERROR, g_file_error_from_errno (errno),
                 _ ("Cannot write the results: %s"), g_strerror (errno));
  if (error == NULL)
    return status;
  print_error (error->message);
  return status != EXIT_SUCCESS ? status : EXIT_FAILURE;
}
