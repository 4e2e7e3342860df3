/* The letters after an event's name. */
#pragma once

#include "events/event.h"
#include "events/span.h"

gboolean hl_modifiers_check (const HlParseContext *context, HlSpan modifiers);

/* Applies an event's @own checked modifiers together with its @group's, which may be empty. */
gboolean hl_modifiers_apply (const HlParseContext *context, HlSpan own, HlSpan group,
                             gboolean leads, HlEvent *event);
