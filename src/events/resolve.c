#include "events/resolve.h"

#include "events/name.h"
#include "events/pmu.h"
#include "events/terms.h"

#include <fnmatch.h>
#include <glib/gi18n-lib.h>
#include <linux/hw_breakpoint.h>

typedef struct
{
  const HlParseContext *context;
  HlEventSources *sources;
  const HlItemSyntax *item;
  const char *name; /* the item's head */
  GPtrArray *events;
} Lookup;

static HlEvent *
add_event (const Lookup *lookup, guint n_parts)
{
  HlEvent *event = g_new0 (HlEvent, 1);

  event->scale = 1;
  event->n_parts = n_parts;
  event->parts = g_new0 (HlEventPart, n_parts);
  for (guint i = 0; i < n_parts; i++)
    event->parts[i].attr.size = sizeof (struct perf_event_attr);
  g_ptr_array_add (lookup->events, event);
  return event;
}

static gboolean
apply_terms (const Lookup *lookup, HlSpan terms, gboolean of_pmu, HlEvent *event)
{
  for (guint i = 0; i < event->n_parts; i++)
    if (!hl_terms_apply (lookup->context, lookup->sources, terms, of_pmu, event, &event->parts[i]))
      return FALSE;
  return TRUE;
}

static gboolean
apply_general_terms (const Lookup *lookup, HlEvent *event)
{
  return apply_terms (lookup, lookup->item->inside, FALSE, event);
}

/* An event with a part on each of @pmus, or NULL. */
static HlEvent *
add_pmu_event (const Lookup *lookup, GStrv pmus)
{
  HlEvent *event = add_event (lookup, g_strv_length (pmus));

  for (guint i = 0; i < event->n_parts; i++)
    {
      HlEventPart *part = &event->parts[i];
      g_autofree char *type = hl_pmu_dup_file (lookup->sources, pmus[i], NULL, "type");
      guint64 number;

      if (type == NULL || !g_ascii_string_to_unsigned (type, 10, 0, G_MAXUINT32, &number, NULL))
        {
          hl_mistake_report (lookup->context, HL_SPAN_PLACE (lookup->item->head), NULL,
                             _ ("The kernel gives no type for the PMU “%s”."), pmus[i]);
          return NULL;
        }
      part->attr.type = number;
      part->pmu = g_strdup (pmus[i]);
      part->cpus = hl_pmu_dup_file (lookup->sources, pmus[i], NULL, "cpus");
      part->in_core = part->cpus != NULL || number == PERF_TYPE_RAW;
      if (!part->in_core)
        {
          part->cpus = hl_pmu_dup_file (lookup->sources, pmus[i], NULL, "cpumask");
          event->system_wide |= part->cpus != NULL;
        }
    }
  return event;
}

static gboolean
resolve_generic (const Lookup *lookup, const struct perf_event_attr *generic)
{
  g_auto (GStrv) hybrid =
      generic->type != PERF_TYPE_SOFTWARE ? hl_pmus_dup_hybrid (lookup->sources) : NULL;
  HlEvent *event;

  if (hybrid == NULL || hybrid[0] == NULL)
    {
      event = add_event (lookup, 1);
      event->parts->attr.type = generic->type;
      event->parts->attr.config = generic->config;
      return apply_general_terms (lookup, event);
    }
  if ((event = add_pmu_event (lookup, hybrid)) == NULL)
    return FALSE;
  for (guint i = 0; i < event->n_parts; i++)
    hl_terms_apply_generic (generic, &event->parts[i]);
  return apply_general_terms (lookup, event);
}

static gboolean
resolve_pmu (const Lookup *lookup, GStrv pmus)
{
  /* Their attrs hold a pointer to a path or a symbol, which a term must never supply. */
  if (g_str_equal (pmus[0], "kprobe") || g_str_equal (pmus[0], "uprobe"))
    return hl_mistake_report (lookup->context, HL_SPAN_PLACE (lookup->item->head), NULL,
                              _ ("Define the probe in tracefs first, then name its tracepoint."));

  HlEvent *event = add_pmu_event (lookup, pmus);
  return event != NULL && apply_terms (lookup, lookup->item->inside, TRUE, event);
}

static gboolean
resolve_alias (const Lookup *lookup, GStrv pmus)
{
  HlEvent *event = add_pmu_event (lookup, pmus);

  return event != NULL && apply_terms (lookup, lookup->item->head, TRUE, event)
         && apply_terms (lookup, lookup->item->inside, TRUE, event);
}

static gboolean
parse_access (const Lookup *lookup, HlSpan access, struct perf_event_attr *attr)
{
  static const char *const spellings[] = { "r", "w", "rw", "wr", "x", NULL };
  static const guint32 types[] = { HW_BREAKPOINT_R, HW_BREAKPOINT_W, HW_BREAKPOINT_RW,
                                   HW_BREAKPOINT_RW, HW_BREAKPOINT_X };

  for (guint i = 0; spellings[i] != NULL; i++)
    if (hl_span_equal (access, spellings[i]))
      {
        attr->bp_type = types[i];
        return TRUE;
      }
  return hl_mistake_report (lookup->context, HL_SPAN_PLACE (access), spellings,
                            _ ("A breakpoint watches r, w, rw or x."));
}

static gboolean
resolve_breakpoint (const Lookup *lookup)
{
  HlSpan head = lookup->item->head;
  const char *end = hl_span_end (head), *start = head.start + strlen ("mem:");
  const char *colon = hl_span_find (hl_span_between (start, end), ':');
  const char *slash = hl_span_find ((HlSpan){ start, colon - start }, '/');
  HlEvent *event = add_event (lookup, 1);
  struct perf_event_attr *attr = &event->parts->attr;
  guint64 address, length;

  attr->type = PERF_TYPE_BREAKPOINT;
  attr->sample_period = 1;
  attr->bp_type = HW_BREAKPOINT_RW;
  if (!hl_span_to_number (hl_span_between (start, slash), &address))
    return hl_mistake_report (lookup->context, start, slash - start, NULL,
                              _ ("A breakpoint needs an address, such as mem:0x401000."));
  if (colon < end && !parse_access (lookup, hl_span_between (colon + 1, end), attr))
    return FALSE;

  length = HW_BREAKPOINT_LEN_4;
#ifdef __x86_64__
  if (attr->bp_type == HW_BREAKPOINT_X)
    length = sizeof (long);
#endif
  if (slash < colon
      && (!hl_span_to_number (hl_span_between (slash + 1, colon), &length) || length < 1
          || length > HW_BREAKPOINT_LEN_8))
    return hl_mistake_report (lookup->context, slash + 1, colon - slash - 1, NULL,
                              _ ("A breakpoint is 1 to 8 bytes long."));
  attr->bp_addr = address;
  attr->bp_len = length;
  return apply_general_terms (lookup, event);
}

static gboolean
add_tracepoint (const Lookup *lookup, const char *name)
{
  const char *format = hl_event_sources_get_format (lookup->sources, name);
  const char *id = format != NULL ? strstr (format, "\nID:") : NULL;
  HlEvent *event = add_event (lookup, 1);

  event->tracepoint = g_strdup (name);
  event->unresolved = id == NULL;
  event->parts->attr.type = PERF_TYPE_TRACEPOINT;
  event->parts->attr.config = id != NULL ? g_ascii_strtoull (id + strlen ("\nID:"), NULL, 10) : 0;
  event->parts->attr.sample_period = 1;
  return apply_general_terms (lookup, event);
}

static GStrv
dup_valid_names (const Lookup *lookup)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_auto (GStrv) caches = hl_cache_events_dup_names ();
  g_auto (GStrv) pmus = hl_pmus_dup_names (lookup->sources);
  const char *const *tracepoints = hl_event_sources_get_tracepoints (lookup->sources);

  for (const HlGenericEvent *event = hl_generic_events_get (); event->name != NULL; event++)
    g_strv_builder_add_many (names, event->name, event->alias, NULL);
  g_strv_builder_addv (names, (const char **) caches);
  for (char **pmu = pmus; *pmu != NULL; pmu++)
    {
      g_auto (GStrv) aliases = hl_pmu_dup_aliases (lookup->sources, *pmu);

      g_strv_builder_addv (names, (const char **) aliases);
    }
  if (lookup->item->bracket == '/')
    g_strv_builder_addv (names, (const char **) pmus);
  if (tracepoints != NULL)
    g_strv_builder_addv (names, (const char **) tracepoints);
  return g_strv_builder_end (names);
}

static gboolean
report_unknown (const Lookup *lookup, HlSpan word)
{
  g_auto (GStrv) valid = dup_valid_names (lookup);

  return hl_mistake_report (lookup->context, HL_SPAN_PLACE (word), (const char *const *) valid,
                            _ ("There is no event called “%.*s”."), HL_SPAN_ARGS (word));
}

static gboolean
is_slip_of_generic (HlSpan word)
{
  for (const HlGenericEvent *event = hl_generic_events_get (); event->name != NULL; event++)
    if (hl_mistake_is_slip (HL_SPAN_PLACE (word), event->name))
      return TRUE;
  return FALSE;
}

static gboolean
resolve_tracepoints (const Lookup *lookup)
{
  HlSpan head = lookup->item->head;
  guint n_before = lookup->events->len;

  if (hl_event_sources_get_format (lookup->sources, lookup->name) != NULL)
    return add_tracepoint (lookup, lookup->name);

  const char *const *names = hl_event_sources_get_tracepoints (lookup->sources);
  const char *last_part = strchr (lookup->name, ':') + 1;
  gboolean spells_modifiers = last_part[strspn (last_part, "ukhGHIpPDeWS")] == '\0';
  HlSpan first_part = hl_span_between (head.start, hl_span_find (head, ':'));

  /* Only the helper can tell, but "cylces:u" is not worth a password. */
  if (names == NULL)
    return spells_modifiers && is_slip_of_generic (first_part)
               ? report_unknown (lookup, first_part)
               : add_tracepoint (lookup, lookup->name);

  for (; *names != NULL && lookup->events->len <= HL_MAX_EVENTS; names++)
    if (fnmatch (lookup->name, *names, 0) == 0 && !add_tracepoint (lookup, *names))
      return FALSE;
  if (lookup->events->len > n_before)
    return TRUE;
  return report_unknown (lookup, spells_modifiers ? first_part : head);
}

gboolean
hl_resolve_item (const HlParseContext *context, HlEventSources *sources, const HlItemSyntax *item,
                 GPtrArray *events)
{
  g_autofree char *name = hl_span_dup (item->head);
  Lookup lookup = { context, sources, item, name, events };
  struct perf_event_attr generic;

  if (item->head.length == 0)
    return hl_mistake_report (context, item->head.start, 0, NULL, _ ("An event is missing."));
  if (hl_syntax_is_breakpoint (item->head))
    return resolve_breakpoint (&lookup);
  if (strchr (name, ':') != NULL)
    return resolve_tracepoints (&lookup);
  if (hl_event_name_to_attr (name, &generic))
    return resolve_generic (&lookup, &generic);

  g_auto (GStrv) pmus = hl_pmus_dup_matching (sources, name);
  if (item->bracket == '/' && pmus[0] != NULL)
    return resolve_pmu (&lookup, pmus);

  g_auto (GStrv) owners = hl_pmus_dup_with_alias (sources, name);
  if (owners[0] != NULL)
    return resolve_alias (&lookup, owners);
  return report_unknown (&lookup, item->head);
}
