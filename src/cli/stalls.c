#include "query/stalls/stalls.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/json.h"
#include "cli/options.h"

#include <glib/gi18n.h>
#include <stdio.h>

#define MAX_LIMIT_MS 1e9

static void
add_stall (JsonObject *object, const HlStall *stall)
{
  json_object_set_string_member (object, "comm", stall->task.comm);
  json_object_set_int_member (object, "pid", stall->task.pid);
  json_object_set_int_member (object, "tid", stall->task.tid);
  json_object_set_int_member (object, "from_ns", (gint64) stall->from_ns);
  json_object_set_int_member (object, "to_ns", (gint64) stall->to_ns);
  json_object_set_boolean_member (object, "finished", !stall->unfinished);
  hl_json_set_number (object, "running_ns", stall->time_ns[HL_THREAD_RUNNING]);
  hl_json_set_number (object, "preempted_ns", stall->time_ns[HL_THREAD_PREEMPTED]);
  hl_json_set_number (object, "blocked_ns", stall->time_ns[HL_THREAD_BLOCKED]);
  json_object_set_string_member (object, "symbol",
                                 hl_function_get_name (stall->culprit.function, HL_NAME_PLAIN));
  json_object_set_string_member (
      object, "file",
      stall->culprit.file != NULL ? hl_text_intern_printable (stall->culprit.file, -1) : NULL);
  json_object_set_int_member (object, "line", stall->culprit.line);
}

static void
print_json (const HlStalls *stalls)
{
  g_autoptr (JsonObject) root = json_object_new ();
  JsonArray *list = hl_json_add_array (root, "stalls");

  json_object_set_int_member (root, "found", stalls->n_found);
  json_object_set_int_member (root, "loops", stalls->n_loops);
  for (guint i = 0; i < stalls->n_stalls; i++)
    add_stall (hl_json_append_object (list), &stalls->stalls[i]);
  hl_json_print (root);
}

/* With the flags that make report and annotate show only this stall. */
static void
print_stall (const HlStall *stall)
{
  g_autofree char *length = hl_text_format_duration ((double) hl_stall_get_length_ns (stall));
  g_autofree char *culprit = hl_stall_dup_culprit (stall, HL_NAME_PLAIN);
  g_autofree char *states = hl_thread_states_dup_text (stall->time_ns);
  char from[G_ASCII_DTOSTR_BUF_SIZE], to[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (from, sizeof from, "%.6f", (double) stall->from_ns / 1e9);
  g_ascii_formatd (to, sizeof to, "%.6f", (double) stall->to_ns / 1e9);
  printf ("\n%s  %s\n    ", length, culprit);
  /* Translators: a thread, and what it did. */
  printf (stall->unfinished ? _ ("%s, not back yet: %s") : _ ("%s: %s"), stall->task.comm, states);
  printf ("\n    --tids %d --time %s,%s\n", stall->task.tid, from, to);
}

static void
print_text (const HlStalls *stalls)
{
  g_autofree char *summary = hl_stalls_dup_summary (stalls);

  printf ("%s\n", summary);
  for (guint i = 0; i < stalls->n_stalls; i++)
    print_stall (&stalls->stalls[i]);
}

int
hl_cli_stalls (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = hl_cli_context_new (
      argv[0], NULL, _ ("Lists the stretches in which a thread stayed away from its main loop."));
  g_auto (HlCliInput) input = { 0 };
  double limit_ms = HL_FRAME_NS / 1e6;
  int max_stalls = HL_STALLS_SHOWN;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
    { "longer-than", 0, 0, G_OPTION_ARG_DOUBLE, &limit_ms,
      N_ ("Only stalls longer than this (default: a frame at 60 Hz)"), N_ ("MILLISECONDS") },
    { "entries", 'E', 0, G_OPTION_ARG_INT, &max_stalls, N_ ("At most this many (default: 100)"),
      N_ ("STALLS") },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON") },
    G_OPTION_ENTRY_NULL,
  };

  hl_cli_input_add_options (&input, context);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!hl_cli_parse (context, argc, argv, 0, error))
    return EXIT_FAILURE;
  if (!(limit_ms > 0 && limit_ms < MAX_LIMIT_MS) || max_stalls < 1)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("--longer-than and --entries take a number above 0"));
      return EXIT_FAILURE;
    }

  g_autoptr (HlSnapshot) snapshot = hl_cli_input_load (&input, error);
  if (snapshot == NULL)
    return EXIT_FAILURE;
  if (!snapshot->waits.recorded)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           _ ("Finding stalls takes a recording made with --off-cpu"));
      return EXIT_FAILURE;
    }

  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  g_autoptr (HlAnalysis) analysis = hl_analysis_new (analyzer, snapshot, NULL, &(HlQuery){ 0 });
  g_autoptr (HlStalls) stalls = hl_stalls_new (analysis, (guint64) (limit_ms * 1e6), max_stalls);

  (json ? print_json : print_text) (stalls);
  return EXIT_SUCCESS;
}
