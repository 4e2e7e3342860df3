#include "events/event.h"

#include "base/text.h"
#include "events/modifiers.h"
#include "events/resolve.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  HlParseContext context;
  HlEventSources *sources;
  GPtrArray *events;
} Parser;

typedef struct
{
  guint leader;
  HlSpan modifiers;
} Group;

static void
event_free (gpointer data)
{
  HlEvent *event = data;

  for (guint i = 0; i < event->n_parts; i++)
    {
      g_free (event->parts[i].pmu);
      g_free (event->parts[i].cpus);
    }
  g_free (event->parts);
  g_free (event->name);
  g_free (event->tracepoint);
  g_free (event->unit);
  g_clear_pointer (&event->filter, hl_filter_free);
  g_free (event);
}

GPtrArray *
hl_events_new (void)
{
  return g_ptr_array_new_with_free_func (event_free);
}

/* As typed, but with the tracepoint that a pattern found, and with the group's modifiers. */
static char *
dup_name (const HlEvent *event, HlSpan text, const HlItemSyntax *item, HlSpan group_modifiers)
{
  GString *name = g_string_new_len (text.start, text.length);

  if (event->tracepoint != NULL)
    {
      g_string_erase (name, 0, item->head.length);
      g_string_prepend (name, event->tracepoint);
    }
  if (group_modifiers.length > 0 && item->modifiers.length == 0 && item->bracket == 0)
    g_string_append_c (name, ':');
  for (int i = 0; i < group_modifiers.length; i++)
    {
      char letter = group_modifiers.start[i];

      if (letter == 'p' || hl_span_find (item->modifiers, letter) == hl_span_end (item->modifiers))
        g_string_append_c (name, letter);
    }
  return g_string_free (name, FALSE);
}

static gboolean
parse_event (Parser *parser, HlSpan text, const HlItemSyntax *item, const Group *group)
{
  HlSpan group_modifiers = group != NULL ? group->modifiers : (HlSpan){ text.start, 0 };
  guint first = parser->events->len;

  if (!hl_resolve_item (&parser->context, parser->sources, item, parser->events)
      || !hl_modifiers_check (&parser->context, item->modifiers))
    return FALSE;
  if (parser->events->len > HL_MAX_EVENTS)
    return hl_mistake_report (&parser->context, HL_SPAN_PLACE (text), NULL,
                              _ ("This makes more events than the limit of %d."), HL_MAX_EVENTS);

  for (guint i = first; i < parser->events->len; i++)
    {
      HlEvent *event = parser->events->pdata[i];
      g_autofree char *name =
          event->name != NULL ? event->name : dup_name (event, text, item, group_modifiers);

      event->name = hl_text_dup_printable (name, -1);
      event->leader = group != NULL ? group->leader : i;
      if (!hl_modifiers_apply (&parser->context, item->modifiers, group_modifiers,
                               event->leader == i, event))
        return FALSE;
    }
  return TRUE;
}

static gboolean parse_list (Parser *parser, HlSpan list, const Group *group);

static gboolean
parse_group (Parser *parser, const HlItemSyntax *item)
{
  Group group = { parser->events->len, item->modifiers };
  gboolean weak = FALSE, sample_read = FALSE;

  if (!hl_modifiers_check (&parser->context, item->modifiers)
      || !parse_list (parser, item->inside, &group))
    return FALSE;

  /* These two describe the whole group, wherever they were typed. */
  for (guint i = group.leader; i < parser->events->len; i++)
    {
      weak |= ((HlEvent *) parser->events->pdata[i])->weak;
      sample_read |= ((HlEvent *) parser->events->pdata[i])->sample_read;
    }
  for (guint i = group.leader; i < parser->events->len; i++)
    {
      ((HlEvent *) parser->events->pdata[i])->weak = weak;
      ((HlEvent *) parser->events->pdata[i])->sample_read = sample_read;
    }
  return TRUE;
}

static gboolean
parse_item (Parser *parser, HlSpan text, const Group *group)
{
  HlItemSyntax item = hl_syntax_outline_item (parser->sources, text);

  if (item.unclosed)
    return hl_mistake_report (&parser->context, hl_span_end (text), 0, NULL,
                              _ ("The closing “%c” is missing."), item.bracket == '{' ? '}' : '/');
  if (item.modifiers.length == 0 && item.bare_end < hl_span_end (text))
    return hl_mistake_report (&parser->context, hl_span_end (text), 0, NULL,
                              _ ("A modifier must follow the colon."));
  if (item.bracket != '{')
    return parse_event (parser, text, &item, group);
  if (group != NULL)
    return hl_mistake_report (&parser->context, HL_SPAN_PLACE (text), NULL,
                              _ ("A group cannot hold another group."));
  return parse_group (parser, &item);
}

static gboolean
parse_list (Parser *parser, HlSpan list, const Group *group)
{
  const char *end = hl_span_end (list), *comma;

  for (const char *at = list.start; at <= end; at = comma + 1)
    if (!parse_item (parser, hl_syntax_first_item (hl_span_between (at, end), &comma), group))
      return FALSE;
  return TRUE;
}

static gboolean
add_filter (HlEvent *event, HlEventSources *sources, const char *text, GError **error)
{
  if (event->tracepoint != NULL)
    event->filter = hl_filter_new_for_tracepoint (
        text, event->name, hl_event_sources_get_format (sources, event->tracepoint), error);
  else
    event->filter = hl_filter_new_for_samples (text, event->name, error);
  if (event->filter == NULL)
    return FALSE;
  for (guint i = 0; i < event->n_parts; i++)
    event->parts[i].attr.sample_type |= hl_filter_get_sample_type (event->filter);
  return TRUE;
}

gboolean
hl_events_parse (GPtrArray *events, HlEventSources *sources, const char *text, const char *filter,
                 GError **error)
{
  Parser parser = { { HL_EVENT_ERROR_EVENT, text, NULL, error }, sources, events };
  gsize length = strlen (text);
  guint first = events->len;

  if (length > HL_MAX_EVENT_TEXT)
    return hl_mistake_report (&parser.context, text + HL_MAX_EVENT_TEXT, 0, NULL,
                              _ ("The text is longer than the limit of %d bytes."),
                              HL_MAX_EVENT_TEXT);

  gboolean ok = parse_list (&parser, hl_span_between (text, text + length), NULL);
  if (filter != NULL && filter[0] != '\0')
    for (guint i = first; ok && i < events->len; i++)
      ok = add_filter (events->pdata[i], sources, filter, error);
  if (!ok)
    g_ptr_array_set_size (events, first);
  return ok;
}

void
hl_events_restrict_to_user (GPtrArray *events, guint32 uid)
{
  for (guint i = 0; i < events->len; i++)
    {
      HlEvent *event = events->pdata[i];

      event->filter =
          hl_filter_add_user (event->filter, uid, event->name, event->tracepoint != NULL);
    }
}
