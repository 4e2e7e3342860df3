#include "cli/report-stat.h"

#include "cli/json.h"
#include "cli/options.h"
#include "perfdata/reader.h"
#include "perfdata/summary.h"

#include <glib/gi18n.h>
#include <stdio.h>

void
hl_cli_report_stat_add_options (HlCliReportStat *options, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "stat", 0, 0, G_OPTION_ARG_NONE, &options->wanted,
      N_ ("Describe the recording and count its records") },
    { "skip-empty", 0, 0, G_OPTION_ARG_NONE, &options->skip_empty,
      N_ ("With --stat, hide empty rows and events (default)") },
    { "no-skip-empty", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->skip_empty,
      N_ ("With --stat, show empty rows and events") },
    G_OPTION_ENTRY_NULL,
  };

  *options = (HlCliReportStat){ .skip_empty = TRUE };
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

static void
print_facts (const HlReader *reader, gboolean skip_empty)
{
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (reader, &n_events);
  g_autoptr (GArray) facts =
      hl_summary_dup_facts (hl_reader_get_info (reader), events, n_events, skip_empty);

  for (guint i = 0; i < facts->len; i++)
    printf ("# %s: %s\n", g_array_index (facts, HlFact, i).label,
            g_array_index (facts, HlFact, i).value);
}

/* The tables are perf's to the letter, in every language, since scripts read them. */
static void
print_count (const char *name, guint64 count, const char *end)
{
  printf ("%20s events: %10" G_GUINT64_FORMAT "%s", name, count, end);
}

static void
print_records (const HlRecordingInfo *info, gboolean skip_empty)
{
  g_autoptr (GArray) rows = hl_summary_dup_record_counts (info, skip_empty);

  printf ("\nAggregated stats:\n");
  print_count ("TOTAL", hl_summary_count_records (info), "\n");
  for (guint i = 0; i < rows->len; i++)
    {
      const HlRecordCount *row = &g_array_index (rows, HlRecordCount, i);
      char percent[G_ASCII_DTOSTR_BUF_SIZE];

      print_count (row->name, row->count, "  ");
      printf ("(%s%%)\n", g_ascii_formatd (percent, sizeof percent, "%4.1f", row->percent));
    }
}

static void
print_events (const HlReader *reader, gboolean skip_empty)
{
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (reader, &n_events);

  for (const HlEventInfo *event = events; event < events + n_events; event++)
    {
      if (skip_empty && hl_event_info_is_empty (event))
        continue;
      printf ("%s stats:\n", event->name);
      if (!skip_empty || event->n_samples > 0)
        print_count ("SAMPLE", event->n_samples, "\n");
      if (event->n_lost_samples > 0)
        print_count ("LOST_SAMPLES", event->n_lost_samples, "\n");
    }
}

static void
describe_recording (JsonObject *root, const HlRecordingInfo *info)
{
  const char *const texts[][2] = {
    { "host", info->host },
    { "kernel", info->kernel_release },
    { "architecture", info->architecture },
    { "cpu", info->cpu_description },
    { "command", info->command_line },
    { "recorder", info->recorder },
    { "damage", info->damage },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i][1] != NULL)
      json_object_set_string_member (root, texts[i][0], texts[i][1]);
  if (info->n_cpus > 0)
    hl_json_set_number (root, "cpus", info->n_cpus);
  json_object_set_double_member (root, "seconds",
                                 (double) (info->last_sample_ns - info->first_sample_ns) / 1e9);
  hl_json_set_number (root, "lost", (double) info->n_lost);
  hl_json_set_number (root, "throttled", (double) info->n_throttled);
  hl_json_set_number (root, "aux_bytes", (double) info->n_aux_bytes);
  hl_json_set_number (root, "unknown_records", (double) info->n_unknown_records);
  hl_json_set_number (root, "unknown_features", (double) info->n_unknown_features);
}

/* Empty events stay, as in all JSON results, so that an event has one index in all of them. */
static void
print_json (const HlReader *reader, gboolean skip_empty)
{
  g_autoptr (GArray) rows = hl_summary_dup_record_counts (hl_reader_get_info (reader), skip_empty);
  g_autoptr (JsonObject) root = json_object_new ();
  JsonObject *records = json_object_new ();
  guint n_events;
  const HlEventInfo *events = hl_reader_get_events (reader, &n_events);

  json_object_set_object_member (root, "records", records);
  for (guint i = 0; i < rows->len; i++)
    hl_json_set_number (records, g_array_index (rows, HlRecordCount, i).name,
                        (double) g_array_index (rows, HlRecordCount, i).count);

  JsonArray *list = hl_json_add_array (root, "events");
  for (guint i = 0; i < n_events; i++)
    {
      JsonObject *event = hl_json_append_object (list);

      json_object_set_string_member (event, "name", events[i].name);
      hl_json_set_number (event, "samples", (double) events[i].n_samples);
      hl_json_set_number (event, "lost", (double) events[i].n_lost_samples);
    }
  describe_recording (root, hl_reader_get_info (reader));
  hl_json_print (root);
}

gboolean
hl_cli_report_stat (const HlCliReportStat *options, const char *path, gboolean json, GError **error)
{
  g_autoptr (HlReader) reader = hl_reader_new_for_path (path, NULL, error);
  GError *failure = NULL;

  if (reader == NULL)
    return FALSE;
  while (hl_reader_next (reader, NULL, &failure) != NULL)
    continue;
  if (failure != NULL)
    {
      g_propagate_error (error, failure);
      return FALSE;
    }

  const HlRecordingInfo *info = hl_reader_get_info (reader);
  if (info->damage != NULL)
    hl_cli_notify ("%s", info->damage);
  if (json)
    print_json (reader, options->skip_empty);
  else
    {
      print_facts (reader, options->skip_empty);
      print_records (info, options->skip_empty);
      print_events (reader, options->skip_empty);
    }
  return TRUE;
}
