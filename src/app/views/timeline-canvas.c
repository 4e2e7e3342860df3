#include "app/views/timeline-canvas.h"

#include "app/views/timeline-painter.h"
#include "app/views/wording.h"
#include "app/waiting/stall-list.h"
#include "app/waiting/state-painter.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_DRAG 3
#define EDGE_REACH 5
#define N_KEY_STEPS 50

struct _HlTimelineCanvas
{
  GtkWidget parent_instance;

  HlDocument *document;
  HlActivity *activity;

  gboolean dragging;
  guint64 anchor_ns; /* the end of the range that stays */
  HlTimeRange dragged;
};

G_DEFINE_FINAL_TYPE (HlTimelineCanvas, hl_timeline_canvas, GTK_TYPE_WIDGET)

static guint menu_signal;

static gboolean
has_lanes (HlTimelineCanvas *self)
{
  return self->activity != NULL && self->activity->n_lanes > 0;
}

static HlTimelineGeometry
get_geometry (HlTimelineCanvas *self)
{
  return hl_timeline_measure (GTK_WIDGET (self), self->activity);
}

static HlTimeRange
get_range (HlTimelineCanvas *self)
{
  const HlQuery *query = hl_document_get_query (self->document);

  return self->dragging ? self->dragged : (HlTimeRange){ query->from_ns, query->to_ns };
}

static void
set_range (HlTimelineCanvas *self, HlTimeRange range)
{
  HlQuery query = *hl_document_get_query (self->document);

  query.from_ns = range.from_ns;
  query.to_ns = range.to_ns;
  hl_document_set_query (self->document, &query);
}

static void
hl_timeline_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HlTimelineCanvas *self = HL_TIMELINE_CANVAS (widget);
  HlTimelineGeometry geometry = get_geometry (self);

  if (has_lanes (self))
    hl_timeline_paint (&geometry, snapshot, get_range (self));
}

static void
hl_timeline_canvas_measure (GtkWidget *widget, GtkOrientation orientation, int for_size,
                            int *minimum, int *natural, int *minimum_baseline,
                            int *natural_baseline)
{
  HlTimelineCanvas *self = HL_TIMELINE_CANVAS (widget);
  HlTimelineGeometry geometry = get_geometry (self);

  /* Thread states have a legend, as high as a lane. */
  guint n_rows = has_lanes (self) ? self->activity->n_lanes + (self->activity->stalls != NULL) : 1;

  if (orientation == GTK_ORIENTATION_VERTICAL)
    *minimum = *natural = (int) hl_timeline_get_lane_y (&geometry, n_rows);
}

static char *
describe_lane (HlTimelineCanvas *self, const HlLane *lane)
{
  g_autofree char *name = hl_wording_dup_place (&lane->place, HL_NAME_FULL);
  g_autofree char *amount =
      self->activity->stalls != NULL
          ? hl_thread_states_dup_text (lane->states_ns)
          : hl_wording_dup_amount (self->activity->analysis, HL_SIDE_CURRENT, lane->total.period);

  /* Translators: a process or thread, and its time or count. */
  return g_strdup_printf (_ ("%s: %s"), name, amount);
}

static gboolean
hl_timeline_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard,
                                  GtkTooltip *tooltip)
{
  HlTimelineCanvas *self = HL_TIMELINE_CANVAS (widget);
  HlTimelineGeometry geometry = get_geometry (self);
  const HlLane *lane = has_lanes (self) ? hl_timeline_get_lane_at (&geometry, y) : NULL;

  if (lane == NULL || self->dragging)
    return FALSE;

  const HlStall *stall = hl_timeline_get_stall_at (&geometry, x, y);
  g_autofree char *description =
      stall != NULL ? hl_wording_dup_stall (hl_document_get_snapshot (self->document), stall)
                    : describe_lane (self, lane);
  g_autofree char *text = g_strjoin (
      "\n", description,
      stall != NULL ? _ ("Click to select this stall") : _ ("Drag to select a range"), NULL);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
announce (HlTimelineCanvas *self)
{
  g_autoptr (GString) label = g_string_new (_ ("Timeline"));
  HlTimeRange range = get_range (self);

  if (range.to_ns != 0)
    {
      g_autofree char *text = hl_wording_dup_range (hl_document_get_snapshot (self->document),
                                                    range.from_ns, range.to_ns);
      g_string_append_printf (label, ", %s", text);
    }
  for (guint i = 0; has_lanes (self) && i < self->activity->n_lanes; i++)
    {
      g_autofree char *text = describe_lane (self, &self->activity->lanes[i]);
      g_string_append_printf (label, ", %s", text);
    }
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label->str,
                                  -1);
}

/* If @x is on an edge of the range, gives the time of the other one. */
static gboolean
find_opposite_edge (HlTimelineCanvas *self, double x, guint64 *time_ns)
{
  HlTimelineGeometry geometry = get_geometry (self);
  HlTimeRange range = get_range (self);

  if (range.to_ns == 0 || !has_lanes (self))
    return FALSE;

  double to_start = fabs (x - hl_timeline_get_x (&geometry, range.from_ns));
  double to_end = fabs (x - hl_timeline_get_x (&geometry, range.to_ns));
  *time_ns = to_start < to_end ? range.to_ns : range.from_ns;
  return MIN (to_start, to_end) <= EDGE_REACH;
}

static void
on_motion (HlTimelineCanvas *self, double x, double y)
{
  guint64 time_ns;
  const char *in_plot = find_opposite_edge (self, x, &time_ns) ? "col-resize" : "text";

  gtk_widget_set_cursor_from_name (GTK_WIDGET (self),
                                   x >= get_geometry (self).names_width ? in_plot : NULL);
}

static void
on_drag_begin (HlTimelineCanvas *self, double x, double y, GtkGesture *drag)
{
  HlTimelineGeometry geometry = get_geometry (self);

  if (!has_lanes (self) || x < geometry.names_width - EDGE_REACH)
    {
      gtk_gesture_set_state (drag, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (!find_opposite_edge (self, x, &self->anchor_ns))
    self->anchor_ns = hl_timeline_get_time (&geometry, x);
  self->dragged = (HlTimeRange){ 0 };
  self->dragging = TRUE;
}

static void
on_drag_update (HlTimelineCanvas *self, double dx, double dy, GtkGestureDrag *drag)
{
  HlTimelineGeometry geometry = get_geometry (self);
  double x;

  if (!self->dragging || !has_lanes (self) || (self->dragged.to_ns == 0 && fabs (dx) < MIN_DRAG))
    return;

  gtk_gesture_drag_get_start_point (drag, &x, NULL);
  guint64 time_ns = hl_timeline_get_time (&geometry, x + dx);
  self->dragged.from_ns = MIN (time_ns, self->anchor_ns);
  self->dragged.to_ns = MAX (MAX (time_ns, self->anchor_ns), self->dragged.from_ns + 1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* A click without a drag selects a stall, or else clears the range. */
static void
on_drag_end (HlTimelineCanvas *self, double dx, double dy, GtkGestureDrag *drag)
{
  if (!self->dragging)
    return;
  on_drag_update (self, dx, dy, drag);
  self->dragging = FALSE;

  HlTimelineGeometry geometry = get_geometry (self);
  double x, y;

  gtk_gesture_drag_get_start_point (drag, &x, &y);
  const HlStall *stall =
      self->dragged.to_ns == 0 ? hl_timeline_get_stall_at (&geometry, x, y) : NULL;
  if (stall != NULL)
    hl_document_show_stall (self->document, stall);
  else
    set_range (self, self->dragged);
}

static void
on_secondary_click (HlTimelineCanvas *self, int n_presses, double x, double y)
{
  HlTimelineGeometry geometry = get_geometry (self);
  const HlLane *lane = has_lanes (self) ? hl_timeline_get_lane_at (&geometry, y) : NULL;

  if (lane != NULL)
    g_signal_emit (self, menu_signal, 0, &lane->place, x, y);
}

/* Without a range, a key starts one at the end that it points away from. */
static HlTimeRange
step_range (const HlActivity *activity, HlTimeRange range, gboolean forwards, gboolean resize)
{
  guint64 step_ns = MAX ((activity->to_ns - activity->from_ns) / N_KEY_STEPS, 1);
  guint64 first_ns = MIN (5 * step_ns, activity->to_ns - activity->from_ns);

  if (range.to_ns == 0)
    return forwards ? (HlTimeRange){ activity->from_ns, activity->from_ns + first_ns }
                    : (HlTimeRange){ activity->to_ns - first_ns, activity->to_ns };

  guint64 room_ns = forwards ? activity->to_ns - MIN (range.to_ns, activity->to_ns)
                    : resize ? (range.to_ns - range.from_ns) / 2
                             : range.from_ns - MIN (activity->from_ns, range.from_ns);
  guint64 shift_ns = forwards ? MIN (step_ns, room_ns) : -MIN (step_ns, room_ns);

  return (HlTimeRange){ range.from_ns + (resize ? 0 : shift_ns), range.to_ns + shift_ns };
}

static gboolean
on_key_pressed (HlTimelineCanvas *self, guint key, guint code, GdkModifierType state)
{
  if (key == GDK_KEY_Escape && get_range (self).to_ns != 0)
    set_range (self, (HlTimeRange){ 0 });
  else if ((key == GDK_KEY_Left || key == GDK_KEY_Right) && has_lanes (self)
           && !(state & GDK_ALT_MASK))
    set_range (self, step_range (self->activity, get_range (self), key == GDK_KEY_Right,
                                 (state & GDK_SHIFT_MASK) != 0));
  else
    return FALSE;
  return TRUE;
}

void
hl_timeline_canvas_set_activity (HlTimelineCanvas *self, HlActivity *activity)
{
  g_clear_pointer (&self->activity, hl_activity_free);
  self->activity = activity;
  announce (self);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

HlTimelineCanvas *
hl_timeline_canvas_new (HlDocument *document)
{
  HlTimelineCanvas *self =
      g_object_new (HL_TYPE_TIMELINE_CANVAS, "focusable", TRUE, "has-tooltip", TRUE, NULL);

  self->document = document;
  g_signal_connect_object (document, "changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  announce (self);
  return self;
}

static void
hl_timeline_canvas_finalize (GObject *object)
{
  g_clear_pointer (&HL_TIMELINE_CANVAS (object)->activity, hl_activity_free);
  G_OBJECT_CLASS (hl_timeline_canvas_parent_class)->finalize (object);
}

static void
hl_timeline_canvas_class_init (HlTimelineCanvasClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_timeline_canvas_finalize;
  widget_class->snapshot = hl_timeline_canvas_snapshot;
  widget_class->measure = hl_timeline_canvas_measure;
  widget_class->query_tooltip = hl_timeline_canvas_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "timeline");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  menu_signal = g_signal_new ("menu", HL_TYPE_TIMELINE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                              NULL, G_TYPE_NONE, 3, G_TYPE_POINTER, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static gpointer
add_controller (HlTimelineCanvas *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
hl_timeline_canvas_init (HlTimelineCanvas *self)
{
  GtkGesture *drag =
      add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));
  GtkGestureSingle *click =
      add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_secondary_click));

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_gesture_single_set_button (click, GDK_BUTTON_SECONDARY);
  add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  add_controller (self, gtk_event_controller_key_new (), "key-pressed",
                  G_CALLBACK (on_key_pressed));

  gtk_widget_add_css_class (GTK_WIDGET (self), "caption");
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Left and Right select a range and move it, and with Shift resize it. Escape clears it."),
      -1);
}
