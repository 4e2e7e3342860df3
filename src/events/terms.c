#include "events/terms.h"

#include "events/name.h"
#include "events/pmu.h"
#include "events/syntax.h"

#include <glib/gi18n-lib.h>

#define MAX_STACK_BYTES 65528

typedef struct
{
  const HlParseContext *context;
  HlEventSources *sources;
  HlEvent *event;
  HlEventPart *part;
  const char *pmu;     /* NULL where only the general terms apply */
  GPtrArray *unfilled; /* the terms that an alias leaves to the user, with "term=?" */
  gboolean in_alias;
} Terms;

typedef struct
{
  HlSpan name, value;
  gboolean has_value;
} Term;

static const char *const general_terms[] = {
  "name",      "period", "freq",    "call-graph", "stack-size",
  "max-stack", "config", "config1", "config2",    NULL,
};

static gboolean apply_list (Terms *terms, HlSpan list);

void
hl_terms_apply_generic (const struct perf_event_attr *generic, HlEventPart *part)
{
  part->attr.config = generic->config;
  if (generic->type == PERF_TYPE_RAW)
    return;
  if (part->cpus != NULL)
    part->attr.config |= (guint64) part->attr.type << PERF_PMU_TYPE_SHIFT;
  part->attr.type = generic->type;
}

static gboolean
get_number (const Terms *terms, const Term *term, guint64 lowest, guint64 highest, guint64 *number)
{
  *number = 1;
  if (term->has_value && !hl_span_to_number (term->value, number))
    return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->value), NULL,
                              _ ("“%.*s” takes a number."), HL_SPAN_ARGS (term->name));
  if (*number < lowest || *number > highest)
    return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->value), NULL,
                              _ ("“%.*s” must be between %llu and %llu."),
                              HL_SPAN_ARGS (term->name), (unsigned long long) lowest,
                              (unsigned long long) highest);
  return TRUE;
}

static gboolean
apply_name (Terms *terms, const Term *term)
{
  HlSpan name = term->value;

  if (name.length >= 2 && name.start[0] == '\'' && hl_span_end (name)[-1] == '\'')
    name = (HlSpan){ name.start + 1, name.length - 2 };
  if (name.length == 0)
    return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->value), NULL,
                              _ ("The name is empty."));
  g_free (terms->event->name);
  terms->event->name = hl_span_dup (name);
  return TRUE;
}

static gboolean
apply_call_graph (Terms *terms, const Term *term)
{
  static const char *const modes[] = { "no", "none", "fp", "dwarf", NULL };
  static const HlEventStack stacks[] = { HL_EVENT_STACK_NONE, HL_EVENT_STACK_NONE,
                                         HL_EVENT_STACK_FP, HL_EVENT_STACK_DWARF };

  for (guint i = 0; modes[i] != NULL; i++)
    if (hl_span_equal (term->value, modes[i]))
      {
        terms->event->stack = stacks[i];
        return TRUE;
      }
  return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->value), modes,
                            _ ("The stack modes are dwarf, fp and no."));
}

static gboolean
apply_format (Terms *terms, const Term *term, const char *format)
{
  guint64 value;

  if (terms->in_alias && hl_span_equal (term->value, "?"))
    {
      g_ptr_array_add (terms->unfilled, hl_span_dup (term->name));
      return TRUE;
    }
  for (guint i = terms->unfilled->len; i-- > 0;)
    if (hl_span_equal (term->name, terms->unfilled->pdata[i]))
      g_ptr_array_remove_index (terms->unfilled, i);
  if (!get_number (terms, term, 0, G_MAXUINT64, &value))
    return FALSE;

  HlFormatResult result = hl_pmu_format_apply (format, value, &terms->part->attr);
  if (result == HL_FORMAT_VALUE_TOO_BIG)
    return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->value), NULL,
                              _ ("The value does not fit into “%.*s” (%s)."),
                              HL_SPAN_ARGS (term->name), format);
  if (result == HL_FORMAT_UNUSABLE)
    return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->name), NULL,
                              _ ("Hotline cannot set “%.*s” (%s)."), HL_SPAN_ARGS (term->name),
                              format);
  return TRUE;
}

static gboolean
apply_general (Terms *terms, const Term *term, const char *name)
{
  struct perf_event_attr *attr = &terms->part->attr;
  guint64 number;

  if (g_str_equal (name, "name"))
    return apply_name (terms, term);
  if (g_str_equal (name, "call-graph"))
    return apply_call_graph (terms, term);
  if (g_str_has_prefix (name, "config"))
    {
      g_autofree char *format = g_strconcat (name, ":0-63", NULL);

      return apply_format (terms, term, format);
    }

  if (g_str_equal (name, "stack-size"))
    {
      if (!get_number (terms, term, 1, MAX_STACK_BYTES, &number))
        return FALSE;
      terms->event->stack_size = (number + 7) / 8 * 8;
    }
  else if (g_str_equal (name, "max-stack"))
    {
      if (!get_number (terms, term, 1, G_MAXUINT16, &number))
        return FALSE;
      attr->sample_max_stack = number;
    }
  else
    {
      attr->freq = g_str_equal (name, "freq");
      if (!get_number (terms, term, 1, attr->freq ? G_MAXINT32 : G_MAXINT64, &number))
        return FALSE;
      attr->sample_period = number;
      terms->event->own_rate = TRUE;
    }
  return TRUE;
}

static void
read_unit (Terms *terms, const char *alias)
{
  g_autofree char *scale_file = g_strconcat (alias, ".scale", NULL);
  g_autofree char *unit_file = g_strconcat (alias, ".unit", NULL);
  g_autofree char *scale = hl_pmu_dup_file (terms->sources, terms->pmu, "events", scale_file);

  g_free (terms->event->unit);
  terms->event->unit = hl_pmu_dup_file (terms->sources, terms->pmu, "events", unit_file);
  terms->event->scale = scale != NULL ? g_ascii_strtod (scale, NULL) : 1;
}

static gboolean
apply_alias (Terms *terms, const Term *term, const char *name, const char *definition)
{
  g_autoptr (GError) error = NULL;
  HlParseContext context = { HL_EVENT_ERROR_EVENT, definition, NULL, &error };
  Terms inner = *terms;

  inner.context = &context;
  inner.in_alias = TRUE;
  if (!apply_list (&inner, hl_span_between (definition, definition + strlen (definition))))
    return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->name), NULL, "%s",
                              hl_mistake_from_error (error)->reason);
  read_unit (terms, name);
  return TRUE;
}

static gboolean
report_unknown (const Terms *terms, const Term *term)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (terms->pmu != NULL)
    {
      g_auto (GStrv) formats = hl_pmu_dup_terms (terms->sources, terms->pmu);
      g_auto (GStrv) aliases = hl_pmu_dup_aliases (terms->sources, terms->pmu);

      g_strv_builder_addv (builder, (const char **) formats);
      g_strv_builder_addv (builder, (const char **) aliases);
    }
  g_strv_builder_addv (builder, (const char **) general_terms);

  g_auto (GStrv) valid = g_strv_builder_end (builder);
  return hl_mistake_report (terms->context, HL_SPAN_PLACE (term->name), (const char *const *) valid,
                            _ ("There is no term “%.*s” here."), HL_SPAN_ARGS (term->name));
}

static gboolean
apply_term (Terms *terms, const Term *term)
{
  g_autofree char *name = hl_span_dup (term->name);
  struct perf_event_attr generic;

  if (g_strv_contains (general_terms, name))
    return apply_general (terms, term, name);
  if (terms->pmu == NULL)
    return report_unknown (terms, term);

  g_autofree char *format = hl_pmu_dup_file (terms->sources, terms->pmu, "format", name);
  if (format != NULL)
    return apply_format (terms, term, format);
  if (terms->in_alias || term->has_value)
    return report_unknown (terms, term);

  g_autofree char *definition = hl_pmu_dup_file (terms->sources, terms->pmu, "events", name);
  if (definition != NULL)
    return apply_alias (terms, term, name, definition);
  if (!hl_event_name_to_attr (name, &generic) || generic.type == PERF_TYPE_SOFTWARE
      || (generic.type != PERF_TYPE_RAW && !terms->part->in_core))
    return report_unknown (terms, term);
  hl_terms_apply_generic (&generic, terms->part);
  return TRUE;
}

static gboolean
apply_list (Terms *terms, HlSpan list)
{
  const char *end = hl_span_end (list), *comma;

  if (list.length == 0)
    return TRUE;
  for (const char *at = list.start; at <= end; at = comma + 1)
    {
      HlSpan text = hl_syntax_first_term (hl_span_between (at, end), &comma);
      const char *text_end = hl_span_end (text), *equals = hl_span_find (text, '=');
      Term term = {
        .name = hl_span_between (text.start, equals),
        .value = hl_span_between (MIN (equals + 1, text_end), text_end),
        .has_value = equals < text_end,
      };

      if (!apply_term (terms, &term))
        return FALSE;
    }
  return TRUE;
}

gboolean
hl_terms_apply (const HlParseContext *context, HlEventSources *sources, HlSpan list,
                gboolean of_pmu, HlEvent *event, HlEventPart *part)
{
  g_autoptr (GPtrArray) unfilled = g_ptr_array_new_with_free_func (g_free);
  Terms terms = { context, sources, event, part, of_pmu ? part->pmu : NULL, unfilled };

  if (!apply_list (&terms, list))
    return FALSE;
  if (unfilled->len > 0)
    return hl_mistake_report (context, HL_SPAN_PLACE (list), NULL,
                              _ ("This event needs a value for the term “%s”."),
                              (const char *) unfilled->pdata[0]);
  return TRUE;
}
