/* Thread states and stalls on a timeline whose activity has them. */
#pragma once

#include "app/views/timeline-painter.h"

/* What goes on top of the bars of running time in @plot, whose full height is @peak. */
void hl_timeline_paint_waits (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot,
                              const HlLane *lane, graphene_rect_t plot, double peak);

/* The marks of the stalls, and the legend in the row below the lanes. */
void hl_timeline_paint_stalls (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot);
void hl_timeline_paint_legend (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot,
                               PangoLayout *text);

const HlStall *hl_timeline_get_stall_at (const HlTimelineGeometry *geometry, double x, double y);
