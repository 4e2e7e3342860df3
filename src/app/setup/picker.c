#include "app/setup/picker.h"

#include "app/tab-stop.h"
#include "events/catalogue.h"
#include "events/event.h"

#include <glib/gi18n.h>

struct _HlEventPicker
{
  GtkBox parent_instance;

  GtkEditable *search;
  GtkStringList *names;
  GtkStack *stack;
  GtkWidget *unlock;

  HlEventSources *sources;
  GPtrArray *catalogue;
  GHashTable *entries; /* by name */
};

G_DEFINE_FINAL_TYPE (HlEventPicker, hl_event_picker, GTK_TYPE_BOX)

static guint chosen_signal;

/* Raw codes, breakpoints, patterns and groups are in no list. */
static gboolean
is_unlisted_event (HlEventPicker *self, const char *text)
{
  g_autoptr (GPtrArray) events = hl_events_new ();

  return !g_hash_table_contains (self->entries, text)
         && hl_events_parse (events, self->sources, text, NULL, NULL);
}

static void
add_matches (HlEventPicker *self, const char *search, gboolean supported, GStrvBuilder *names)
{
  for (guint i = 0; i < self->catalogue->len; i++)
    {
      const HlCatalogueEntry *entry = self->catalogue->pdata[i];

      if ((entry->availability != HL_EVENT_UNSUPPORTED) == supported
          && !g_str_equal (entry->name, search) && hl_catalogue_entry_matches (entry, search))
        g_strv_builder_add (names, entry->name);
    }
}

static void
on_search_changed (HlEventPicker *self)
{
  g_autofree char *search = g_strstrip (g_strdup (gtk_editable_get_text (self->search)));
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (g_hash_table_contains (self->entries, search) || is_unlisted_event (self, search))
    g_strv_builder_add (builder, search);
  add_matches (self, search, TRUE, builder);
  add_matches (self, search, FALSE, builder);

  g_auto (GStrv) names = g_strv_builder_end (builder);
  gtk_string_list_splice (self->names, 0, g_list_model_get_n_items (G_LIST_MODEL (self->names)),
                          (const char *const *) names);
  gtk_stack_set_visible_child_name (self->stack, names[0] != NULL ? "list" : "empty");
}

static void
on_activate (HlEventPicker *self, guint position)
{
  const char *name = gtk_string_list_get_string (self->names, position);

  if (name != NULL)
    g_signal_emit (self, chosen_signal, 0, name);
}

static void
on_search_activated (HlEventPicker *self)
{
  on_search_changed (self);
  on_activate (self, 0);
}

static void
on_search_stopped (HlEventPicker *self)
{
  if (*gtk_editable_get_text (self->search) == '\0')
    gtk_widget_activate_action (GTK_WIDGET (self), "window.close", NULL);
  else
    gtk_editable_set_text (self->search, "");
}

static void
on_setup_item (HlEventPicker *self, GtkListItem *item)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *name =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  GtkWidget *description = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, NULL);

  gtk_widget_add_css_class (description, "caption");
  gtk_widget_add_css_class (description, "dim-label");
  g_object_set (box, "margin-top", 6, "margin-bottom", 6, NULL);
  gtk_box_append (GTK_BOX (box), name);
  gtk_box_append (GTK_BOX (box), description);
  gtk_list_item_set_child (item, box);
}

static void
on_bind_item (HlEventPicker *self, GtkListItem *item)
{
  const char *name = gtk_string_object_get_string (gtk_list_item_get_item (item));
  const HlCatalogueEntry *entry = g_hash_table_lookup (self->entries, name);
  GtkWidget *box = gtk_list_item_get_child (item);
  g_autofree char *description =
      entry == NULL ? g_strdup (_ ("Add it as typed"))
                    : g_strjoin (" · ", entry->description,
                                 hl_event_availability_get_title (entry->availability), NULL);

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)), name);
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (box)), description);
  if (gtk_widget_get_parent (box) != NULL) /* the row, which takes the focus */
    gtk_accessible_update_property (GTK_ACCESSIBLE (gtk_widget_get_parent (box)),
                                    GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                    GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
}

void
hl_event_picker_fill (HlEventPicker *self, HlEventSources *sources)
{
  g_hash_table_remove_all (self->entries);
  g_clear_pointer (&self->catalogue, g_ptr_array_unref);
  self->sources = sources;
  self->catalogue = hl_catalogue_new (sources);
  for (guint i = 0; i < self->catalogue->len; i++)
    {
      HlCatalogueEntry *entry = self->catalogue->pdata[i];

      g_hash_table_insert (self->entries, entry->name, entry);
    }
  gtk_widget_set_visible (self->unlock, hl_event_sources_get_tracepoints (sources) == NULL);
  on_search_changed (self);
}

static gboolean
hl_event_picker_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HL_EVENT_PICKER (widget)->search));
}

static void
hl_event_picker_finalize (GObject *object)
{
  HlEventPicker *self = HL_EVENT_PICKER (object);

  g_hash_table_unref (self->entries);
  g_clear_pointer (&self->catalogue, g_ptr_array_unref);
  G_OBJECT_CLASS (hl_event_picker_parent_class)->finalize (object);
}

static void
hl_event_picker_class_init (HlEventPickerClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_event_picker_finalize;
  widget_class->grab_focus = hl_event_picker_grab_focus;
  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  g_type_ensure (HL_TYPE_TAB_STOP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/event-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, HlEventPicker, search);
  gtk_widget_class_bind_template_child (widget_class, HlEventPicker, names);
  gtk_widget_class_bind_template_child (widget_class, HlEventPicker, stack);
  gtk_widget_class_bind_template_child (widget_class, HlEventPicker, unlock);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_setup_item);
  gtk_widget_class_bind_template_callback (widget_class, on_bind_item);
}

static void
hl_event_picker_init (HlEventPicker *self)
{
  self->entries = g_hash_table_new (g_str_hash, g_str_equal);
  gtk_widget_init_template (GTK_WIDGET (self));
}
