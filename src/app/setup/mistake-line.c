#include "app/setup/mistake-line.h"

#include "events/mistake.h"

#include <glib/gi18n.h>

struct _HlMistakeLine
{
  GtkBox parent_instance;

  GtkWidget *label, *button;
  GtkEntry *entry;
  char *corrected;
};

G_DEFINE_FINAL_TYPE (HlMistakeLine, hl_mistake_line, GTK_TYPE_BOX)

static void
on_correct (HlMistakeLine *self)
{
  g_autofree char *corrected = g_steal_pointer (&self->corrected);

  gtk_entry_grab_focus_without_selecting (self->entry);
  gtk_editable_set_text (GTK_EDITABLE (self->entry), corrected);
  gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
}

static void
point_at (HlMistakeLine *self, const HlMistake *mistake, gsize start, PangoAttrList *attributes)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->entry));
  PangoAttribute *underline = pango_attr_underline_new (PANGO_UNDERLINE_ERROR);

  underline->start_index = start;
  underline->end_index = start + mistake->length;
  pango_attr_list_insert (attributes, underline);
  gtk_label_set_text (GTK_LABEL (self->label), mistake->reason);
  if (mistake->suggestion == NULL)
    return;

  g_autofree char *offer = g_strdup_printf (_ ("Use “%s”"), mistake->suggestion);
  gtk_button_set_label (GTK_BUTTON (self->button), offer);
  self->corrected = g_strdup_printf ("%.*s%s%s", (int) start, text, mistake->suggestion,
                                     text + start + mistake->length);
}

void
hl_mistake_line_show (HlMistakeLine *self, GtkEntry *entry, const GError *error)
{
  const HlMistake *mistake = hl_mistake_from_error (error);
  const char *text = gtk_editable_get_text (GTK_EDITABLE (entry));
  const char *found = mistake != NULL ? strstr (text, mistake->text) : NULL;
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  self->entry = entry;
  g_clear_pointer (&self->corrected, g_free);
  if (found != NULL && found == g_strrstr (text, mistake->text))
    point_at (self, mistake, found - text + mistake->offset, attributes);
  else
    gtk_label_set_text (GTK_LABEL (self->label), error != NULL ? error->message : "");

  gtk_entry_set_attributes (entry, attributes);
  (error != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (entry),
                                                                            "error");
  gtk_accessible_update_state (
      GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_STATE_INVALID,
      error != NULL ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE, -1);
  gtk_widget_set_visible (self->button, self->corrected != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self), error != NULL);
}

static void
hl_mistake_line_finalize (GObject *object)
{
  g_free (HL_MISTAKE_LINE (object)->corrected);
  G_OBJECT_CLASS (hl_mistake_line_parent_class)->finalize (object);
}

static void
hl_mistake_line_class_init (HlMistakeLineClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hl_mistake_line_finalize;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_ALERT);
}

static void
hl_mistake_line_init (HlMistakeLine *self)
{
  self->label = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                              "xalign", 0.0, "hexpand", TRUE, NULL);
  self->button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (self->label, "error");
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (on_correct), self);
  gtk_box_set_spacing (GTK_BOX (self), 12);
  gtk_box_append (GTK_BOX (self), self->label);
  gtk_box_append (GTK_BOX (self), self->button);
  gtk_widget_hide (GTK_WIDGET (self));
}
