/* Where the parts of a timeline go, and how they look. */
#pragma once

#include "query/charts/activity.h"

#include <gtk/gtk.h>

typedef struct
{
  guint64 from_ns, to_ns; /* @to_ns excluded; both 0 for none */
} HlTimeRange;

/* The axis is on top, with the lanes below it and their names to the left. */
typedef struct
{
  GtkWidget *widget;
  const HlActivity *activity;
  float names_width, plot_width;
  float axis_height, first_lane_height, lane_height;
} HlTimelineGeometry;

HlTimelineGeometry hl_timeline_measure (GtkWidget *widget, const HlActivity *activity);

/* The top of a lane; for the number of lanes, the bottom of the last. */
float hl_timeline_get_lane_y (const HlTimelineGeometry *geometry, guint lane);
const HlLane *hl_timeline_get_lane_at (const HlTimelineGeometry *geometry, double y);

/* Both stay within the plot. */
float hl_timeline_get_x (const HlTimelineGeometry *geometry, guint64 time_ns);
guint64 hl_timeline_get_time (const HlTimelineGeometry *geometry, double x);

void hl_timeline_paint (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot,
                        HlTimeRange range);
