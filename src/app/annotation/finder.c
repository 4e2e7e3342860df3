#include "app/annotation/finder.h"

#include <glib/gi18n.h>

struct _HlFinder
{
  AdwBin parent_instance;

  GtkSearchBar *bar;
  GtkWidget *entry;
  GtkLabel *count;
  GtkSourceSearchSettings *settings;
  GtkSourceSearchContext *context;
  HlCodeView *view; /* a sibling, which lives as long */
};

G_DEFINE_FINAL_TYPE (HlFinder, hl_finder, ADW_TYPE_BIN)

static void
show_count (HlFinder *self)
{
  int count = gtk_source_search_context_get_occurrences_count (self->context);
  gboolean is_known = count >= 0 && gtk_source_search_settings_get_search_text (self->settings);
  g_autofree char *text = g_strdup_printf (ngettext ("%d match", "%d matches", count), count);

  gtk_label_set_text (self->count, is_known ? text : "");
}

static void
attach (HlFinder *self, HlCodeView *view)
{
  if (view == self->view)
    return;

  self->view = view;
  g_clear_object (&self->context);
  self->context = gtk_source_search_context_new (
      GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view))), self->settings);
  g_object_bind_property (self->bar, "search-mode-enabled", self->context, "highlight",
                          G_BINDING_SYNC_CREATE);
  g_signal_connect_object (self->context, "notify::occurrences-count", G_CALLBACK (show_count),
                           self, G_CONNECT_SWAPPED);
}

/* A @direction of 0 lets a match at the cursor count. */
static void
move (HlFinder *self, int direction)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view));
  GtkTextIter from, to, start, end;

  gtk_text_buffer_get_selection_bounds (buffer, &from, &to);
  if (direction < 0 ? gtk_source_search_context_backward (self->context, &from, &start, &end, NULL)
                    : gtk_source_search_context_forward (self->context, direction > 0 ? &to : &from,
                                                         &start, &end, NULL))
    {
      gtk_text_buffer_select_range (buffer, &start, &end);
      gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self->view), gtk_text_buffer_get_insert (buffer),
                                    0.2, FALSE, 0, 0);
    }
}

void
hl_finder_step (HlFinder *self, HlCodeView *view, gboolean forward)
{
  attach (self, view);
  move (self, forward ? 1 : -1);
}

void
hl_finder_open (HlFinder *self, HlCodeView *view)
{
  attach (self, view);
  gtk_search_bar_set_search_mode (self->bar, TRUE);
  gtk_widget_grab_focus (self->entry);
}

static void
on_search_changed (HlFinder *self)
{
  /* Closing the bar empties the entry, but the search can still be repeated. */
  if (!gtk_search_bar_get_search_mode (self->bar))
    return;
  gtk_source_search_settings_set_search_text (self->settings,
                                              gtk_editable_get_text (GTK_EDITABLE (self->entry)));
  move (self, 0);
  show_count (self);
}

static void
on_next (HlFinder *self)
{
  move (self, 1);
}

static void
on_previous (HlFinder *self)
{
  move (self, -1);
}

static void
on_close (HlFinder *self)
{
  gtk_search_bar_set_search_mode (self->bar, FALSE);
}

static void
on_mode_changed (HlFinder *self)
{
  if (!gtk_search_bar_get_search_mode (self->bar) && self->view)
    gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
hl_finder_dispose (GObject *object)
{
  HlFinder *self = HL_FINDER (object);

  self->view = NULL;
  g_clear_object (&self->context);
  g_clear_object (&self->settings);
  G_OBJECT_CLASS (hl_finder_parent_class)->dispose (object);
}

static void
hl_finder_class_init (HlFinderClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hl_finder_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/annotation-finder.ui");
  gtk_widget_class_bind_template_child (widget_class, HlFinder, bar);
  gtk_widget_class_bind_template_child (widget_class, HlFinder, entry);
  gtk_widget_class_bind_template_child (widget_class, HlFinder, count);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_close);
  gtk_widget_class_bind_template_callback (widget_class, on_next);
  gtk_widget_class_bind_template_callback (widget_class, on_previous);
  gtk_widget_class_bind_template_callback (widget_class, on_mode_changed);
}

static void
hl_finder_init (HlFinder *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->bar, GTK_EDITABLE (self->entry));
  self->settings = g_object_new (GTK_SOURCE_TYPE_SEARCH_SETTINGS, "wrap-around", TRUE, NULL);
}
