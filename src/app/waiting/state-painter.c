#include "app/waiting/state-painter.h"

#include "app/views/paint.h"

#include <glib/gi18n.h>
#include <math.h>

#define HATCH_PERIOD 4
#define MARK_THICKNESS 2
#define MARK_REACH 2
#define SWATCH_WIDTH 14
#define GAP 5

/* Each state has a shape as well as a colour: running is solid, preempted hatched, blocked a line,
 * and a stall a bracket. */
static void
fill_hatched (GtkWidget *widget, cairo_t *cr, graphene_rect_t box)
{
  GdkRGBA color = hl_paint_get_color (widget, "warning_color", 0.9f);

  cairo_save (cr);
  cairo_clip (cr);
  gdk_cairo_set_source_rgba (cr, &color);
  cairo_paint_with_alpha (cr, 0.25);
  for (int x = (int) -box.size.height; x < (int) box.size.width; x += HATCH_PERIOD)
    {
      cairo_move_to (cr, box.origin.x + x, box.origin.y + box.size.height);
      cairo_rel_line_to (cr, box.size.height, -box.size.height);
    }
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  cairo_restore (cr);
}

static void
add_blocked_line (cairo_t *cr, graphene_rect_t plot, float left, float right)
{
  cairo_rectangle (cr, left, plot.origin.y + floorf (plot.size.height / 2), MAX (right - left, 1),
                   1);
}

static void
fill_blocked (GtkWidget *widget, cairo_t *cr)
{
  GdkRGBA color = hl_paint_get_dim_color (widget);

  gdk_cairo_set_source_rgba (cr, &color);
  cairo_fill (cr);
}

static void
paint_bracket (GtkWidget *widget, GtkSnapshot *snapshot, graphene_rect_t box)
{
  GdkRGBA color = hl_paint_get_color (widget, "error_color", 1);
  float x = box.origin.x, y = box.origin.y, right = x + box.size.width;

  gtk_snapshot_append_color (snapshot, &color,
                             &GRAPHENE_RECT_INIT (x, y, box.size.width, MARK_THICKNESS));
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y, 1, box.size.height));
  gtk_snapshot_append_color (snapshot, &color,
                             &GRAPHENE_RECT_INIT (right - 1, y, 1, box.size.height));
}

static float
get_bucket_x (const HlTimelineGeometry *geometry, guint bucket)
{
  return hl_timeline_get_x (geometry,
                            geometry->activity->from_ns + bucket * geometry->activity->bucket_ns);
}

void
hl_timeline_paint_waits (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot,
                         const HlLane *lane, graphene_rect_t plot, double peak)
{
  const double *blocked_ns = lane->waits_ns[HL_THREAD_BLOCKED];
  const double *preempted_ns = lane->waits_ns[HL_THREAD_PREEMPTED];
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &plot);

  /* The line would only cross out a bar that reaches it. */
  for (guint i = 0; i < geometry->activity->n_buckets; i++)
    if (blocked_ns[i] > 0 && lane->periods[i] + preempted_ns[i] < peak / 2)
      add_blocked_line (cr, plot, get_bucket_x (geometry, i), get_bucket_x (geometry, i + 1));
  fill_blocked (geometry->widget, cr);

  for (guint i = 0; i < geometry->activity->n_buckets; i++)
    {
      double below = round (lane->periods[i] / peak * plot.size.height);
      double height = round (preempted_ns[i] / peak * plot.size.height);
      float left = get_bucket_x (geometry, i);

      if (height > 0)
        cairo_rectangle (cr, left, plot.origin.y + plot.size.height - below - height,
                         MAX (get_bucket_x (geometry, i + 1) - left, 1), height);
    }
  fill_hatched (geometry->widget, cr, plot);
  cairo_destroy (cr);
}

/* Its thread's lane, else its process's, else that of everything. */
static guint
find_lane (const HlActivity *activity, const HlStall *stall)
{
  guint found = 0;

  for (guint i = 0; i < activity->n_lanes; i++)
    {
      const HlPlace *place = &activity->lanes[i].place;

      if (place->pid == stall->task.pid
          && (!(place->keys & HL_KEY_TID) || place->tid == stall->task.tid))
        found = i;
    }
  return found;
}

static gboolean
find_mark (const HlTimelineGeometry *geometry, const HlStall *stall, graphene_rect_t *box)
{
  const HlActivity *activity = geometry->activity;
  guint lane = find_lane (activity, stall);
  float left = hl_timeline_get_x (geometry, stall->from_ns);
  float top = hl_timeline_get_lane_y (geometry, lane);

  *box = GRAPHENE_RECT_INIT (left, top, MAX (hl_timeline_get_x (geometry, stall->to_ns) - left, 2),
                             hl_timeline_get_lane_y (geometry, lane + 1) - top - 2);
  return stall->to_ns > activity->from_ns && stall->from_ns < activity->to_ns;
}

void
hl_timeline_paint_stalls (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot)
{
  const HlStalls *stalls = geometry->activity->stalls;
  graphene_rect_t box;

  for (guint i = 0; i < stalls->n_stalls; i++)
    if (find_mark (geometry, &stalls->stalls[i], &box))
      paint_bracket (geometry->widget, snapshot, box);
}

const HlStall *
hl_timeline_get_stall_at (const HlTimelineGeometry *geometry, double x, double y)
{
  const HlStalls *stalls = geometry->activity->stalls;
  graphene_rect_t box;

  for (guint i = 0; stalls != NULL && i < stalls->n_stalls; i++)
    if (find_mark (geometry, &stalls->stalls[i], &box)
        && graphene_rect_contains_point (graphene_rect_inset (&box, -MARK_REACH, 0),
                                         &GRAPHENE_POINT_INIT ((float) x, (float) y)))
      return &stalls->stalls[i];
  return NULL;
}

static void
paint_swatch (GtkWidget *widget, GtkSnapshot *snapshot, HlThreadState state, graphene_rect_t box)
{
  GdkRGBA accent = hl_paint_get_color (widget, "accent_color", 0.8f);
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &box);

  if (state == HL_THREAD_RUNNING)
    {
      gdk_cairo_set_source_rgba (cr, &accent);
      cairo_paint (cr);
    }
  else if (state == HL_THREAD_PREEMPTED)
    {
      cairo_rectangle (cr, box.origin.x, box.origin.y, box.size.width, box.size.height);
      fill_hatched (widget, cr, box);
    }
  else
    {
      add_blocked_line (cr, box, box.origin.x, box.origin.x + box.size.width);
      fill_blocked (widget, cr);
    }
  cairo_destroy (cr);
}

void
hl_timeline_paint_legend (const HlTimelineGeometry *geometry, GtkSnapshot *snapshot,
                          PangoLayout *text)
{
  float y = hl_timeline_get_lane_y (geometry, geometry->activity->n_lanes);
  float x = geometry->names_width, right = x + geometry->plot_width;

  /* After the states comes the stall's mark. */
  for (HlThreadState state = 0; state <= HL_N_THREAD_STATES; state++)
    {
      graphene_rect_t box = GRAPHENE_RECT_INIT (x, y + 3, SWATCH_WIDTH, geometry->lane_height - 6);

      if (state < HL_N_THREAD_STATES)
        paint_swatch (geometry->widget, snapshot, state, box);
      else
        paint_bracket (geometry->widget, snapshot, box);
      x += SWATCH_WIDTH + GAP;
      x += roundf (hl_paint_text (
               snapshot, text,
               state < HL_N_THREAD_STATES ? hl_thread_state_get_name (state) : _ ("Stall"),
               GRAPHENE_RECT_INIT (x, y, MAX (right - x, 0), geometry->lane_height),
               PANGO_ALIGN_LEFT, hl_paint_get_dim_color (geometry->widget)))
           + 3 * GAP;
    }
}
