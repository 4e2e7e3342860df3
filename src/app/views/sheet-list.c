#include "app/views/sheet-list.h"

#include "app/views/positions.h"
#include "app/views/sheet-row.h"

#include <math.h>

struct _HlSheetList
{
  AdwBin parent_instance;

  HlSheet *sheet;
  HlPositions *positions;
  GtkWidget *view;
  GtkAdjustment *scroll;
  guint scroll_target, n_ticks_to_scroll;
};

G_DEFINE_FINAL_TYPE (HlSheetList, hl_sheet_list, ADW_TYPE_BIN)

enum
{
  PICKED,
  TOGGLED,
  ACTIVATED,
  MENU,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

/* The list wraps each row in an item widget of its own. */
static HlSheetRow *
get_item_row (GtkWidget *item)
{
  GtkWidget *child = item != NULL ? gtk_widget_get_first_child (item) : NULL;

  return HL_IS_SHEET_ROW (child) ? HL_SHEET_ROW (child) : NULL;
}

static GtkWidget *
find_item (HlSheetList *self, guint position)
{
  for (GtkWidget *item = gtk_widget_get_first_child (self->view); item != NULL;
       item = gtk_widget_get_next_sibling (item))
    if (get_item_row (item) != NULL && hl_sheet_row_get_position (get_item_row (item)) == position)
      return item;
  return NULL;
}

/* In rows, with fractions. All rows are equally high. */
static void
get_rows_in_view (HlSheetList *self, double *first, double *end)
{
  GtkWidget *item = gtk_widget_get_first_child (self->view);
  int row_height = 0;

  if (item != NULL)
    gtk_widget_measure (item, GTK_ORIENTATION_VERTICAL, -1, &row_height, NULL, NULL, NULL);
  *first = gtk_adjustment_get_value (self->scroll) / MAX (row_height, 1);
  *end = *first + gtk_adjustment_get_page_size (self->scroll) / MAX (row_height, 1);
}

static void
update_depths (HlSheetList *self)
{
  HlSheet *sheet = self->sheet;
  guint min_depth = G_MAXUINT, max_depth = 0;
  double first, end;

  get_rows_in_view (self, &first, &end);
  for (guint i = (guint) first; i < MIN (ceil (end), hl_sheet_get_n_rows (sheet)); i++)
    {
      min_depth = MIN (min_depth, sheet->table->rows[i].depth);
      max_depth = MAX (max_depth, sheet->table->rows[i].depth);
    }
  min_depth = MIN (min_depth, max_depth);
  if (min_depth == sheet->min_depth && max_depth == sheet->max_depth)
    return;

  sheet->min_depth = min_depth;
  sheet->max_depth = max_depth;
  for (GtkWidget *item = gtk_widget_get_first_child (self->view); item != NULL;
       item = gtk_widget_get_next_sibling (item))
    if (get_item_row (item) != NULL)
      gtk_widget_queue_draw (GTK_WIDGET (get_item_row (item)));
}

static gboolean
has_focus (HlSheetList *self)
{
  return gtk_widget_get_focus_child (self->view) != NULL;
}

static void
scroll_now (HlSheetList *self, guint position)
{
  if (position < hl_sheet_get_n_rows (self->sheet))
    gtk_widget_activate_action (self->view, "list.scroll-to-item", "u", position);
}

static void
focus_row (HlSheetList *self, guint position)
{
  scroll_now (self, position);

  GtkWidget *item = find_item (self, position);
  if (item != NULL)
    gtk_widget_grab_focus (item);
}

/* GTK leaves the list blank if it scrolls far among rows that it has not laid out yet. A tick comes
 * before the layout of its frame, so this waits for the second. */
static gboolean
scroll_after_layout (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  HlSheetList *self = HL_SHEET_LIST (widget);

  if (--self->n_ticks_to_scroll > 0)
    return G_SOURCE_CONTINUE;
  if (has_focus (self))
    focus_row (self, self->scroll_target);
  else
    scroll_now (self, self->scroll_target);
  return G_SOURCE_REMOVE;
}

void
hl_sheet_list_scroll_to (HlSheetList *self, guint position)
{
  if (self->n_ticks_to_scroll == 0)
    gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_after_layout, NULL, NULL);
  self->n_ticks_to_scroll = 2;
  self->scroll_target = position;
}

guint
hl_sheet_list_get_selected (HlSheetList *self)
{
  return hl_positions_get_selected (self->positions);
}

void
hl_sheet_list_set_selected (HlSheetList *self, guint position)
{
  double first, end;

  if (position == hl_sheet_list_get_selected (self))
    return;
  hl_positions_set_selected (self->positions, position);

  /* Following a row out of view would scroll. The next key press catches up with it instead. */
  get_rows_in_view (self, &first, &end);
  if (has_focus (self) && position >= first && position + 1.0 <= end)
    focus_row (self, position);
}

void
hl_sheet_list_refill (HlSheetList *self, guint selected)
{
  guint n_rows = hl_sheet_get_n_rows (self->sheet);
  HlSheetRow *focused = get_item_row (gtk_widget_get_focus_child (self->view));

  for (GtkWidget *item = gtk_widget_get_first_child (self->view); item != NULL;
       item = gtk_widget_get_next_sibling (item))
    if (get_item_row (item) != NULL)
      hl_sheet_row_fill (get_item_row (item), hl_sheet_row_get_position (get_item_row (item)));

  /* While there are no rows, the list itself holds the focus for them. */
  gboolean holds_focus = gtk_widget_is_focus (GTK_WIDGET (self));
  gtk_widget_set_focusable (GTK_WIDGET (self), n_rows == 0 || holds_focus);
  if (focused != NULL && n_rows == 0)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  else if (focused != NULL && hl_sheet_row_get_position (focused) >= n_rows)
    focus_row (self, n_rows - 1);

  hl_positions_set_length (self->positions, n_rows);
  hl_sheet_list_set_selected (self, selected);
  if (holds_focus && n_rows > 0)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  gtk_widget_set_focusable (GTK_WIDGET (self), n_rows == 0);
  update_depths (self);
}

static void
pick (HlSheetList *self, guint position)
{
  gtk_selection_model_select_item (GTK_SELECTION_MODEL (self->positions), position, TRUE);
  focus_row (self, position);
}

static void
move_sideways (HlSheetList *self, guint position, gboolean inwards)
{
  const HlRow *rows = self->sheet->table->rows;
  guint parent = position;

  if (rows[position].expandable && rows[position].expanded != inwards)
    g_signal_emit (self, signals[TOGGLED], 0, position);
  else if (inwards && rows[position].expanded && position + 1 < self->sheet->table->n_rows)
    pick (self, position + 1);
  else if (!inwards && rows[position].depth > 0)
    {
      while (parent > 0 && rows[parent].depth >= rows[position].depth)
        parent--;
      pick (self, parent);
    }
}

static void
ask_for_menu (HlSheetList *self, guint position)
{
  GtkWidget *item = find_item (self, position);
  graphene_rect_t bounds;

  if (item != NULL && gtk_widget_compute_bounds (item, GTK_WIDGET (self), &bounds))
    g_signal_emit (self, signals[MENU], 0, position, (double) bounds.size.width / 3,
                   (double) bounds.origin.y + bounds.size.height);
}

static gboolean
on_key_pressed (HlSheetList *self, guint key, guint code, GdkModifierType state)
{
  guint selected = hl_sheet_list_get_selected (self);

  if (selected == GTK_INVALID_LIST_POSITION || state & (GDK_ALT_MASK | GDK_CONTROL_MASK))
    return FALSE;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_sideways (self, selected, key == GDK_KEY_Right);
  else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && state & GDK_SHIFT_MASK))
    ask_for_menu (self, selected);
  else
    {
      if (key == GDK_KEY_Up || key == GDK_KEY_Down || key == GDK_KEY_Return)
        focus_row (self, selected);
      return FALSE;
    }
  return TRUE;
}

static void
on_pressed (HlSheetList *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  GtkWidget *target = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));

  if (!HL_IS_SHEET_ROW (target))
    return;

  guint position = hl_sheet_row_get_position (HL_SHEET_ROW (target));
  if (gdk_event_triggers_context_menu (event))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      pick (self, position);
      g_signal_emit (self, signals[MENU], 0, position, x, y);
    }
  else if (hl_sheet_row_has_expander_at (HL_SHEET_ROW (target), x))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit (self, signals[TOGGLED], 0, position);
    }
}

static void
on_picked (HlSheetList *self, guint position)
{
  self->scroll_target = position; /* a scroll that is still to come must not lead away */
  g_signal_emit (self, signals[PICKED], 0, position);
}

static void
on_activated (HlSheetList *self, guint position)
{
  g_signal_emit (self, signals[ACTIVATED], 0, position);
}

static void
set_up_item (HlSheet *sheet, GtkListItem *item)
{
  gtk_list_item_set_child (item, hl_sheet_row_new (sheet));
}

static void
bind_item (GtkListItemFactory *factory, GtkListItem *item)
{
  hl_sheet_row_fill (HL_SHEET_ROW (gtk_list_item_get_child (item)),
                     gtk_list_item_get_position (item));
}

static void
add_controllers (HlSheetList *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (click), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
}

HlSheetList *
hl_sheet_list_new (HlSheet *sheet, const char *accessible_name)
{
  HlSheetList *self = g_object_new (HL_TYPE_SHEET_LIST, "focusable", TRUE, NULL);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  self->sheet = sheet;
  self->positions = g_object_new (HL_TYPE_POSITIONS, NULL);
  g_signal_connect_swapped (self->positions, "picked", G_CALLBACK (on_picked), self);
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_item), sheet);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_item), NULL);

  self->view = gtk_list_view_new (GTK_SELECTION_MODEL (self->positions), factory);
  gtk_widget_add_css_class (self->view, "sheet");
  gtk_widget_add_css_class (self->view, "numeric");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  accessible_name, -1);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activated), self);

  GtkScrolledWindow *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                              "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
  self->scroll = gtk_scrolled_window_get_vadjustment (scroller);
  g_signal_connect_object (self->scroll, "value-changed", G_CALLBACK (update_depths), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->scroll, "changed", G_CALLBACK (update_depths), self,
                           G_CONNECT_SWAPPED);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (scroller));
  return self;
}

static gboolean
hl_sheet_list_grab_focus (GtkWidget *widget)
{
  HlSheetList *self = HL_SHEET_LIST (widget);
  guint selected = hl_sheet_list_get_selected (self);
  guint n_rows = hl_sheet_get_n_rows (self->sheet);
  double first, end;

  if (n_rows == 0)
    return GTK_WIDGET_CLASS (hl_sheet_list_parent_class)->grab_focus (widget);

  get_rows_in_view (self, &first, &end);
  focus_row (self, selected >= first && selected + 1.0 <= end
                       ? selected
                       : MIN ((guint) ceil (first), n_rows - 1));
  return has_focus (self);
}

/* Tab enters at the selection, and leaves in one step. */
static gboolean
hl_sheet_list_focus (GtkWidget *widget, GtkDirectionType direction)
{
  HlSheetList *self = HL_SHEET_LIST (widget);

  if (direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD)
    return GTK_WIDGET_CLASS (hl_sheet_list_parent_class)->focus (widget, direction);
  return !has_focus (self) && hl_sheet_get_n_rows (self->sheet) > 0
         && gtk_widget_grab_focus (widget);
}

static void
hl_sheet_list_dispose (GObject *object)
{
  HlSheetList *self = HL_SHEET_LIST (object);

  if (self->scroll != NULL)
    g_signal_handlers_disconnect_by_data (g_steal_pointer (&self->scroll), self);
  G_OBJECT_CLASS (hl_sheet_list_parent_class)->dispose (object);
}

static guint
add_row_signal (const char *name)
{
  return g_signal_new (name, HL_TYPE_SHEET_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                       G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hl_sheet_list_class_init (HlSheetListClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hl_sheet_list_dispose;
  GTK_WIDGET_CLASS (class)->grab_focus = hl_sheet_list_grab_focus;
  GTK_WIDGET_CLASS (class)->focus = hl_sheet_list_focus;
  signals[PICKED] = add_row_signal ("picked");
  signals[TOGGLED] = add_row_signal ("toggled");
  signals[ACTIVATED] = add_row_signal ("activated");
  signals[MENU] = g_signal_new ("menu", HL_TYPE_SHEET_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void
hl_sheet_list_init (HlSheetList *self)
{
  add_controllers (self);
}
