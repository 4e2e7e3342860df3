#include "perfdata/read/features.h"

#include "base/text.h"
#include "perfdata/read/tracepoint-names.h"

static char *
dup_string (HlCursor *contents)
{
  HlCursor text = hl_cursor_part (contents, hl_cursor_u32 (contents));

  return hl_cursor_dup_rest (&text);
}

static const char *
intern_unless_empty (const char *text)
{
  return *text != '\0' ? hl_text_intern_printable (text, -1) : NULL;
}

static void
apply_text (HlCursor contents, const char **text)
{
  g_autofree char *string = dup_string (&contents);

  *text = intern_unless_empty (string);
}

static void
apply_host (HlHeader *header, HlCursor contents)
{
  apply_text (contents, &header->info.host);
}

static void
apply_kernel_release (HlHeader *header, HlCursor contents)
{
  apply_text (contents, &header->info.kernel_release);
}

static void
apply_version (HlHeader *header, HlCursor contents)
{
  g_autofree char *version = dup_string (&contents);
  /* perf gives a bare number, where others give their name. */
  g_autofree char *recorder =
      g_strconcat (g_ascii_isdigit (*version) ? "perf " : "", version, NULL);

  header->info.recorder = intern_unless_empty (recorder);
}

static void
apply_architecture (HlHeader *header, HlCursor contents)
{
  apply_text (contents, &header->info.architecture);
}

static void
apply_cpu_description (HlHeader *header, HlCursor contents)
{
  apply_text (contents, &header->info.cpu_description);
}

static void
apply_cpu_counts (HlHeader *header, HlCursor contents)
{
  guint32 n_available = hl_cursor_u32 (&contents);
  guint32 n_online = hl_cursor_u32 (&contents);

  /* Some writers have them the other way round. */
  header->info.n_cpus = MIN (n_available, n_online);
}

static void
apply_command_line (HlHeader *header, HlCursor contents)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint32 count = hl_cursor_u32 (&contents); count > 0 && !contents.overrun; count--)
    {
      g_autofree char *word = dup_string (&contents);

      if (line->len > 0)
        g_string_append_c (line, ' ');
      g_string_append (line, word);
    }
  header->info.command_line = intern_unless_empty (line->str);
}

static void
apply_build_ids (HlHeader *header, HlCursor contents)
{
  hl_build_ids_add (&header->build_ids, contents);
}

static void
apply_event_descriptions (HlHeader *header, HlCursor contents)
{
  guint32 count = hl_cursor_u32 (&contents);
  guint32 attr_size = hl_cursor_u32 (&contents);

  for (guint32 i = 0; i < count && !contents.overrun; i++)
    {
      hl_cursor_take (&contents, attr_size, 1);

      guint32 n_ids = hl_cursor_u32 (&contents);
      g_autofree char *name = dup_string (&contents);
      HlCursor ids = hl_cursor_part (&contents, n_ids * sizeof (guint64));
      HlCursor first_id = ids;
      guint64 id = hl_cursor_u64 (&first_id);
      guint event = id != 0 ? hl_event_table_find_id (&header->events, id) : HL_NO_EVENT;

      if (event == HL_NO_EVENT)
        event = i;
      hl_event_table_add_ids (&header->events, event, ids);
      hl_event_table_set_name (&header->events, event, name);
    }
}

/* If any member of a group asks for branch counters, the samples of all have them. */
static void
apply_groups (HlHeader *header, HlCursor contents)
{
  HlEventLayout *layouts = header->events.layouts;
  guint64 previous_end = 0;

  for (guint32 count = hl_cursor_u32 (&contents); count > 0 && !contents.overrun; count--)
    {
      g_free (dup_string (&contents));

      guint64 first = hl_cursor_u32 (&contents);
      guint64 end = first + hl_cursor_u32 (&contents);
      gboolean any = FALSE;

      if (first < previous_end || end > header->events.n_events)
        return;
      for (guint64 i = first; i < end; i++)
        any |= layouts[i].has_branch_counters;
      for (guint64 i = first; i < end; i++)
        layouts[i].has_branch_counters = any;
      previous_end = end;
    }
}

static void
apply_tracing_data (HlHeader *header, HlCursor contents)
{
  hl_tracepoints_name (&header->events, contents);
}

/* @lines has "name,type,config" for each event. Generic events keep perf's wording, which has their
 * modifiers too. */
static void
name_simpleperf_events (HlEventTable *events, const char *lines)
{
  g_auto (GStrv) entries = g_strsplit (lines, "\n", (int) events->n_events + 1);

  for (guint i = 0; i < events->n_events && entries[i] != NULL; i++)
    {
      guint32 type = events->events[i].attr.type;

      if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_HW_CACHE)
        hl_event_table_set_name (events, i, g_strdelimit (entries[i], ",", '\0'));
    }
}

static void
apply_simpleperf_meta (HlHeader *header, HlCursor contents)
{
  while (hl_cursor_left (&contents) > 0)
    {
      const char *key = hl_cursor_string (&contents);
      const char *value = hl_cursor_string (&contents);

      if (g_str_equal (key, "event_type_info"))
        name_simpleperf_events (&header->events, value);
      else if (g_str_equal (key, "product_props"))
        header->info.host = intern_unless_empty (value);
      else if (g_str_equal (key, "simpleperf_version"))
        {
          g_autofree char *recorder = g_strconcat ("simpleperf ", value, NULL);

          header->info.recorder = intern_unless_empty (recorder);
        }
    }
  header->has_bytecode_frames = TRUE;
  for (guint i = 0; i < header->events.n_events; i++)
    header->events.layouts[i].record.sample.returns_adjusted = TRUE;
}

static void (*const appliers[HL_N_FEATURES + 1]) (HlHeader *header, HlCursor contents) = {
  [HL_FEATURE_TRACING_DATA] = apply_tracing_data,
  [HL_FEATURE_BUILD_ID] = apply_build_ids,
  [HL_FEATURE_HOSTNAME] = apply_host,
  [HL_FEATURE_OSRELEASE] = apply_kernel_release,
  [HL_FEATURE_VERSION] = apply_version,
  [HL_FEATURE_ARCH] = apply_architecture,
  [HL_FEATURE_NRCPUS] = apply_cpu_counts,
  [HL_FEATURE_CPUDESC] = apply_cpu_description,
  [HL_FEATURE_CMDLINE] = apply_command_line,
  [HL_FEATURE_EVENT_DESC] = apply_event_descriptions,
  [HL_FEATURE_GROUP_DESC] = apply_groups,
  [HL_FEATURE_SIMPLEPERF_META] = apply_simpleperf_meta,
};

static gboolean
is_known (guint number)
{
  return number <= HL_FEATURE_LAST_OF_PERF || number == HL_FEATURE_NAMES
         || (number >= HL_FEATURE_SIMPLEPERF_FILES && number <= HL_FEATURE_SIMPLEPERF_INITIAL_MAPS);
}

void
hl_feature_apply (HlHeader *header, guint number)
{
  if (!is_known (number))
    header->info.n_unknown_features++;
  else if (appliers[number] != NULL)
    appliers[number](
        header, hl_cursor_for_bytes (hl_header_get_feature (header, number), header->events.swap));
}
