/* Looks up what one event's name stands for. */
#pragma once

#include "events/event.h"
#include "events/syntax.h"

/* Appends to @events what @item names, with its terms applied: one event, or one for each
 * tracepoint that a pattern matches. Only a name= term sets their names. On failure, what was
 * appended is the caller's to remove. */
gboolean hl_resolve_item (const HlParseContext *context, HlEventSources *sources,
                          const HlItemSyntax *item, GPtrArray *events);
