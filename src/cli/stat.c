#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/live.h"
#include "cli/options.h"
#include "query/counts.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/wait.h>

#define VALUE_WIDTH 18
#define MAX_NAME_WIDTH 40

/* printf() pads by bytes. */
static int
padding_for (const char *text, int width)
{
  return MAX (width - g_utf8_strlen (text, -1), 0);
}

static void
print_line (const HlCountRow *row, int name_width)
{
  g_autofree char *line = g_strdup_printf (
      "%*s%s  %s%*s  %s  %s", padding_for (row->value, VALUE_WIDTH), "", row->value, row->name,
      padding_for (row->name, name_width), "", row->rate, row->note);

  puts (g_strchomp (line));
}

static void
print_text (GArray *rows, double seconds)
{
  g_autofree char *elapsed = hl_text_format_duration (seconds * 1e9);
  int name_width = 0;

  for (guint i = 0; i < rows->len; i++)
    name_width = MAX (name_width, g_utf8_strlen (g_array_index (rows, HlCountRow, i).name, -1));
  for (guint i = 0; i < rows->len; i++)
    print_line (&g_array_index (rows, HlCountRow, i), MIN (name_width, MAX_NAME_WIDTH));
  printf ("\n%*s%s  %s\n", padding_for (elapsed, VALUE_WIDTH), "", elapsed, _ ("elapsed"));
}

static void
print_json (GArray *counts, GArray *rows, double seconds)
{
  g_autoptr (JsonObject) result = json_object_new ();
  JsonArray *events = hl_json_add_array (result, "events");

  for (guint i = 0; i < counts->len; i++)
    {
      const HlCount *count = &g_array_index (counts, HlCount, i);
      JsonObject *event = hl_json_append_object (events);

      json_object_set_string_member (event, "name", count->name);
      json_object_set_int_member (event, "count", count->count);
      json_object_set_boolean_member (event, "scaled", count->scaled);
      json_object_set_boolean_member (event, "supported", count->supported);
      json_object_set_boolean_member (event, "exact", g_array_index (rows, HlCountRow, i).exact);
      json_object_set_int_member (event, "enabled_ns", count->enabled_ns);
      json_object_set_int_member (event, "running_ns", count->running_ns);
    }
  json_object_set_double_member (result, "seconds", seconds);
  hl_json_print (result);
}

static gboolean
on_signal (gpointer counters)
{
  hl_counters_stop (counters);
  return G_SOURCE_CONTINUE;
}

static void
wait_in_thread (GTask *task, gpointer source, gpointer counters, GCancellable *cancellable)
{
  g_task_return_int (task, hl_counters_wait (counters, NULL));
}

static void
wait_for_end (HlCounters *counters)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);
  const guint sources[] = {
    g_unix_signal_add (SIGINT, on_signal, counters),
    g_unix_signal_add (SIGTERM, on_signal, counters),
    g_unix_signal_add (SIGHUP, on_signal, counters),
  };

  g_task_set_task_data (task, counters, NULL);
  g_task_run_in_thread (task, wait_in_thread);
  while (!g_task_get_completed (task))
    g_main_context_iteration (NULL, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);
}

/* The command's, as a shell would give it. */
static int
get_exit_status (HlCounters *counters)
{
  int status;

  if (!hl_counters_get_wait_status (counters, &status))
    return EXIT_SUCCESS;
  return WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
}

int
hl_cli_stat (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context =
      hl_cli_context_new (argv[0], _ ("[-- COMMAND…]"), _ ("Counts events exactly."));
  gboolean json = FALSE;
  const GOptionEntry options[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_ ("Print JSON") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);

  g_autoptr (HlCaptureSpec) spec = hl_cli_parse_capture (context, argc, argv, error);
  if (spec == NULL)
    return EXIT_FAILURE;
  if (json)
    spec->output_fd = STDERR_FILENO;

  g_autoptr (HlCounters) counters = hl_counters_start (spec, NULL, error);
  if (counters == NULL)
    return EXIT_FAILURE;

  g_auto (GStrv) notices = hl_counters_dup_notices (counters);
  for (char **notice = notices; *notice != NULL; notice++)
    hl_cli_notify ("%s", *notice);
  wait_for_end (counters);

  double seconds;
  g_autoptr (GArray) counts = hl_counters_read (counters, &seconds, error);
  if (counts == NULL)
    return EXIT_FAILURE;

  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  g_autoptr (GArray) rows = hl_count_rows_new (spec, sources, counts, seconds);
  if (json)
    print_json (counts, rows, seconds);
  else
    print_text (rows, seconds);
  return get_exit_status (counters);
}
