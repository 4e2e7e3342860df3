/* The lanes of a timeline, on which the pointer and the keys set the document's range.
 *
 * Signal: menu (const HlPlace *, x, y). */
#pragma once

#include "app/document.h"
#include "query/charts/activity.h"

#include <gtk/gtk.h>

#define HL_TYPE_TIMELINE_CANVAS (hl_timeline_canvas_get_type ())
G_DECLARE_FINAL_TYPE (HlTimelineCanvas, hl_timeline_canvas, HL, TIMELINE_CANVAS, GtkWidget)

/* @document must outlive it. */
HlTimelineCanvas *hl_timeline_canvas_new (HlDocument *document);

/* Takes over @activity. */
void hl_timeline_canvas_set_activity (HlTimelineCanvas *self, HlActivity *activity);
