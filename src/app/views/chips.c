#include "app/views/chips.h"

#include "app/views/wording.h"

#include <glib/gi18n.h>

#define MAX_CHIP_CHARS 40

struct _HlChips
{
  AdwBin parent_instance;

  HlDocument *document;
  GtkScrolledWindow *scroller;
  GBytes
      *shown; /* what the chips stand for; rebuilding them at each refresh would lose the focus */
};

G_DEFINE_FINAL_TYPE (HlChips, hl_chips, ADW_TYPE_BIN)

/* A process or thread goes by the last name it had. */
static char *
name_task (const HlSnapshot *snapshot, const HlViewFilter *filter)
{
  gint64 id = g_ascii_strtoll (filter->value, NULL, 10);
  gboolean is_thread = filter->kind == HL_VIEW_FILTER_TID;

  for (guint32 i = snapshot->tasks.length; i > 1; i--)
    {
      const HlTask *task = hl_snapshot_task (snapshot, i - 1);

      if ((is_thread ? task->tid : task->pid) == id)
        return g_strdup_printf ("%s (%s)", is_thread ? task->comm : task->process_comm,
                                filter->value);
    }
  return g_strdup (filter->value);
}

static char *
describe_filter (const HlSnapshot *snapshot, const HlViewFilter *filter)
{
  g_autofree char *task = NULL;

  switch (filter->kind)
    {
    case HL_VIEW_FILTER_PID:
      task = name_task (snapshot, filter);
      return g_strdup_printf (filter->exclude ? _ ("Not process: %s") : _ ("Process: %s"), task);
    case HL_VIEW_FILTER_TID:
      task = name_task (snapshot, filter);
      return g_strdup_printf (filter->exclude ? _ ("Not thread: %s") : _ ("Thread: %s"), task);
    case HL_VIEW_FILTER_COMM:
      return g_strdup_printf (filter->exclude ? _ ("Not command: %s") : _ ("Command: %s"),
                              filter->value);
    case HL_VIEW_FILTER_DSO:
      return g_strdup_printf (filter->exclude ? _ ("Not module: %s") : _ ("Module: %s"),
                              filter->value);
    case HL_VIEW_FILTER_SYMBOL:
      return g_strdup_printf (filter->exclude ? _ ("Not function: %s") : _ ("Function: %s"),
                              filter->value);
    default:
      return g_strdup (filter->exclude ? _ ("Kernel hidden") : _ ("User space hidden"));
    }
}

static GtkActionable *
add_chip (GtkBox *row, const char *text)
{
  g_autofree char *name = g_strdup_printf (_ ("Remove “%s”"), text);
  GtkBox *content = g_object_new (GTK_TYPE_BOX, "spacing", 6, NULL);
  GtkWidget *chip = g_object_new (GTK_TYPE_BUTTON, "child", content, "tooltip-text", name, NULL);

  gtk_box_append (content,
                  g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                "max-width-chars", MAX_CHIP_CHARS, NULL));
  gtk_box_append (content,
                  g_object_new (GTK_TYPE_IMAGE, "icon-name", "window-close-symbolic",
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_widget_add_css_class (chip, "chip");
  gtk_accessible_update_property (GTK_ACCESSIBLE (chip), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_box_append (row, chip);
  return GTK_ACTIONABLE (chip);
}

static void
add_link (GtkBox *row, const char *label, const char *action)
{
  gtk_box_append (row, g_object_new (GTK_TYPE_BUTTON, "label", label, "action-name", action,
                                     "has-frame", FALSE, NULL));
}

static GtkWidget *
create_row (const HlQuery *query, const HlSnapshot *snapshot)
{
  GtkBox *row = g_object_new (GTK_TYPE_BOX, "spacing", 6, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (row), "chips");
  if (query->to_ns != 0)
    {
      g_autofree char *text = hl_wording_dup_range (snapshot, query->from_ns, query->to_ns);

      gtk_actionable_set_action_name (add_chip (row, text), "view.clear-range");
      add_link (row, _ ("Save Range…"), "win.save-range");
    }
  for (guint i = 0; i < query->n_filters; i++)
    {
      const HlViewFilter *filter = &query->filters[i];
      g_autofree char *text = describe_filter (snapshot, filter);
      GtkActionable *chip = add_chip (row, text);

      gtk_actionable_set_action_target (
          chip, "(usb)", filter->kind, filter->value != NULL ? filter->value : "", filter->exclude);
      gtk_actionable_set_action_name (chip, "view.toggle-filter");
    }
  if (query->n_filters > 1)
    add_link (row, _ ("Clear Filters"), "view.clear-filters");
  return GTK_WIDGET (row);
}

static GBytes *
pack (const HlQuery *query)
{
  GByteArray *bytes = g_byte_array_new ();

  g_byte_array_append (bytes, (const guint8 *) &query->from_ns, sizeof query->from_ns);
  g_byte_array_append (bytes, (const guint8 *) &query->to_ns, sizeof query->to_ns);
  g_byte_array_append (bytes, (const guint8 *) query->filters,
                       query->n_filters * sizeof query->filters[0]);
  return g_byte_array_free_to_bytes (bytes);
}

static void
update (HlChips *self)
{
  const HlQuery *query = hl_document_get_query (self->document);
  g_autoptr (GBytes) wanted = pack (query);
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL;

  if (self->shown != NULL && g_bytes_equal (self->shown, wanted))
    return;
  g_clear_pointer (&self->shown, g_bytes_unref);
  self->shown = g_steal_pointer (&wanted);

  GtkWidget *row = create_row (query, hl_document_get_snapshot (self->document));
  gtk_scrolled_window_set_child (self->scroller,
                                 g_object_new (GTK_TYPE_VIEWPORT, "child", row, "hscroll-policy",
                                               GTK_SCROLL_NATURAL, "scroll-to-focus", TRUE, NULL));
  gtk_widget_set_visible (GTK_WIDGET (self), gtk_widget_get_first_child (row) != NULL);
  if (had_focus)
    gtk_widget_child_focus (row, GTK_DIR_TAB_FORWARD);
}

GtkWidget *
hl_chips_new (HlDocument *document)
{
  HlChips *self = g_object_new (HL_TYPE_CHIPS, NULL);

  self->document = document;
  g_signal_connect_object (document, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
hl_chips_finalize (GObject *object)
{
  g_bytes_unref (HL_CHIPS (object)->shown);
  G_OBJECT_CLASS (hl_chips_parent_class)->finalize (object);
}

static void
hl_chips_class_init (HlChipsClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hl_chips_finalize;
}

static void
hl_chips_init (HlChips *self)
{
  self->scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->scroller));
}
