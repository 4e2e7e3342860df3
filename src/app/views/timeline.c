#include "app/views/actions.h"
#include "app/views/menus.h"
#include "app/views/pacer.h"
#include "app/views/timeline-canvas.h"
#include "app/views/views.h"

#include <glib/gi18n.h>

#define MAX_BUCKETS 800
#define FEW_LANES 3
#define MANY_LANES 64

#define HL_TYPE_TIMELINE (hl_timeline_get_type ())
G_DECLARE_FINAL_TYPE (HlTimeline, hl_timeline, HL, TIMELINE, GtkBox)

struct _HlTimeline
{
  GtkBox parent_instance;

  HlDocument *document;
  HlPacer *pacer;
  HlTimelineCanvas *canvas;
  guint64 zoom_from_ns, zoom_to_ns;

  GtkScrolledWindow *scroller;
  GtkWidget *lanes_button, *zoom_in_button, *zoom_out_button;
};

G_DEFINE_FINAL_TYPE (HlTimeline, hl_timeline, GTK_TYPE_BOX)

static gpointer
make_request (GtkWidget *view)
{
  HlTimeline *self = HL_TIMELINE (view);
  HlActivitySpec spec = {
    .from_ns = self->zoom_from_ns,
    .to_ns = self->zoom_to_ns,
    .max_buckets = MAX_BUCKETS,
    .max_lanes = hl_view_actions_is_on (self->document, "more-lanes") ? MANY_LANES : FEW_LANES,
  };

  return g_memdup2 (&spec, sizeof spec);
}

static gpointer
compute (HlAnalysis *analysis, gpointer spec)
{
  return hl_activity_new (analysis, spec);
}

static const HlJob job = { compute, hl_pacer_deliver, g_free, (GDestroyNotify) hl_activity_free };

static void
show_result (GtkWidget *view, gpointer result)
{
  HlTimeline *self = HL_TIMELINE (view);
  HlActivity *activity = result;
  const HlQuery *query = &activity->analysis->query;

  /* A scrollbar has a least height, which a few lanes do not reach. */
  gtk_scrolled_window_set_policy (self->scroller, GTK_POLICY_NEVER,
                                  activity->n_lanes > FEW_LANES ? GTK_POLICY_AUTOMATIC
                                                                : GTK_POLICY_NEVER);
  gtk_widget_set_sensitive (self->lanes_button,
                            activity->n_lanes + activity->n_hidden_lanes > FEW_LANES);
  gtk_widget_set_sensitive (self->zoom_in_button, query->to_ns != 0
                                                      && (query->from_ns != self->zoom_from_ns
                                                          || query->to_ns != self->zoom_to_ns));
  gtk_widget_set_sensitive (self->zoom_out_button, self->zoom_to_ns != 0);
  hl_timeline_canvas_set_activity (self->canvas, activity);
}

static void
update (HlTimeline *self)
{
  hl_pacer_update (self->pacer);
}

static void
zoom_in (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlTimeline *self = HL_TIMELINE (widget);
  const HlQuery *query = hl_document_get_query (self->document);

  if (query->to_ns == 0)
    return;
  self->zoom_from_ns = query->from_ns;
  self->zoom_to_ns = query->to_ns;
  update (self);
}

static void
zoom_out (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlTimeline *self = HL_TIMELINE (widget);

  self->zoom_from_ns = self->zoom_to_ns = 0;
  update (self);
}

static void
on_menu (HlTimeline *self, const HlPlace *place, double x, double y)
{
  g_autoptr (GMenu) more = g_menu_new ();

  g_menu_append (more, _ ("Clear _Range"), "view.clear-range");
  hl_menu_pop_up_for_place (GTK_WIDGET (self), GTK_WIDGET (self->canvas), x, y, place, more);
}

GtkWidget *
hl_timeline_new (HlDocument *document)
{
  HlTimeline *self = g_object_new (HL_TYPE_TIMELINE, NULL);

  self->document = document;
  self->pacer = hl_pacer_new (GTK_WIDGET (self), document, &job, make_request, show_result);
  self->canvas = hl_timeline_canvas_new (document);
  gtk_scrolled_window_set_child (
      self->scroller,
      g_object_new (GTK_TYPE_VIEWPORT, "child", self->canvas, "scroll-to-focus", FALSE, NULL));
  g_signal_connect_swapped (self->canvas, "menu", G_CALLBACK (on_menu), self);
  hl_view_actions_watch (document, "more-lanes", G_CALLBACK (update), self);
  hl_view_actions_watch (document, "focus-timeline", G_CALLBACK (gtk_widget_grab_focus),
                         self->canvas);
  return GTK_WIDGET (self);
}

static void
hl_timeline_class_init (HlTimelineClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/timeline.ui");
  gtk_widget_class_bind_template_child (widget_class, HlTimeline, scroller);
  gtk_widget_class_bind_template_child (widget_class, HlTimeline, lanes_button);
  gtk_widget_class_bind_template_child (widget_class, HlTimeline, zoom_in_button);
  gtk_widget_class_bind_template_child (widget_class, HlTimeline, zoom_out_button);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-in", NULL, zoom_in);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-out", NULL, zoom_out);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_plus, 0, "timeline.zoom-in", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_minus, 0, "timeline.zoom-out", NULL);
}

static void
hl_timeline_init (HlTimeline *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
