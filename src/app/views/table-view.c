#include "app/views/table-view.h"

#include "app/views/menus.h"
#include "app/views/notice.h"
#include "app/views/pacer.h"
#include "app/views/sheet-header.h"
#include "app/views/sheet-list.h"
#include "app/views/table-job.h"
#include "app/views/wording.h"

#include <glib/gi18n.h>

#define NO_ROW GTK_INVALID_LIST_POSITION

struct _HlTableView
{
  GtkBox parent_instance;

  HlDocument *document;
  HlPacer *pacer;
  HlSheet sheet;
  HlSheetHeader *header;
  HlSheetList *list;
  HlNotice *notice; /* NULL for callers and callees */

  gconstpointer baseline; /* with another one, row ids mean other rows */
  HlOrder usual_order;    /* until the user sorts, and outside a comparison */
  gboolean sorted_by_user;

  /* A function can be in many rows, and a group is none: this is the row that the user meant. */
  gboolean has_pick, picking;
  guint64 picked_id;

  gboolean reveal_selection, rewind; /* where to scroll with the next result */
};

G_DEFINE_FINAL_TYPE (HlTableView, hl_table_view, GTK_TYPE_BOX)

/* Such a table is about the selection, so moving within it must not change that. */
static gboolean
lists_relatives (HlTableView *self)
{
  return self->sheet.spec.kind == HL_TABLE_CALLERS || self->sheet.spec.kind == HL_TABLE_CALLEES;
}

static const HlRow *
get_selected_row (HlTableView *self)
{
  guint position = hl_sheet_list_get_selected (self->list);

  return position != NO_ROW ? &self->sheet.table->rows[position] : NULL;
}

static gboolean
shows_selection (const HlRow *row, const HlSelection *selection)
{
  const HlPlace *place = row->place;

  if (place->keys & HL_KEY_SRCLINE && selection->file != NULL)
    return place->file == selection->file && place->line == selection->line;
  return selection->function != NULL && place->function == selection->function && !row->is_caller;
}

static guint
find_selection (HlTableView *self)
{
  const HlSelection *selection = hl_document_get_selection (self->document);
  guint best = NO_ROW;

  for (guint i = 0; i < hl_sheet_get_n_rows (&self->sheet); i++)
    {
      const HlRow *rows = self->sheet.table->rows;

      if (self->has_pick && rows[i].id == self->picked_id)
        return i;
      if (!lists_relatives (self) && shows_selection (&rows[i], selection)
          && (best == NO_ROW
              || rows[i].costs[HL_SIDE_CURRENT].self.period
                     > rows[best].costs[HL_SIDE_CURRENT].self.period))
        best = i;
    }
  return best;
}

static void
remove_id (GArray *ids, guint64 id)
{
  for (guint i = ids->len; i > 0; i--)
    if (g_array_index (ids, guint64, i - 1) == id)
      g_array_remove_index_fast (ids, i - 1);
}

static void
set_expanded (HlTableView *self, guint64 id, gboolean expanded)
{
  HlTableSpec *spec = &self->sheet.spec;

  remove_id (spec->expanded, id);
  remove_id (spec->collapsed, id);
  g_array_append_val (expanded ? spec->expanded : spec->collapsed, id);
}

/* The hottest path opens by itself and may move on. A row that the user has touched stays in view.
 */
static void
pin_ancestors (HlTableView *self, guint position)
{
  const HlRow *rows = self->sheet.table->rows;

  for (guint depth = rows[position].depth; position-- > 0 && depth > 0;)
    if (rows[position].depth < depth)
      {
        depth = rows[position].depth;
        set_expanded (self, rows[position].id, TRUE);
      }
}

/* Likewise a group, which opens by itself only until it gets a sibling. */
static void
pin_groups (HlTableView *self)
{
  const HlTableSpec *spec = &self->sheet.spec;

  if (spec->groups[0] == 0 || *spec->search != '\0')
    return;
  for (guint i = 0; i < MIN (hl_sheet_get_n_rows (&self->sheet), HL_MAX_GROUP_LEVELS); i++)
    if (self->sheet.table->rows[i].expanded)
      set_expanded (self, self->sheet.table->rows[i].id, TRUE);
}

static gpointer
make_request (GtkWidget *view)
{
  HlTableView *self = HL_TABLE_VIEW (view);
  HlTableSpec *spec = &self->sheet.spec;
  gboolean compares = hl_document_get_baseline (self->document) != NULL;

  if (self->baseline != hl_document_get_baseline (self->document))
    {
      self->baseline = hl_document_get_baseline (self->document);
      self->has_pick = FALSE;
      g_array_set_size (spec->expanded, 0);
      g_array_set_size (spec->collapsed, 0);
    }

  if (!compares && spec->order == HL_ORDER_CHANGE)
    self->sorted_by_user = spec->reverse = FALSE;
  if (!self->sorted_by_user)
    spec->order = compares && spec->kind == HL_TABLE_FLAT ? HL_ORDER_CHANGE : self->usual_order;

  g_free ((char *) spec->search);
  spec->search = g_strdup (hl_document_get_search (self->document));
  spec->percent_limit = hl_document_get_percent_limit (self->document);
  spec->function = lists_relatives (self) || self->reveal_selection
                       ? hl_document_get_selection (self->document)->function
                       : NULL;
  return hl_sheet_dup (&(HlSheet){ .spec = *spec });
}

static void
show_result (GtkWidget *view, gpointer data)
{
  HlTableView *self = HL_TABLE_VIEW (view);
  g_autoptr (HlSheet) result = data;
  g_autoptr (HlAnalysis) analysis =
      result->table != NULL ? hl_analysis_ref (result->table->analysis) : NULL;

  /* Rows stay through an idle interval, and with them the scroll position and the focus. */
  self->sheet.idle = analysis != NULL && hl_notice_is_idle (analysis) && result->table->n_rows == 0
                     && !(lists_relatives (self) && self->rewind);
  if (!self->sheet.idle)
    {
      g_clear_pointer (&self->sheet.table, hl_table_unref);
      g_clear_pointer (&self->sheet.sources, g_ptr_array_unref);
      self->sheet.table = g_steal_pointer (&result->table);
      self->sheet.sources = g_steal_pointer (&result->sources);
    }

  hl_sheet_list_refill (self->list, find_selection (self));
  hl_sheet_header_update (self->header);
  if (self->notice != NULL)
    hl_notice_update (self->notice, self->document, analysis,
                      hl_sheet_get_n_rows (&self->sheet) > 0);

  pin_groups (self);
  if (self->rewind)
    hl_sheet_list_scroll_to (self->list, 0);
  else if (self->reveal_selection && get_selected_row (self) != NULL)
    {
      pin_ancestors (self, hl_sheet_list_get_selected (self->list));
      hl_sheet_list_scroll_to (self->list, hl_sheet_list_get_selected (self->list));
    }
  self->rewind = self->reveal_selection = FALSE;
}

static void
on_selection_changed (HlTableView *self)
{
  const HlSelection *selection = hl_document_get_selection (self->document);

  if (self->picking)
    return;

  if (lists_relatives (self))
    {
      if (selection->function == self->sheet.spec.function)
        return;
      self->has_pick = FALSE;
      self->rewind = TRUE;
      hl_pacer_update (self->pacer);
      return;
    }

  /* A group that the user picked outlasts the document's own following of the hottest function. */
  self->has_pick = self->has_pick && !selection->by_user;
  hl_sheet_list_set_selected (self->list, find_selection (self));
  if (!selection->by_user)
    return;
  if (self->sheet.spec.kind == HL_TABLE_TREE)
    g_array_set_size (self->sheet.spec.collapsed, 0);
  self->reveal_selection = TRUE;
  hl_pacer_update (self->pacer);
}

static void
select_place (HlTableView *self, const HlPlace *place)
{
  if (place->function != NULL)
    hl_document_select (self->document, place->function, place->file, place->line);
}

static void
on_picked (HlTableView *self, guint position)
{
  const HlRow *row = &self->sheet.table->rows[position];

  self->has_pick = TRUE;
  self->picked_id = row->id;
  if (lists_relatives (self))
    return;
  self->picking = TRUE;
  select_place (self, row->place);
  self->picking = FALSE;
}

static void
on_toggled (HlTableView *self, guint position)
{
  const HlRow *row = &self->sheet.table->rows[position];

  if (!row->expandable)
    return;
  pin_ancestors (self, position);
  set_expanded (self, row->id, !row->expanded);
  hl_pacer_update (self->pacer);
}

static void
on_activated (HlTableView *self, guint position)
{
  if (lists_relatives (self))
    select_place (self, self->sheet.table->rows[position].place);
  else
    on_toggled (self, position);
}

static void
on_menu (HlTableView *self, guint position, double x, double y)
{
  g_autoptr (GMenu) copying = g_menu_new ();
  const HlPlace *place = self->sheet.table->rows[position].place;

  g_menu_append (copying, _ ("Copy _Name"), "table.copy-name");
  g_menu_append (copying, _ ("_Copy Row"), "table.copy-row");
  g_menu_append (copying, _ ("Copy _All Rows"), "table.copy-all");
  hl_menu_pop_up_for_place (GTK_WIDGET (self), GTK_WIDGET (self->list), x, y, place, copying);
}

static void
rearrange (HlTableView *self)
{
  self->rewind = TRUE;
  hl_pacer_update (self->pacer);
}

static void
sort (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlTableView *self = HL_TABLE_VIEW (widget);
  HlTableSpec *spec = &self->sheet.spec;
  HlOrder order = MIN (g_variant_get_uint32 (parameter), HL_ORDER_CHANGE);

  spec->reverse = order == spec->order && !spec->reverse;
  spec->order = order;
  self->sorted_by_user = TRUE;
  rearrange (self);
}

static void
copy_name (GtkWidget *widget, const char *action, GVariant *parameter)
{
  const HlRow *row = get_selected_row (HL_TABLE_VIEW (widget));

  if (row == NULL)
    return;

  g_autofree char *name = hl_wording_dup_place (row->place, HL_NAME_FULL);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), name);
}

static void
copy_row (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlTableView *self = HL_TABLE_VIEW (widget);

  if (get_selected_row (self) == NULL)
    return;

  g_autofree char *text =
      hl_sheet_dup_text (&self->sheet, hl_sheet_list_get_selected (self->list), 1);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
}

static void
copy_all (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlTableView *self = HL_TABLE_VIEW (widget);

  hl_document_submit (self->document, self, &hl_copy_rows_job, hl_sheet_dup (&self->sheet));
}

/* On a group's row, the keys that zoom mean that group rather than the selected function's. */
static gboolean
zoom_to_group (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  const HlRow *row = get_selected_row (HL_TABLE_VIEW (widget));
  HlKeys key = g_variant_get_uint32 (arguments);

  if (row == NULL || row->place->function != NULL || !(row->place->keys & key))
    return FALSE;

  HlViewFilterKind kind = key == HL_KEY_TID ? HL_VIEW_FILTER_TID : HL_VIEW_FILTER_DSO;
  g_autofree char *value = hl_menu_dup_filter_value (row->place, kind);
  return gtk_widget_activate_action (widget, "view.toggle-filter", "(usb)", kind, value, FALSE);
}

HlDocument *
hl_table_view_get_document (HlTableView *self)
{
  return self->document;
}

void
hl_table_view_set_groups (HlTableView *self, const HlKeys groups[HL_MAX_GROUP_LEVELS])
{
  for (guint i = 0; i < HL_MAX_GROUP_LEVELS; i++)
    self->sheet.spec.groups[i] = groups[i];
  rearrange (self);
}

void
hl_table_view_set_fold_recursion (HlTableView *self, gboolean fold_recursion)
{
  self->sheet.spec.fold_recursion = fold_recursion;
  hl_pacer_update (self->pacer);
}

GtkWidget *
hl_table_view_new (HlDocument *document, const char *accessible_name, const HlTableSpec *spec)
{
  HlTableView *self =
      g_object_new (HL_TYPE_TABLE_VIEW, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->document = document;
  self->pacer =
      hl_pacer_new (GTK_WIDGET (self), document, &hl_table_job, make_request, show_result);
  self->sheet.spec = *spec;
  self->sheet.spec.expanded = g_array_new (FALSE, FALSE, sizeof (guint64));
  self->sheet.spec.collapsed = g_array_new (FALSE, FALSE, sizeof (guint64));
  self->usual_order = spec->order;
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);

  self->header = hl_sheet_header_new (&self->sheet);
  self->list = hl_sheet_list_new (&self->sheet, accessible_name);
  gtk_widget_set_vexpand (GTK_WIDGET (self->list), TRUE);
  g_signal_connect_swapped (self->list, "picked", G_CALLBACK (pin_ancestors), self);
  g_signal_connect_swapped (self->list, "picked", G_CALLBACK (on_picked), self);
  g_signal_connect_swapped (self->list, "toggled", G_CALLBACK (on_toggled), self);
  g_signal_connect_swapped (self->list, "activated", G_CALLBACK (on_activated), self);
  g_signal_connect_swapped (self->list, "menu", G_CALLBACK (on_menu), self);
  if (!lists_relatives (self))
    self->notice = hl_notice_new (GTK_WIDGET (self->list));

  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->header));
  gtk_box_append (GTK_BOX (self),
                  self->notice != NULL ? GTK_WIDGET (self->notice) : GTK_WIDGET (self->list));
  return GTK_WIDGET (self);
}

static gboolean
hl_table_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HL_TABLE_VIEW (widget)->list));
}

static void
hl_table_view_finalize (GObject *object)
{
  hl_sheet_clear (&HL_TABLE_VIEW (object)->sheet);
  G_OBJECT_CLASS (hl_table_view_parent_class)->finalize (object);
}

static void
hl_table_view_class_init (HlTableViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_table_view_finalize;
  widget_class->grab_focus = hl_table_view_grab_focus;
  gtk_widget_class_install_action (widget_class, "table.sort", "u", sort);
  gtk_widget_class_install_action (widget_class, "table.copy-name", NULL, copy_name);
  gtk_widget_class_install_action (widget_class, "table.copy-row", NULL, copy_row);
  gtk_widget_class_install_action (widget_class, "table.copy-all", NULL, copy_all);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy-row",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "table.copy-all", NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_t, 0, zoom_to_group, "u", HL_KEY_TID);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_d, 0, zoom_to_group, "u", HL_KEY_DSO);
}

static void
hl_table_view_init (HlTableView *self)
{
  gtk_widget_set_hexpand (GTK_WIDGET (self), TRUE);
}
