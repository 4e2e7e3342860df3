#include "app/event-switcher.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define MIN_NAME_CHARACTERS 9
#define MAX_NAME_CHARACTERS 14

G_DECLARE_FINAL_TYPE (HlEventSwitcher, hl_event_switcher, HL, EVENT_SWITCHER, AdwBin)

struct _HlEventSwitcher
{
  AdwBin parent_instance;

  HlDocument *document;
  GtkDropDown *drop_down;
  GArray *events;      /* the event (guint) at each position */
  guint n_seen;        /* how many of the recording's events have been considered for that */
  guint default_event; /* the last one that was shown unasked */
  gboolean updating, chosen_by_user;
};

G_DEFINE_FINAL_TYPE (HlEventSwitcher, hl_event_switcher, ADW_TYPE_BIN)

static void
show_event (HlEventSwitcher *self, guint event)
{
  HlQuery query = *hl_document_get_query (self->document);

  query.event = event;
  hl_document_set_query (self->document, &query);
}

static void
on_selected (HlEventSwitcher *self)
{
  guint position = gtk_drop_down_get_selected (self->drop_down);

  if (self->updating || position >= self->events->len)
    return;
  self->chosen_by_user = TRUE;
  show_event (self, g_array_index (self->events, guint, position));
}

static void
add_new_events (HlEventSwitcher *self, const HlSnapshot *snapshot)
{
  for (; self->n_seen < snapshot->n_events; self->n_seen++)
    {
      const HlEventInfo *event = &snapshot->events[self->n_seen];

      if (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY)
        continue;
      g_array_append_val (self->events, self->n_seen);
      gtk_string_list_append (GTK_STRING_LIST (gtk_drop_down_get_model (self->drop_down)),
                              event->name);
    }
}

static void
on_changed (HlEventSwitcher *self)
{
  const HlSnapshot *snapshot = hl_document_get_snapshot (self->document);
  guint shown = hl_document_get_query (self->document)->event;

  self->updating = TRUE;
  add_new_events (self, snapshot);
  for (guint i = 0; i < self->events->len; i++)
    if (g_array_index (self->events, guint, i) == shown)
      gtk_drop_down_set_selected (self->drop_down, i);
  self->updating = FALSE;
  gtk_widget_set_visible (GTK_WIDGET (self), self->events->len > 1);

  /* Until the user chooses, here or through a stall, show the first event that has samples. */
  self->chosen_by_user |= shown != self->default_event;
  for (guint event = 0; !self->chosen_by_user && event < snapshot->n_events; event++)
    if (snapshot->totals[event].n_samples > 0)
      {
        self->default_event = event;
        if (event != shown)
          show_event (self, event);
        break;
      }
}

static void
bind_name (GtkListItemFactory *factory, GtkListItem *item, gpointer max_characters)
{
  const char *name = gtk_string_object_get_string (gtk_list_item_get_item (item));

  gtk_list_item_set_child (item, g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0f,
                                               "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars",
                                               MIN_NAME_CHARACTERS, "max-width-chars",
                                               GPOINTER_TO_INT (max_characters), NULL));
}

static void
set_factory (GtkDropDown *drop_down, const char *property, int max_characters)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  g_signal_connect (factory, "bind", G_CALLBACK (bind_name), GINT_TO_POINTER (max_characters));
  g_object_set (drop_down, property, factory, NULL);
}

static void
hl_event_switcher_finalize (GObject *object)
{
  HlEventSwitcher *self = HL_EVENT_SWITCHER (object);

  g_array_unref (self->events);
  g_object_unref (self->document);
  G_OBJECT_CLASS (hl_event_switcher_parent_class)->finalize (object);
}

static void
hl_event_switcher_class_init (HlEventSwitcherClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hl_event_switcher_finalize;
}

static void
hl_event_switcher_init (HlEventSwitcher *self)
{
  GtkWidget *drop_down = gtk_drop_down_new (G_LIST_MODEL (gtk_string_list_new (NULL)), NULL);

  self->events = g_array_new (FALSE, FALSE, sizeof (guint));
  self->drop_down = GTK_DROP_DOWN (drop_down);
  set_factory (self->drop_down, "factory", MAX_NAME_CHARACTERS);
  set_factory (self->drop_down, "list-factory", -1);
  gtk_widget_set_tooltip_text (drop_down, _ ("Event"));
  gtk_accessible_update_property (GTK_ACCESSIBLE (drop_down), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Event"), -1);
  g_signal_connect_swapped (drop_down, "notify::selected", G_CALLBACK (on_selected), self);
  adw_bin_set_child (ADW_BIN (self), drop_down);
}

GtkWidget *
hl_event_switcher_new (HlDocument *document)
{
  HlEventSwitcher *self = g_object_new (hl_event_switcher_get_type (), "visible", FALSE, NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
