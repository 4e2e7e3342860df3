#include "app/views/flame-view.h"

#include "app/views/flame-canvas.h"
#include "app/views/legend.h"
#include "app/views/menus.h"
#include "app/views/notice.h"
#include "app/views/pacer.h"
#include "app/views/wording.h"

#include <glib/gi18n.h>

/* Under a pixel on the widest screens, so that resizing needs no new layout. */
#define MIN_BOX_WIDTH (1.0 / 4096)

struct _HlFlameView
{
  GtkBox parent_instance;

  HlDocument *document;
  HlPacer *pacer;
  HlFlameCanvas *canvas;
  HlNotice *notice;
  GtkWidget *class_legend, *change_legend, *matched;
  guint64 zoom_id;
};

G_DEFINE_FINAL_TYPE (HlFlameView, hl_flame_view, GTK_TYPE_BOX)

static gpointer
make_request (GtkWidget *view)
{
  HlFlameView *self = HL_FLAME_VIEW (view);
  HlFlameSpec spec = {
    .zoom_id = self->zoom_id,
    .search = g_strdup (hl_document_get_search (self->document)),
    .min_width = MIN_BOX_WIDTH,
    .percent_limit = hl_document_get_percent_limit (self->document),
  };

  return g_memdup2 (&spec, sizeof spec);
}

static void
free_request (gpointer spec)
{
  g_free ((char *) ((HlFlameSpec *) spec)->search);
  g_free (spec);
}

static gpointer
compute (HlAnalysis *analysis, gpointer spec)
{
  /* Two builds of one program may have different command names. */
  HlKeys keys = HL_KEY_DSO | HL_KEY_SYMBOL | (hl_is_comparison (analysis) ? 0 : HL_KEY_COMM);
  HlTree *tree = hl_tree_get (analysis, keys, FALSE);

  return hl_flame_new (tree, spec);
}

static const HlJob job = { compute, hl_pacer_deliver, free_request,
                           (GDestroyNotify) hl_flame_free };

static void
update_bar (HlFlameView *self, const HlFlame *flame)
{
  gboolean searches = *hl_document_get_search (self->document) != '\0';
  g_autofree char *weight =
      hl_wording_dup_weight (flame->analysis, HL_SIDE_CURRENT, flame->matched);
  g_autofree char *matched = g_strdup_printf (_ ("Matched: %s"), weight);

  gtk_label_set_text (GTK_LABEL (self->matched), searches ? matched : "");
  gtk_widget_set_visible (self->class_legend, !searches && !hl_is_comparison (flame->analysis));
  gtk_widget_set_visible (self->change_legend, !searches && hl_is_comparison (flame->analysis));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "flame.reset-zoom", self->zoom_id != 0);
}

static void
show_result (GtkWidget *view, gpointer result)
{
  HlFlameView *self = HL_FLAME_VIEW (view);
  g_autoptr (HlFlame) flame = result;
  HlAnalysis *analysis = flame->analysis;
  gboolean idle = flame->n_boxes == 0 && hl_notice_is_idle (analysis);

  update_bar (self, flame);
  hl_flame_canvas_set_flame (self->canvas, idle ? NULL : g_steal_pointer (&flame));

  const HlFlame *shown = hl_flame_canvas_get_flame (self->canvas);
  hl_notice_update (self->notice, self->document, analysis, shown != NULL && shown->n_boxes > 0);
}

static void
on_selection_changed (HlFlameView *self)
{
  const HlSelection *selection = hl_document_get_selection (self->document);

  hl_flame_canvas_set_selection (self->canvas, selection->function, selection->by_user);
}

static void
on_picked (HlFlameView *self, const HlFlameBox *box)
{
  if (box->place != NULL && box->place->function != NULL)
    hl_document_select (self->document, box->place->function, NULL, 0);
}

static void
zoom_to (HlFlameView *self, const HlFlameBox *box)
{
  self->zoom_id = box != NULL ? box->id : 0;
  hl_pacer_update (self->pacer);
}

static void
on_menu (HlFlameView *self, const HlFlameBox *box, double x, double y)
{
  g_autoptr (GMenu) more = g_menu_new ();

  g_menu_append (more, _ ("_Zoom In"), "flame.zoom-in");
  g_menu_append (more, _ ("Copy _Name"), "flame.copy-name");
  hl_menu_pop_up_for_place (GTK_WIDGET (self), GTK_WIDGET (self->canvas), x, y, box->place, more);
}

static void
zoom_in (GtkWidget *widget, const char *action, GVariant *parameter)
{
  zoom_to (HL_FLAME_VIEW (widget), hl_flame_canvas_get_cursor (HL_FLAME_VIEW (widget)->canvas));
}

static void
reset_zoom (GtkWidget *widget, const char *action, GVariant *parameter)
{
  zoom_to (HL_FLAME_VIEW (widget), NULL);
}

static void
copy_name (GtkWidget *widget, const char *action, GVariant *parameter)
{
  const HlFlameBox *box = hl_flame_canvas_get_cursor (HL_FLAME_VIEW (widget)->canvas);

  if (box != NULL)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (widget),
                            hl_flame_box_get_name (box, HL_NAME_FULL));
}

static GdkRGBA
get_class_color (GtkWidget *widget, int code_class)
{
  return hl_flame_color_to_rgba (hl_flame_class_get_color (code_class, hl_paint_is_dark ()));
}

static GdkRGBA
get_change_color (GtkWidget *widget, int sign)
{
  return hl_flame_color_to_rgba (hl_flame_change_get_color (sign * 0.7, hl_paint_is_dark ()));
}

static void
add_button (GtkBox *bar, const char *icon, const char *name, const char *action)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                    "action-name", action, "has-frame", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_box_append (bar, button);
}

static GtkWidget *
create_bar (HlFlameView *self)
{
  GtkBox *bar = g_object_new (GTK_TYPE_BOX, NULL);

  self->class_legend = hl_legend_new (get_class_color, (HlLegendEntry[]){
                                                           { _ ("Program"), HL_FLAME_PROGRAM },
                                                           { _ ("Libraries"), HL_FLAME_LIBRARY },
                                                           { _ ("Kernel"), HL_FLAME_KERNEL },
                                                           { NULL },
                                                       });
  self->change_legend = hl_legend_new (
      get_change_color,
      (HlLegendEntry[]){
          { _ ("More"), 1 }, { _ ("Less"), -1 }, { _ ("Within noise"), 0 }, { NULL } });
  gtk_widget_set_visible (self->change_legend, FALSE);
  self->matched = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0, "ellipsize",
                                PANGO_ELLIPSIZE_END, "margin-start", 6, NULL);
  gtk_widget_add_css_class (self->matched, "numeric");

  gtk_widget_add_css_class (GTK_WIDGET (bar), "page-bar");
  gtk_box_append (bar, self->class_legend);
  gtk_box_append (bar, self->change_legend);
  gtk_box_append (bar, self->matched);
  add_button (bar, "zoom-in-symbolic", _ ("Zoom In"), "flame.zoom-in");
  add_button (bar, "zoom-fit-best-symbolic", _ ("Reset Zoom"), "flame.reset-zoom");
  return GTK_WIDGET (bar);
}

GtkWidget *
hl_flame_view_new (HlDocument *document)
{
  HlFlameView *self = g_object_new (HL_TYPE_FLAME_VIEW, NULL);
  GtkScrolledWindow *scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);

  self->document = document;
  self->pacer = hl_pacer_new (GTK_WIDGET (self), document, &job, make_request, show_result);
  self->canvas = hl_flame_canvas_new (gtk_scrolled_window_get_vadjustment (scroller));
  gtk_scrolled_window_set_child (scroller, g_object_new (GTK_TYPE_VIEWPORT, "child", self->canvas,
                                                         "scroll-to-focus", FALSE, NULL));
  self->notice = hl_notice_new (GTK_WIDGET (scroller));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->notice));
  gtk_box_append (GTK_BOX (self), create_bar (self));

  g_signal_connect_swapped (self->canvas, "picked", G_CALLBACK (on_picked), self);
  g_signal_connect_swapped (self->canvas, "zoom", G_CALLBACK (zoom_to), self);
  g_signal_connect_swapped (self->canvas, "menu", G_CALLBACK (on_menu), self);
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);
  on_selection_changed (self);
  return GTK_WIDGET (self);
}

static gboolean
hl_flame_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HL_FLAME_VIEW (widget)->canvas));
}

static void
hl_flame_view_class_init (HlFlameViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->grab_focus = hl_flame_view_grab_focus;

  gtk_widget_class_install_action (widget_class, "flame.zoom-in", NULL, zoom_in);
  gtk_widget_class_install_action (widget_class, "flame.reset-zoom", NULL, reset_zoom);
  gtk_widget_class_install_action (widget_class, "flame.copy-name", NULL, copy_name);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "flame.copy-name",
                                       NULL);
}

static void
hl_flame_view_init (HlFlameView *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}
