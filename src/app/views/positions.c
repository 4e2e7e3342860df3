#include "app/views/positions.h"

struct _HlPositions
{
  GObject parent_instance;

  guint length, selected;
};

static guint picked_signal;

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return HL_POSITIONS (model)->length;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < HL_POSITIONS (model)->length ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
init_list_model (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static gboolean
is_selected (GtkSelectionModel *model, guint position)
{
  return position == HL_POSITIONS (model)->selected;
}

static GtkBitset *
get_selection_in_range (GtkSelectionModel *model, guint position, guint n_items)
{
  GtkBitset *selection = gtk_bitset_new_empty ();

  if (HL_POSITIONS (model)->selected != GTK_INVALID_LIST_POSITION)
    gtk_bitset_add (selection, HL_POSITIONS (model)->selected);
  return selection;
}

static gboolean
select_item (GtkSelectionModel *model, guint position, gboolean unselect_rest)
{
  if (position >= HL_POSITIONS (model)->length)
    return FALSE;
  hl_positions_set_selected (HL_POSITIONS (model), position);
  g_signal_emit (model, picked_signal, 0, position);
  return TRUE;
}

static void
init_selection_model (GtkSelectionModelInterface *iface)
{
  iface->is_selected = is_selected;
  iface->get_selection_in_range = get_selection_in_range;
  iface->select_item = select_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HlPositions, hl_positions, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, init_list_model)
                                   G_IMPLEMENT_INTERFACE (GTK_TYPE_SELECTION_MODEL,
                                                          init_selection_model))

void
hl_positions_set_length (HlPositions *self, guint length)
{
  guint before = self->length;
  guint kept = MIN (before, length);

  if (self->selected >= length)
    self->selected = GTK_INVALID_LIST_POSITION;
  self->length = length;
  if (length != before)
    g_list_model_items_changed (G_LIST_MODEL (self), kept, before - kept, length - kept);
}

guint
hl_positions_get_selected (HlPositions *self)
{
  return self->selected;
}

void
hl_positions_set_selected (HlPositions *self, guint position)
{
  guint before = self->selected;

  if (position == before)
    return;
  self->selected = position;
  if (before != GTK_INVALID_LIST_POSITION)
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), before, 1);
  if (position != GTK_INVALID_LIST_POSITION)
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), position, 1);
}

static void
hl_positions_class_init (HlPositionsClass *class)
{
  picked_signal = g_signal_new ("picked", HL_TYPE_POSITIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hl_positions_init (HlPositions *self)
{
  self->selected = GTK_INVALID_LIST_POSITION;
}
