#include "app/views/views.h"

#include "app/views/actions.h"
#include "app/views/flame-view.h"
#include "app/views/table-view.h"
#include "app/waiting/stall-list.h"

#include <glib/gi18n.h>

/* Their text is read from the source files, so only the hottest are listed. */
#define MAX_LINES 500

#define FUNCTION_KEYS (HL_KEY_DSO | HL_KEY_SYMBOL)

static const HlTableSpec functions_spec = { HL_TABLE_FLAT, FUNCTION_KEYS };
static const HlTableSpec callers_spec = { HL_TABLE_CALLERS, FUNCTION_KEYS,
                                          .order = HL_ORDER_TOTAL };
static const HlTableSpec callees_spec = { HL_TABLE_CALLEES, FUNCTION_KEYS,
                                          .order = HL_ORDER_TOTAL };
static const HlTableSpec tree_spec = { HL_TABLE_TREE, FUNCTION_KEYS, .order = HL_ORDER_TOTAL };
static const HlTableSpec lines_spec = { HL_TABLE_FLAT, HL_KEY_SRCLINE, .max_rows = MAX_LINES };

/* In the order in which they nest. */
static const struct
{
  const char *action;
  HlKeys key;
} groupings[HL_MAX_GROUP_LEVELS] = {
  { "group-process", HL_KEY_PID },
  { "group-thread", HL_KEY_TID },
  { "group-cpu", HL_KEY_CPU },
  { "group-module", HL_KEY_DSO },
};

static void
apply_groups (HlTableView *table)
{
  HlKeys groups[HL_MAX_GROUP_LEVELS] = { 0 };
  guint n_groups = 0;

  for (guint i = 0; i < G_N_ELEMENTS (groupings); i++)
    if (hl_view_actions_is_on (hl_table_view_get_document (table), groupings[i].action))
      groups[n_groups++] = groupings[i].key;
  hl_table_view_set_groups (table, groups);
}

static void
apply_folding (HlTableView *table)
{
  hl_table_view_set_fold_recursion (
      table, hl_view_actions_is_on (hl_table_view_get_document (table), "fold-recursion"));
}

static void
pop_up_groups (GtkMenuButton *button)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (button)))
    gtk_menu_button_popup (button);
}

/* A third of the page, until the user drags the handle. */
static void
place_handle (GtkPaned *paned)
{
  int height;

  g_object_get (paned, "max-position", &height, NULL);
  if (height > 0 && height < G_MAXINT)
    {
      g_signal_handlers_disconnect_by_func (paned, place_handle, NULL);
      gtk_paned_set_position (paned, gtk_widget_get_height (GTK_WIDGET (paned)) * 7 / 10);
    }
}

/* Newer GTK remakes a list's rows in its first frame, which drops the focus to an ancestor. */
static gboolean
retake_focus (GtkWidget *view, GdkFrameClock *clock, gpointer first_frame)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (view));

  if (gdk_frame_clock_get_frame_counter (clock) <= *(gint64 *) first_frame)
    return G_SOURCE_CONTINUE;
  if (gtk_widget_get_mapped (view) && focus != NULL && gtk_widget_is_ancestor (view, focus))
    gtk_widget_grab_focus (view);
  return G_SOURCE_REMOVE;
}

/* A page that comes on screen is there to be used, unless the user is typing. */
static void
take_focus (GtkWidget *view)
{
  if (!gtk_widget_get_mapped (view)
      || GTK_IS_EDITABLE (gtk_root_get_focus (gtk_widget_get_root (view))))
    return;

  gint64 first_frame = gdk_frame_clock_get_frame_counter (gtk_widget_get_frame_clock (view)) + 1;

  gtk_widget_grab_focus (view);
  gtk_widget_add_tick_callback (view, retake_focus, g_memdup2 (&first_frame, sizeof first_frame),
                                g_free);
}

static GtkWidget *
put (GtkBuilder *builder, const char *slot, GtkWidget *view)
{
  adw_bin_set_child (ADW_BIN (gtk_builder_get_object (builder, slot)), view);
  return view;
}

static GtkWidget *
put_main_view (GtkBuilder *builder, const char *slot, GtkWidget *view)
{
  g_signal_connect_object (gtk_builder_get_object (builder, "stack"), "notify::visible-child",
                           G_CALLBACK (take_focus), view, G_CONNECT_SWAPPED);
  g_signal_connect_after (view, "map", G_CALLBACK (take_focus), NULL);
  return put (builder, slot, view);
}

static void
fill_functions_page (GtkBuilder *builder, HlDocument *document)
{
  GtkWidget *table = put_main_view (builder, "functions",
                                    hl_table_view_new (document, _ ("Functions"), &functions_spec));

  put (builder, "callers", hl_table_view_new (document, _ ("Callers"), &callers_spec));
  put (builder, "callees", hl_table_view_new (document, _ ("Callees"), &callees_spec));

  for (guint i = 0; i < G_N_ELEMENTS (groupings); i++)
    hl_view_actions_watch (document, groupings[i].action, G_CALLBACK (apply_groups), table);
  hl_view_actions_watch (document, "choose-groups", G_CALLBACK (pop_up_groups),
                         gtk_builder_get_object (builder, "group_button"));
  g_signal_connect (gtk_builder_get_object (builder, "paned"), "notify::max-position",
                    G_CALLBACK (place_handle), NULL);
}

static void
show_page (AdwViewStack *stack, GVariant *name)
{
  adw_view_stack_set_visible_child_name (stack, g_variant_get_string (name, NULL));
}

GtkWidget *
hl_views_new (HlDocument *document)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/org/hotline/Hotline/views.ui");
  GObject *stack = g_object_ref (gtk_builder_get_object (builder, "stack"));
  GtkWidget *tree =
      put_main_view (builder, "tree", hl_table_view_new (document, _ ("Tree"), &tree_spec));

  fill_functions_page (builder, document);
  put_main_view (builder, "flame", hl_flame_view_new (document));
  put_main_view (builder, "lines", hl_table_view_new (document, _ ("Lines"), &lines_spec));
  hl_stall_list_add_to (ADW_VIEW_STACK (stack), document);
  hl_view_actions_watch (document, "fold-recursion", G_CALLBACK (apply_folding), tree);
  hl_view_actions_watch (document, "page", G_CALLBACK (show_page), stack);

  g_object_force_floating (stack);
  return GTK_WIDGET (stack);
}
