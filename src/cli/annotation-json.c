#include "cli/annotation-output.h"

#include "base/text.h"
#include "cli/json.h"
#include "query/annotation/wording.h"

static const char *const status_names[] = {
  [HL_SOURCE_OK] = "ok",
  [HL_SOURCE_CHANGED] = "changed",
  [HL_SOURCE_MISSING] = "missing",
};

/* Frees @text, which gives null if it is NULL. */
static void
take_string (JsonObject *object, const char *name, char *text)
{
  json_object_set_string_member (object, name, text);
  g_free (text);
}

static void
set_cost (JsonObject *object, const HlSeries *series, HlScale scale, HlCost cost)
{
  hl_json_set_number (object, "samples", cost.self.samples);
  hl_json_set_number (object, "self", cost.self.period);
  hl_json_set_number (object, "total", cost.total.period);
  json_object_set_double_member (object, "self_percent",
                                 hl_series_get_self_percent (series, scale, cost.self));
  json_object_set_double_member (object, "total_percent",
                                 hl_series_get_total_percent (series, scale, cost.total));
}

static void
set_calls (JsonObject *object, const HlAnnotation *annotation, HlSpot spot, HlScale scale)
{
  guint n_calls;
  const HlCallee *calls = hl_annotation_get_calls (annotation, spot, &n_calls);
  JsonArray *array = n_calls > 0 ? hl_json_add_array (object, "calls") : NULL;

  for (guint i = 0; i < n_calls; i++)
    {
      JsonObject *call = hl_json_append_object (array);

      take_string (call, "symbol", hl_callee_dup_name (&calls[i], HL_NAME_PLAIN));
      json_object_set_boolean_member (call, "inlined", calls[i].inlined != NULL);
      hl_json_set_number (call, "total", calls[i].total.period);
      json_object_set_double_member (
          call, "total_percent",
          hl_series_get_total_percent (annotation->series, scale, calls[i].total));
    }
}

static void
set_spot (JsonObject *object, const HlAnnotation *annotation, HlSpot spot, HlScale scale)
{
  JsonArray *events = NULL;

  set_cost (object, annotation->series, scale, hl_series_get_cost (annotation->series, spot));
  set_calls (object, annotation, spot, scale);
  if (hl_annotation_get_skid (annotation, spot))
    json_object_set_boolean_member (object, "skid_cause", TRUE);

  for (guint i = 1; i < annotation->n_series; i++)
    if (annotation->series[i].side == HL_SIDE_CURRENT)
      {
        const HlSeries *series = &annotation->series[i];
        JsonObject *event;

        events = events ? events : hl_json_add_array (object, "events");
        event = hl_json_append_object (events);
        json_object_set_string_member (event, "name", series->event_name);
        set_cost (event, series, scale, hl_series_get_cost (series, spot));
      }
}

static void
set_place (JsonObject *object, const HlAnnotation *annotation, guint32 line)
{
  const HlAnnotatedLine *at = &annotation->lines[line];

  take_string (object, "file",
               hl_text_dup_printable (annotation->files[at->file].source->path, -1));
  json_object_set_int_member (object, "line", at->is_removed ? 0 : at->number);
}

static void
set_change (JsonObject *object, const HlAnnotation *annotation, guint32 line, HlScale scale)
{
  const HlSeries *baseline = hl_annotation_get_baseline (annotation);
  HlWeight before = baseline->lines[line].total, after = annotation->series->lines[line].total;

  json_object_set_int_member (object, "line_before", annotation->lines[line].number_before);
  hl_json_set_number (object, "before", before.period);
  hl_json_set_number (object, "after", after.period);
  json_object_set_double_member (object, "before_percent",
                                 hl_series_get_total_percent (baseline, scale, before));
  json_object_set_boolean_member (object, "significant", hl_weights_differ (before, after));
}

static void
add_lines (JsonArray *array, const HlAnnotation *annotation, HlScale scale)
{
  for (guint32 i = 0; i < annotation->n_lines; i++)
    {
      JsonObject *line = hl_json_append_object (array);

      set_place (line, annotation, i);
      take_string (line, "text", hl_annotation_dup_line_text (annotation, i));
      set_spot (line, annotation, (HlSpot){ HL_SPOT_LINE, i }, scale);
      if (annotation->files[annotation->lines[i].file].is_comparable)
        set_change (line, annotation, i, scale);
    }
}

static void
add_instructions (JsonArray *array, const HlAnnotation *annotation, HlScale scale)
{
  const HlInstruction *all = annotation->listing->instructions;

  for (guint32 i = 0; i < annotation->listing->n_instructions; i++)
    {
      JsonObject *instruction = hl_json_append_object (array);

      take_string (instruction, "address",
                   g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", all[i].vaddr));
      take_string (instruction, "text", hl_instruction_dup_text (&all[i]));
      if (annotation->instruction_lines[i] != HL_NO_INDEX)
        set_place (instruction, annotation, annotation->instruction_lines[i]);
      set_spot (instruction, annotation, (HlSpot){ HL_SPOT_INSTRUCTION, i }, scale);
    }
}

static void
add_files (JsonArray *array, const HlAnnotation *annotation)
{
  for (guint32 i = 0; i < annotation->n_files; i++)
    {
      JsonObject *file = hl_json_append_object (array);

      take_string (file, "file", hl_text_dup_printable (annotation->files[i].source->path, -1));
      json_object_set_string_member (file, "source", status_names[annotation->files[i].status]);
      take_string (file, "notice", hl_annotation_dup_notice (annotation, i));
    }
}

/* The function's own file's, unless a file with a cost has changed. */
static HlSourceStatus
summarize_status (const HlAnnotation *annotation)
{
  for (guint32 i = 0; i < annotation->n_files; i++)
    if (annotation->files[i].status == HL_SOURCE_CHANGED
        && annotation->series->files[i].total.samples > 0)
      return HL_SOURCE_CHANGED;
  return annotation->n_files > 0 ? annotation->files[0].status : HL_SOURCE_MISSING;
}

void
hl_cli_print_annotation_json (const HlAnnotation *annotation, HlCliAnnotationStyle style)
{
  g_autoptr (JsonObject) root = json_object_new ();
  JsonArray *instructions;

  json_object_set_string_member (root, "symbol",
                                 hl_function_get_name (annotation->spec.function, HL_NAME_PLAIN));
  json_object_set_string_member (root, "event", annotation->series->event_name);
  json_object_set_string_member (root, "source", status_names[summarize_status (annotation)]);
  take_string (root, "notice",
               hl_annotation_dup_notice (annotation, annotation->n_files > 0 ? 0 : HL_NO_INDEX));
  set_cost (root, annotation->series, (HlScale){ 0 }, *annotation->series->function);
  add_files (hl_json_add_array (root, "files"), annotation);
  add_lines (hl_json_add_array (root, "lines"), annotation, style.scale);
  instructions = hl_json_add_array (root, "instructions");
  if (!style.no_assembly)
    add_instructions (instructions, annotation, style.scale);
  hl_json_print (root);
}
