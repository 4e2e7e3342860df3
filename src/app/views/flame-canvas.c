#include "app/views/flame-canvas.h"

#include "app/views/paint.h"
#include "app/views/wording.h"

#include <glib/gi18n.h>
#include <math.h>

#define TEXT_PADDING 4
#define MIN_LABELLED_WIDTH 26
#define MIN_TRUNK_WIDTH 0.9
#define FADED_OPACITY 0.45f

struct _HlFlameCanvas
{
  GtkWidget parent_instance;

  GtkAdjustment *scroll;
  HlFlame *flame;
  gboolean idle;
  const HlFunction *selection;
  gboolean selected_by_user, has_pick;
  guint64 picked_id;
};

G_DEFINE_FINAL_TYPE (HlFlameCanvas, hl_flame_canvas, GTK_TYPE_WIDGET)

enum
{
  PICKED,
  ZOOM,
  MENU,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

GdkRGBA
hl_flame_color_to_rgba (guint32 color)
{
  return (GdkRGBA){ (color >> 16) / 255.f, (color >> 8 & 0xff) / 255.f, (color & 0xff) / 255.f, 1 };
}

static gboolean
has_boxes (HlFlameCanvas *self)
{
  return self->flame != NULL && self->flame->n_boxes > 0;
}

static float
get_level_height (HlFlameCanvas *self)
{
  return hl_paint_get_font_size (GTK_WIDGET (self)).height + 5;
}

/* On whole pixels, with a gap to the next box where there is room for one. */
static graphene_rect_t
get_bounds (HlFlameCanvas *self, const HlFlameBox *box, float level_height)
{
  double width = gtk_widget_get_width (GTK_WIDGET (self));
  float left = (float) round (box->x * width);
  float span = (float) round ((box->x + box->width) * width) - left;

  return GRAPHENE_RECT_INIT (left, box->depth * level_height, span > 2 ? span - 1 : span,
                             level_height - 1);
}

static const HlFlameBox *
find_box_at (HlFlameCanvas *self, double x, double y)
{
  if (!has_boxes (self) || y < 0)
    return NULL;
  return hl_flame_get_box_at (self->flame, (guint) (y / get_level_height (self)),
                              x / gtk_widget_get_width (GTK_WIDGET (self)));
}

static gboolean
is_selected (HlFlameCanvas *self, const HlFlameBox *box)
{
  return self->selection != NULL && box->place != NULL && box->place->function == self->selection;
}

const HlFlameBox *
hl_flame_canvas_get_cursor (HlFlameCanvas *self)
{
  if (!has_boxes (self))
    return NULL;

  const HlFlameBox *cursor =
      self->has_pick ? hl_flame_get_box_by_id (self->flame, self->picked_id) : NULL;
  if (cursor != NULL)
    return cursor;

  for (guint i = 0; i < self->flame->n_boxes; i++)
    if (is_selected (self, &self->flame->boxes[i])
        && (cursor == NULL || self->flame->boxes[i].width > cursor->width))
      cursor = &self->flame->boxes[i];
  return cursor != NULL ? cursor : &self->flame->boxes[self->flame->zoom];
}

static char *
summarize (HlFlameCanvas *self, const HlFlameBox *box, const char *separator)
{
  return hl_wording_dup_summary (self->flame->analysis, box->place, self->idle ? NULL : box->costs,
                                 separator);
}

/* A screen reader follows the cursor through the name of the widget. */
static void
announce_cursor (HlFlameCanvas *self)
{
  const HlFlameBox *cursor = hl_flame_canvas_get_cursor (self);
  g_autofree char *summary = cursor != NULL ? summarize (self, cursor, ", ") : NULL;
  g_autofree char *label =
      cursor != NULL ? g_strdup_printf (_ ("Flame graph, level %u: %s"), cursor->depth, summary)
                     : g_strdup (_ ("Flame graph"));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* So that a change does not rest on colour alone. */
static char *
label_box (HlFlameCanvas *self, const HlFlameBox *box)
{
  const char *name = hl_flame_box_get_name (box, HL_NAME_SHORT);
  HlWeight before = box->costs[HL_SIDE_BASELINE].total, after = box->costs[HL_SIDE_CURRENT].total;

  if (!hl_is_comparison (self->flame->analysis) || !hl_weights_differ (before, after))
    return g_strdup (name);

  g_autofree char *change = hl_wording_dup_amount_change (self->flame->analysis, before, after);
  return g_strdup_printf ("%s %s  %s", after.period > before.period ? "▲" : "▼", name, change);
}

static void
paint_label (HlFlameCanvas *self, GtkSnapshot *snapshot, PangoLayout *text, const HlFlameBox *box,
             graphene_rect_t bounds, GdkRGBA color)
{
  g_autoptr (PangoAttrList) style = pango_attr_list_new ();
  g_autofree char *label = label_box (self, box);

  if (box->matches)
    pango_attr_list_insert (style, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  if (box->place != NULL && box->place->function != NULL && box->place->function->inlined)
    pango_attr_list_insert (style, pango_attr_style_new (PANGO_STYLE_ITALIC));
  pango_layout_set_attributes (text, style);
  graphene_rect_inset (&bounds, TEXT_PADDING, 0);
  hl_paint_text (snapshot, text, label, bounds, PANGO_ALIGN_LEFT, color);
}

static void
paint_boxes (HlFlameCanvas *self, GtkSnapshot *snapshot, float level_height)
{
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  gboolean dark = hl_paint_is_dark ();
  GdkRGBA ink = dark ? (GdkRGBA){ 1, 1, 1, 1 } : (GdkRGBA){ 0, 0, 0, 0.87f };
  double top = gtk_adjustment_get_value (self->scroll) - 2 * level_height;
  double bottom = top + gtk_adjustment_get_page_size (self->scroll) + 3 * level_height;

  for (guint i = 0; i < self->flame->n_boxes; i++)
    {
      const HlFlameBox *box = &self->flame->boxes[i];
      graphene_rect_t bounds = get_bounds (self, box, level_height);

      if (bounds.size.width < 1 || bounds.origin.y < top || bounds.origin.y > bottom)
        continue;

      GdkRGBA color = hl_flame_color_to_rgba (hl_flame_get_color (self->flame, box, dark));
      color.alpha = i < self->flame->zoom ? FADED_OPACITY : 1;
      if (bounds.size.width < MIN_LABELLED_WIDTH)
        gtk_snapshot_append_color (snapshot, &color, &bounds);
      else
        {
          hl_paint_rounded (snapshot, bounds, 3, color);
          paint_label (self, snapshot, text, box, bounds, ink);
        }
      if (is_selected (self, box))
        hl_paint_outline (snapshot, bounds, 1, ink);
    }
}

static void
hl_flame_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HlFlameCanvas *self = HL_FLAME_CANVAS (widget);
  float level_height = get_level_height (self);

  if (!has_boxes (self))
    return;

  gtk_snapshot_push_opacity (snapshot, self->idle ? FADED_OPACITY : 1);
  paint_boxes (self, snapshot, level_height);
  hl_paint_outline (snapshot, get_bounds (self, hl_flame_canvas_get_cursor (self), level_height),
                    gtk_widget_has_visible_focus (widget) ? 3 : 2,
                    hl_paint_get_color (widget, NULL, 1));
  gtk_snapshot_pop (snapshot);
}

static void
hl_flame_canvas_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                         int *natural, int *minimum_baseline, int *natural_baseline)
{
  HlFlameCanvas *self = HL_FLAME_CANVAS (widget);

  if (orientation == GTK_ORIENTATION_VERTICAL && has_boxes (self))
    *minimum = *natural = (int) (self->flame->n_levels * get_level_height (self));
}

static gboolean
hl_flame_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard,
                               GtkTooltip *tooltip)
{
  HlFlameCanvas *self = HL_FLAME_CANVAS (widget);
  const HlFlameBox *box = keyboard ? hl_flame_canvas_get_cursor (self) : find_box_at (self, x, y);

  if (box == NULL)
    return FALSE;

  g_autofree char *summary = summarize (self, box, "\n");
  hl_paint_tooltip (tooltip, summary);
  return TRUE;
}

static void
scroll_to (HlFlameCanvas *self, const HlFlameBox *box)
{
  float level_height = get_level_height (self);

  if (gtk_adjustment_get_page_size (self->scroll) > 0)
    gtk_adjustment_clamp_page (self->scroll, box->depth * level_height,
                               (box->depth + 1.5) * level_height);
}

static void
pick (HlFlameCanvas *self, const HlFlameBox *box)
{
  if (box == NULL)
    return;

  self->has_pick = TRUE;
  self->picked_id = box->id;
  scroll_to (self, box);
  g_signal_emit (self, signals[PICKED], 0, box);
  announce_cursor (self);
}

static const HlFlameBox *
find_neighbour (const HlFlame *flame, const HlFlameBox *box, int step)
{
  gint64 index = box - flame->boxes + step;

  if (index < 0 || index >= flame->n_boxes || flame->boxes[index].depth != box->depth)
    return NULL;
  return &flame->boxes[index];
}

static const HlFlameBox *
find_widest_child (const HlFlame *flame, const HlFlameBox *parent)
{
  const HlFlameBox *widest = NULL;

  for (const HlFlameBox *box = parent + 1; box < flame->boxes + flame->n_boxes; box++)
    if (&flame->boxes[box->parent] == parent && (widest == NULL || box->width > widest->width))
      widest = box;
  return widest;
}

static const HlFlameBox *
find_next_match (const HlFlame *flame, const HlFlameBox *from)
{
  for (guint step = 1; step <= flame->n_boxes; step++)
    {
      const HlFlameBox *box = &flame->boxes[(from - flame->boxes + step) % flame->n_boxes];

      if (box->matches)
        return box;
    }
  return NULL;
}

static void
ask_for_menu (HlFlameCanvas *self, const HlFlameBox *box)
{
  graphene_rect_t bounds = get_bounds (self, box, get_level_height (self));

  g_signal_emit (self, signals[MENU], 0, box, (double) bounds.origin.x,
                 (double) bounds.origin.y + bounds.size.height);
}

static gboolean
on_key_pressed (HlFlameCanvas *self, guint key, guint code, GdkModifierType state)
{
  const HlFlameBox *cursor = hl_flame_canvas_get_cursor (self);
  const HlFlame *flame = self->flame;

  if (cursor == NULL || state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;

  if (key == GDK_KEY_Up)
    pick (self, &flame->boxes[cursor->parent]);
  else if (key == GDK_KEY_Down)
    pick (self, find_widest_child (flame, cursor));
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    pick (self, find_neighbour (flame, cursor, key == GDK_KEY_Left ? -1 : 1));
  else if (key == GDK_KEY_Home)
    pick (self, &flame->boxes[flame->zoom]);
  else if (key == GDK_KEY_n)
    pick (self, find_next_match (flame, cursor));
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    g_signal_emit (self, signals[ZOOM], 0, cursor);
  else if (key == GDK_KEY_BackSpace)
    g_signal_emit (self, signals[ZOOM], 0, &flame->boxes[flame->boxes[flame->zoom].parent]);
  else if (key == GDK_KEY_Escape && flame->zoom > 0)
    g_signal_emit (self, signals[ZOOM], 0, &flame->boxes[0]);
  else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && state & GDK_SHIFT_MASK))
    ask_for_menu (self, cursor);
  else
    return FALSE;
  return TRUE;
}

static void
on_pressed (HlFlameCanvas *self, int n_presses, double x, double y, GtkEventController *click)
{
  const HlFlameBox *box = find_box_at (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (box == NULL)
    return;

  pick (self, box);
  if (gdk_event_triggers_context_menu (gtk_event_controller_get_current_event (click)))
    {
      gtk_gesture_set_state (GTK_GESTURE (click), GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit (self, signals[MENU], 0, box, x, y);
    }
  else if (n_presses == 2)
    g_signal_emit (self, signals[ZOOM], 0, box);
}

/* A long trunk of callers that all stacks share would fill the first picture. */
static void
scroll_past_trunk (HlFlameCanvas *self)
{
  const HlFlameBox *end = self->flame->boxes, *next;
  double level_height = get_level_height (self);
  double page_height = gtk_adjustment_get_page_size (self->scroll);

  while ((next = find_widest_child (self->flame, end)) != NULL && next->width >= MIN_TRUNK_WIDTH)
    end = next;
  gtk_adjustment_set_upper (self->scroll, MAX (self->flame->n_levels * level_height, page_height));
  if (page_height > 0 && end->depth * level_height > page_height * 0.6)
    gtk_adjustment_set_value (self->scroll, end->depth * level_height - page_height / 4);
  if (self->selected_by_user)
    scroll_to (self, hl_flame_canvas_get_cursor (self));
}

void
hl_flame_canvas_set_flame (HlFlameCanvas *self, HlFlame *flame)
{
  gboolean is_first = !has_boxes (self);

  self->idle = flame == NULL;
  if (flame != NULL)
    {
      g_clear_pointer (&self->flame, hl_flame_free);
      self->flame = flame;
      gtk_widget_queue_resize (GTK_WIDGET (self));
    }
  if (is_first && has_boxes (self))
    scroll_past_trunk (self);
  announce_cursor (self);
}

const HlFlame *
hl_flame_canvas_get_flame (HlFlameCanvas *self)
{
  return self->flame;
}

void
hl_flame_canvas_set_selection (HlFlameCanvas *self, const HlFunction *function, gboolean by_user)
{
  const HlFlameBox *cursor = hl_flame_canvas_get_cursor (self);

  self->selection = function;
  self->selected_by_user = by_user;
  if (by_user && (cursor == NULL || !is_selected (self, cursor)))
    self->has_pick = FALSE;
  if (by_user && has_boxes (self))
    scroll_to (self, hl_flame_canvas_get_cursor (self));
  announce_cursor (self);
}

HlFlameCanvas *
hl_flame_canvas_new (GtkAdjustment *scroll)
{
  HlFlameCanvas *self =
      g_object_new (HL_TYPE_FLAME_CANVAS, "focusable", TRUE, "has-tooltip", TRUE, NULL);

  /* Only the levels in view are drawn. */
  self->scroll = g_object_ref (scroll);
  g_signal_connect_object (scroll, "value-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (scroll, "changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
hl_flame_canvas_finalize (GObject *object)
{
  HlFlameCanvas *self = HL_FLAME_CANVAS (object);

  g_clear_pointer (&self->flame, hl_flame_free);
  g_object_unref (self->scroll);
  G_OBJECT_CLASS (hl_flame_canvas_parent_class)->finalize (object);
}

static void
hl_flame_canvas_class_init (HlFlameCanvasClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_flame_canvas_finalize;
  widget_class->snapshot = hl_flame_canvas_snapshot;
  widget_class->measure = hl_flame_canvas_measure;
  widget_class->query_tooltip = hl_flame_canvas_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "flamegraph");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);

  signals[PICKED] = g_signal_new ("picked", HL_TYPE_FLAME_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[ZOOM] = g_signal_new ("zoom", HL_TYPE_FLAME_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[MENU] = g_signal_new ("menu", HL_TYPE_FLAME_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 3, G_TYPE_POINTER, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void
hl_flame_canvas_init (HlFlameCanvas *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);

  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Up goes to the caller, Down to the heaviest callee, Left and Right along a level. Enter "
         "zooms in and Escape zooms out."),
      -1);
  announce_cursor (self);
}
