/* The outline of event text: lists, groups, terms and modifiers. Nothing here judges the text, so
 * an editor can use it on what is still being typed. */
#pragma once

#include "events/sources.h"
#include "events/span.h"

/* The first event or group of a list, up to the comma after it, which @separator then points to;
 * after the last one it points to the list's end. */
HlSpan hl_syntax_first_item (HlSpan list, const char **separator);

/* The same for the terms between an event's slashes. */
HlSpan hl_syntax_first_term (HlSpan terms, const char **separator);

typedef struct
{
  HlSpan head;      /* "cycles", "sched:sched_switch", "cpu", "mem:0x1000/8:w"; empty for "{…}" */
  HlSpan inside;    /* the terms, or a group's members */
  HlSpan modifiers; /* without the colon */
  const char *bare_end; /* where the item would end without its modifiers */
  char bracket;         /* '/' with terms, '{' for a group, else 0 */
  gboolean unclosed;
} HlItemSyntax;

HlItemSyntax hl_syntax_outline_item (HlEventSources *sources, HlSpan item);

/* One event or group, with other modifiers in place of those that it has. */
char *hl_syntax_dup_with_modifiers (HlEventSources *sources, const char *item,
                                    const char *modifiers);

static inline gboolean
hl_syntax_is_breakpoint (HlSpan head)
{
  return head.length >= 4 && strncmp (head.start, "mem:", 4) == 0;
}
