#include "app/views/actions.h"
#include "app/views/chips.h"
#include "app/views/filter-offers.h"
#include "app/views/menus.h"
#include "app/views/views.h"

#include <glib/gi18n.h>

#define HL_TYPE_SWITCH_BAR (hl_switch_bar_get_type ())
G_DECLARE_FINAL_TYPE (HlSwitchBar, hl_switch_bar, HL, SWITCH_BAR, GtkBox)

struct _HlSwitchBar
{
  GtkBox parent_instance;

  HlDocument *document;
  GtkWidget *focus_before_search; /* weak */

  GtkWidget *search, *history, *undo_button;
  GtkMenuButton *interval_button, *limit_button;
};

G_DEFINE_FINAL_TYPE (HlSwitchBar, hl_switch_bar, GTK_TYPE_BOX)

static void
update (HlSwitchBar *self)
{
  GActionGroup *actions = hl_view_actions_get (self->document);
  double limit = hl_document_get_percent_limit (self->document);
  double interval_s;

  g_object_get (self->document, "interval", &interval_s, NULL);

  /* Translators: a number of seconds. */
  g_autofree char *interval = g_strdup_printf (_ ("%g s"), interval_s);
  g_autofree char *limit_text = g_strdup_printf (_ ("≥ %g%%"), limit);

  gtk_menu_button_set_label (self->interval_button, interval);
  gtk_menu_button_set_label (self->limit_button, limit_text);
  gtk_widget_set_visible (self->history, g_action_group_get_action_enabled (actions, "history"));
  gtk_widget_set_visible (self->undo_button, g_action_group_get_action_enabled (actions, "undo"));
}

static void
start_search (HlSwitchBar *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));

  if (root != NULL && gtk_widget_get_focus_child (self->search) == NULL)
    g_set_weak_pointer (&self->focus_before_search, gtk_root_get_focus (root));
  gtk_widget_grab_focus (self->search);
}

static void
end_search (HlSwitchBar *self)
{
  GtkWidget *before = self->focus_before_search;

  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  if (gtk_widget_get_focus_child (self->search) == NULL)
    return;
  /* While the entry has the focus, the letter keys switch nothing. */
  if (before == NULL || !gtk_widget_get_mapped (before) || !gtk_widget_grab_focus (before))
    gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
}

static gpointer
find_offers (HlAnalysis *analysis, gpointer search)
{
  return hl_filter_offers_new (analysis, search);
}

/* The search has done its job once it has become a filter. */
static void
on_filter_added (HlSwitchBar *self)
{
  for (GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (self)); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (GTK_IS_POPOVER (child))
      end_search (self);
}

static void
show_offers (GObject *owner, gpointer result)
{
  HlSwitchBar *self = HL_SWITCH_BAR (owner);
  g_autoptr (GMenu) menu = result;

  if (gtk_widget_get_mapped (self->search))
    hl_menu_pop_up (GTK_WIDGET (self), self->search, -8, gtk_widget_get_height (self->search) + 2,
                    menu);
}

static void
offer_filters (HlSwitchBar *self)
{
  static const HlJob job = { find_offers, show_offers, g_free, g_object_unref };

  hl_document_submit (self->document, self, &job,
                      g_strdup (hl_document_get_search (self->document)));
}

GtkWidget *
hl_switch_bar_new (HlDocument *document)
{
  HlSwitchBar *self = g_object_new (HL_TYPE_SWITCH_BAR, NULL);

  self->document = g_object_ref (document);
  gtk_box_append (GTK_BOX (self), hl_chips_new (document));
  g_object_bind_property (document, "search", self->search, "text",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  g_signal_connect_swapped (self->search, "stop-search", G_CALLBACK (end_search), self);
  g_signal_connect_swapped (self->search, "activate", G_CALLBACK (offer_filters), self);

  hl_view_actions_watch (document, "search", G_CALLBACK (start_search), self);
  hl_view_actions_watch (document, "offer-filters", G_CALLBACK (offer_filters), self);
  hl_view_actions_watch (document, "add-filter", G_CALLBACK (on_filter_added), self);
  g_signal_connect_object (document, "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
hl_switch_bar_finalize (GObject *object)
{
  HlSwitchBar *self = HL_SWITCH_BAR (object);

  g_clear_weak_pointer (&self->focus_before_search);
  g_object_unref (self->document);
  G_OBJECT_CLASS (hl_switch_bar_parent_class)->finalize (object);
}

static void
hl_switch_bar_class_init (HlSwitchBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_switch_bar_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/switch-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, HlSwitchBar, search);
  gtk_widget_class_bind_template_child (widget_class, HlSwitchBar, history);
  gtk_widget_class_bind_template_child (widget_class, HlSwitchBar, undo_button);
  gtk_widget_class_bind_template_child (widget_class, HlSwitchBar, interval_button);
  gtk_widget_class_bind_template_child (widget_class, HlSwitchBar, limit_button);
}

static void
hl_switch_bar_init (HlSwitchBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
