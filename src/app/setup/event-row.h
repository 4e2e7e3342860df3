/* One chosen event or group, with its filter and the switches for its modifiers. */
#pragma once

#include "events/sources.h"

#include <adwaita.h>

/* Emits "changed" after an edit, and "removed" when it asks to be. */
#define HL_TYPE_EVENT_ROW (hl_event_row_get_type ())
G_DECLARE_FINAL_TYPE (HlEventRow, hl_event_row, HL, EVENT_ROW, AdwExpanderRow)

/* @sources must outlive the row. */
HlEventRow *hl_event_row_new (HlEventSources *sources);

void hl_event_row_set (HlEventRow *self, const char *event, const char *filter);
/* For when its sources have learned more. */
void hl_event_row_validate (HlEventRow *self);
const char *hl_event_row_get_event (HlEventRow *self);
const char *hl_event_row_get_filter (HlEventRow *self);
