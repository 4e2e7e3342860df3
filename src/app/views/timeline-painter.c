#include "app/views/timeline-painter.h"

#include "app/views/paint.h"
#include "app/views/wording.h"
#include "app/waiting/state-painter.h"

#include <glib/gi18n.h>
#include <math.h>

#define NAMES_DIGITS 24
#define TICK_DIGITS 14
#define INDENT 10
#define GAP 8

HlTimelineGeometry
hl_timeline_measure (GtkWidget *widget, const HlActivity *activity)
{
  graphene_size_t font = hl_paint_get_font_size (widget);
  float width = gtk_widget_get_width (widget);
  float names_width = roundf (MIN (NAMES_DIGITS * font.width, width / 4));

  return (HlTimelineGeometry){
    .widget = widget,
    .activity = activity,
    .names_width = names_width,
    .plot_width = MAX (width - names_width, 1),
    .axis_height = font.height + 2,
    .first_lane_height = 2 * font.height,
    .lane_height = font.height + 1,
  };
}

float
hl_timeline_get_lane_y (const HlTimelineGeometry *geometry, guint lane)
{
  if (lane == 0)
    return geometry->axis_height;
  return geometry->axis_height + geometry->first_lane_height + (lane - 1) * geometry->lane_height;
}

const HlLane *
hl_timeline_get_lane_at (const HlTimelineGeometry *geometry, double y)
{
  for (guint i = 0; i < geometry->activity->n_lanes; i++)
    if (y >= hl_timeline_get_lane_y (geometry, i) && y < hl_timeline_get_lane_y (geometry, i + 1))
      return &geometry->activity->lanes[i];
  return NULL;
}

float
hl_timeline_get_x (const HlTimelineGeometry *geometry, guint64 time_ns)
{
  const HlActivity *activity = geometry->activity;
  double fraction =
      (double) (CLAMP (time_ns, activity->from_ns, activity->to_ns) - activity->from_ns)
      / (double) (activity->to_ns - activity->from_ns);

  return geometry->names_width + (float) round (fraction * geometry->plot_width);
}

guint64
hl_timeline_get_time (const HlTimelineGeometry *geometry, double x)
{
  const HlActivity *activity = geometry->activity;
  double fraction = CLAMP ((x - geometry->names_width) / geometry->plot_width, 0, 1);

  return activity->from_ns + (guint64) (fraction * (double) (activity->to_ns - activity->from_ns));
}

/* One, two or five times a power of ten. */
static guint64
choose_tick_step (const HlTimelineGeometry *geometry)
{
  double wanted_ns = (double) (geometry->activity->to_ns - geometry->activity->from_ns)
                     * TICK_DIGITS * hl_paint_get_font_size (geometry->widget).width
                     / geometry->plot_width;
  double power = pow (10, floor (log10 (CLAMP (wanted_ns, 1, 1e18))));

  return (guint64) (power * (wanted_ns > 5 * power ? 10 : wanted_ns > 2 * power ? 5 : 2));
}

static void
paint_axis (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot, PangoLayout *text)
{
  const HlActivity *activity = geometry->activity;
  const HlSnapshot *profile = activity->analysis->sides[HL_SIDE_CURRENT].snapshot;
  guint64 step_ns = choose_tick_step (geometry);
  guint64 origin_ns = MIN (profile->start_ns, activity->from_ns);
  guint64 first = (activity->from_ns - origin_ns + step_ns - 1) / step_ns;
  float right = geometry->names_width + geometry->plot_width;
  float bottom = hl_timeline_get_lane_y (geometry, activity->n_lanes);
  GdkRGBA rule = hl_paint_get_color (geometry->widget, NULL, 0.14f);
  float digit_width = hl_paint_get_font_size (geometry->widget).width;

  for (guint64 i = first; i <= (activity->to_ns - origin_ns) / step_ns; i++)
    {
      guint64 time_ns = origin_ns + i * step_ns;
      g_autofree char *label = hl_wording_dup_time (profile, time_ns, step_ns);
      float x = hl_timeline_get_x (geometry, time_ns);

      gtk_snapshot_append_color (snapshot, &rule, &GRAPHENE_RECT_INIT (x, 3, 1, bottom - 3));
      if (right - x > (g_utf8_strlen (label, -1) + 1) * digit_width)
        hl_paint_text (snapshot, text, label,
                       GRAPHENE_RECT_INIT (x + 4, 0, right - x - 4, geometry->axis_height),
                       PANGO_ALIGN_LEFT, hl_paint_get_dim_color (geometry->widget));
    }
}

static void
paint_bars (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot, const HlLane *lane,
            graphene_rect_t plot, double peak)
{
  const HlActivity *activity = geometry->activity;
  GdkRGBA color =
      hl_paint_get_color (geometry->widget, "accent_color", lane == activity->lanes ? 0.8f : 0.55f);
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &plot);

  for (guint i = 0; i < activity->n_buckets; i++)
    if (lane->periods[i] > 0)
      {
        guint64 from_ns = activity->from_ns + i * activity->bucket_ns;
        float left = hl_timeline_get_x (geometry, from_ns);
        float right = hl_timeline_get_x (geometry, from_ns + activity->bucket_ns);
        double height = MAX (round (lane->periods[i] / peak * plot.size.height), 1);

        cairo_rectangle (cr, left, plot.origin.y + plot.size.height - height, MAX (right - left, 1),
                         height);
      }
  gdk_cairo_set_source_rgba (cr, &color);
  cairo_fill (cr);
  cairo_destroy (cr);
}

/* A thread that has the name of its process, in a lane above, goes by something more telling. */
static char *
name_lane (const HlActivity *activity, const HlLane *lane)
{
  const HlLane *process = lane;

  while (process > activity->lanes && process->place.keys & HL_KEY_TID)
    process--;
  if (process == lane || process->place.comm != lane->place.comm)
    return hl_wording_dup_place (&lane->place, HL_NAME_SHORT);
  if (lane->place.tid == lane->place.pid)
    return g_strdup (_ ("Main thread"));
  return g_strdup_printf (_ ("Thread %d"), lane->place.tid);
}

static void
paint_lanes (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot, PangoLayout *text)
{
  const HlActivity *activity = geometry->activity;
  GdkRGBA ground = hl_paint_get_color (geometry->widget, NULL, 0.05f);
  double shared_peak = 0; /* the lanes below the first have one scale */

  for (guint i = 1; i < activity->n_lanes; i++)
    shared_peak = MAX (shared_peak, activity->lanes[i].peak);

  for (guint i = 0; i < activity->n_lanes; i++)
    {
      const HlLane *lane = &activity->lanes[i];
      g_autofree char *name = name_lane (activity, lane);
      float y = hl_timeline_get_lane_y (geometry, i);
      float height = hl_timeline_get_lane_y (geometry, i + 1) - y - 2;
      float indent = lane->depth * INDENT;
      graphene_rect_t plot =
          GRAPHENE_RECT_INIT (geometry->names_width, y, geometry->plot_width, height);

      hl_paint_text (snapshot, text, name,
                     GRAPHENE_RECT_INIT (indent, y, geometry->names_width - indent - GAP, height),
                     PANGO_ALIGN_LEFT,
                     i > 0 ? hl_paint_get_dim_color (geometry->widget)
                           : hl_paint_get_color (geometry->widget, NULL, 1));
      gtk_snapshot_append_color (snapshot, &ground, &plot);
      paint_bars (geometry, snapshot, lane, plot, i > 0 ? shared_peak : lane->peak);
      if (activity->stalls != NULL)
        hl_timeline_paint_waits (geometry, snapshot, lane, plot, i > 0 ? shared_peak : lane->peak);
    }
}

static void
paint_range (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot, HlTimeRange range)
{
  float left = hl_timeline_get_x (geometry, range.from_ns);
  float right = MAX (hl_timeline_get_x (geometry, range.to_ns), left + 2);
  float top = geometry->axis_height;
  float height = hl_timeline_get_lane_y (geometry, geometry->activity->n_lanes) - top;
  float end = geometry->names_width + geometry->plot_width;
  GdkRGBA veil = hl_paint_get_color (geometry->widget, "window_bg_color", 0.68f);

  gtk_snapshot_append_color (
      snapshot, &veil,
      &GRAPHENE_RECT_INIT (geometry->names_width, top, left - geometry->names_width, height));
  gtk_snapshot_append_color (snapshot, &veil,
                             &GRAPHENE_RECT_INIT (right, top, MAX (end - right, 0), height));
  hl_paint_outline (snapshot, GRAPHENE_RECT_INIT (left - 1, top - 2, right - left + 2, height + 2),
                    2, hl_paint_get_color (geometry->widget, NULL, 0.9f));
}

void
hl_timeline_paint (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot, HlTimeRange range)
{
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (geometry->widget, NULL);

  paint_lanes (geometry, snapshot, text);
  paint_axis (geometry, snapshot, text);
  if (geometry->activity->stalls != NULL)
    {
      hl_timeline_paint_stalls (geometry, snapshot);
      hl_timeline_paint_legend (geometry, snapshot, text);
    }
  if (range.to_ns != 0)
    paint_range (geometry, snapshot, range);
}
