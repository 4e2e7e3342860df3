#include "perfdata/summary.h"

#include "base/text.h"
#include "perfdata/record-names.h"

#include <glib/gi18n.h>

static void
clear_fact (gpointer fact)
{
  g_free (((HlFact *) fact)->value);
}

/* Takes over @value, and adds nothing if that is NULL. */
static void
add_fact (GArray *facts, const char *label, char *value)
{
  if (value != NULL)
    g_array_append_vals (facts, &(HlFact){ label, value }, 1);
}

static char *
format_unless_zero (guint64 count)
{
  return count > 0 ? hl_text_format_count ((double) count) : NULL;
}

static char *
list_events (const HlEventInfo *events, guint n_events, gboolean skip_empty)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < n_events; i++)
    if (!skip_empty || !hl_event_info_is_empty (&events[i]))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", events[i].name);
  return g_string_free (list, list->len == 0);
}

GArray *
hl_summary_dup_facts (const HlRecordingInfo *info, const HlEventInfo *events, guint n_events,
                      gboolean skip_empty)
{
  GArray *facts = g_array_new (FALSE, FALSE, sizeof (HlFact));

  g_array_set_clear_func (facts, clear_fact);
  add_fact (facts, _ ("Host"), g_strdup (info->host));
  add_fact (facts, _ ("Kernel"), g_strdup (info->kernel_release));
  add_fact (facts, _ ("Architecture"), g_strdup (info->architecture));
  add_fact (facts, _ ("CPU"), g_strdup (info->cpu_description));
  add_fact (facts, _ ("CPUs online"), format_unless_zero (info->n_cpus));
  add_fact (facts, _ ("Command"), g_strdup (info->command_line));
  add_fact (facts, _ ("Recorded by"), g_strdup (info->recorder));
  if (info->last_sample_ns > 0)
    add_fact (facts, _ ("Duration"),
              hl_text_format_duration ((double) (info->last_sample_ns - info->first_sample_ns)));
  add_fact (facts, _ ("Events"), list_events (events, n_events, skip_empty));
  add_fact (facts, _ ("Lost samples"), hl_text_format_count ((double) info->n_lost));
  add_fact (facts, _ ("Times throttled"), hl_text_format_count ((double) info->n_throttled));
  if (info->n_aux_bytes > 0)
    add_fact (facts, _ ("Hardware trace passed over"), g_format_size (info->n_aux_bytes));
  add_fact (facts, _ ("Unknown records passed over"), format_unless_zero (info->n_unknown_records));
  add_fact (facts, _ ("Unknown features passed over"),
            format_unless_zero (info->n_unknown_features));
  return facts;
}

guint64
hl_summary_count_records (const HlRecordingInfo *info)
{
  guint64 total = info->n_unknown_records;

  for (guint32 type = 0; type < HL_N_RECORD_TYPES; type++)
    if (hl_record_type_get_name (type) != NULL)
      total += info->n_records[type];
  return total;
}

GArray *
hl_summary_dup_record_counts (const HlRecordingInfo *info, gboolean skip_empty)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HlRecordCount));
  guint64 total = hl_summary_count_records (info);

  for (guint32 type = 0; type < HL_N_RECORD_TYPES; type++)
    {
      HlRecordCount row = { hl_record_type_get_name (type), info->n_records[type] };

      if (row.name == NULL || (skip_empty && row.count == 0))
        continue;
      if (total > 0)
        row.percent = 100 * (double) row.count / (double) total;
      g_array_append_val (rows, row);
    }
  return rows;
}
