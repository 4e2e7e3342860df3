#include "events/syntax.h"

#include "events/name.h"
#include "events/pmu.h"

/* The first @wanted character that is not between single quotes, or the end. */
static const char *
find_unquoted (const char *at, const char *end, char wanted)
{
  for (gboolean quoted = FALSE; at < end && (quoted || *at != wanted); at++)
    quoted ^= *at == '\'';
  return at;
}

/* A slash opens terms, unless it comes before a breakpoint's length. */
static gboolean
opens_terms (const char *event, const char *at)
{
  return *at == '/'
         && !(hl_syntax_is_breakpoint (hl_span_between (event, at)) && g_ascii_isdigit (at[1]));
}

/* The first @wanted character that is outside all terms and inner groups, or the end. */
static const char *
find_outermost (const char *at, const char *end, char wanted)
{
  const char *event = at;

  for (guint depth = 0; at < end && (depth > 0 || *at != wanted); at++)
    {
      if (opens_terms (event, at) && (at = find_unquoted (at + 1, end, '/')) == end)
        break;
      if (*at == '{' || *at == ',')
        event = at + 1;
      depth += *at == '{';
      depth -= *at == '}' && depth > 0;
    }
  return at;
}

HlSpan
hl_syntax_first_item (HlSpan list, const char **separator)
{
  *separator = find_outermost (list.start, hl_span_end (list), ',');
  return hl_span_between (list.start, *separator);
}

HlSpan
hl_syntax_first_term (HlSpan terms, const char **separator)
{
  *separator = find_unquoted (terms.start, hl_span_end (terms), ',');
  return hl_span_between (terms.start, *separator);
}

static const char *
find_colon_after (const char *colon, const char *end)
{
  return colon < end ? hl_span_find (hl_span_between (colon + 1, end), ':') : end;
}

static gboolean
names_event (HlEventSources *sources, HlSpan word)
{
  g_autofree char *name = hl_span_dup (word);
  struct perf_event_attr attr;

  if (hl_event_name_to_attr (name, &attr))
    return TRUE;

  g_auto (GStrv) pmus = hl_pmus_dup_with_alias (sources, name);
  return pmus[0] != NULL;
}

static gboolean
names_tracepoint (HlEventSources *sources, HlSpan words)
{
  g_autofree char *name = hl_span_dup (words);

  return hl_event_sources_get_format (sources, name) != NULL;
}

/* Colons join a tracepoint's or a breakpoint's parts, and also lead to the modifiers. */
static const char *
find_end_of_name (HlEventSources *sources, HlSpan item)
{
  const char *end = hl_span_end (item);
  const char *first = hl_span_find (item, ':'), *second = find_colon_after (first, end);

  if (first == end)
    return end;
  if (hl_syntax_is_breakpoint (item))
    return second + 1 < end && strchr ("rwx", second[1]) ? find_colon_after (second, end) : second;
  if (names_event (sources, hl_span_between (item.start, first))
      && !names_tracepoint (sources, hl_span_between (item.start, second)))
    return first;
  return second;
}

HlItemSyntax
hl_syntax_outline_item (HlEventSources *sources, HlSpan item)
{
  const char *end = hl_span_end (item), *open = item.start;
  HlItemSyntax outline = { .inside = { end, 0 } };

  while (open < end && *open != '{' && !opens_terms (item.start, open))
    open++;
  if (open < end)
    {
      const char *close =
          *open == '{' ? find_outermost (open + 1, end, '}') : find_unquoted (open + 1, end, '/');

      outline.head = hl_span_between (item.start, open);
      outline.inside = hl_span_between (open + 1, close);
      outline.bracket = *open;
      outline.unclosed = close == end;
      outline.bare_end = MIN (close + 1, end);
    }
  else
    {
      outline.bare_end = find_end_of_name (sources, item);
      outline.head = hl_span_between (item.start, outline.bare_end);
    }

  outline.modifiers = hl_span_between (outline.bare_end, end);
  if (outline.modifiers.length > 0 && outline.modifiers.start[0] == ':')
    outline.modifiers = hl_span_between (outline.modifiers.start + 1, end);
  return outline;
}

char *
hl_syntax_dup_with_modifiers (HlEventSources *sources, const char *item, const char *modifiers)
{
  HlSpan span = hl_span_between (item, item + strlen (item));
  HlItemSyntax outline = hl_syntax_outline_item (sources, span);
  gboolean needs_colon = outline.bracket != '/' && modifiers[0] != '\0';

  return g_strdup_printf ("%.*s%s%s", (int) (outline.bare_end - span.start), span.start,
                          needs_colon ? ":" : "", modifiers);
}
