/* The catalogue of events, searchable. */
#pragma once

#include "events/sources.h"

#include <gtk/gtk.h>

/* Emits "chosen" with an event's text. Where tracepoints are missing it offers "setup.unlock". */
#define HL_TYPE_EVENT_PICKER (hl_event_picker_get_type ())
G_DECLARE_FINAL_TYPE (HlEventPicker, hl_event_picker, HL, EVENT_PICKER, GtkBox)

/* Lists the events of @sources, which must outlive the picker. */
void hl_event_picker_fill (HlEventPicker *self, HlEventSources *sources);
