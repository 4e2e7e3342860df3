#include "app/annotation/keys.h"

typedef struct
{
  const char *trigger, *action;
} Key;

static const Key pane_keys[] = {
  { "k", "annotation.line-numbers" },
  { "l", "annotation.full-location" },
  { "s", "annotation.next-mode" },
  { "p", "annotation.local" },
  { "b", "annotation.of-samples" },
  { "<Shift>h", "annotation.hottest" },
  { "bracketright", "annotation.colder" },
  { "bracketleft", "annotation.hotter" },
  { "slash", "annotation.find" },
  { "n", "annotation.find-next" },
  { "<Shift>n", "annotation.find-previous" },
  { "e", "annotation.edit" },
  { "<Control>f", "annotation.find" },
  { "<Alt>Left", "annotation.back" },
};

static const Key code_keys[] = {
  { "Return|KP_Enter", "annotation.enter" },
  { "BackSpace", "annotation.back" },
};

static void
add_keys (GtkWidget *widget, GtkPropagationPhase phase, const Key *keys, guint n_keys)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (controller, phase);
  for (guint i = 0; i < n_keys; i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys[i].trigger),
                          gtk_named_action_new (keys[i].action)));
  gtk_widget_add_controller (widget, controller);
}

/* The text view would take these two, and the buttons around it need them. */
static void
add_code_keys (GtkWidget *widget)
{
  if (GTK_IS_TEXT_VIEW (widget))
    add_keys (widget, GTK_PHASE_CAPTURE, code_keys, G_N_ELEMENTS (code_keys));
  else
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
         child = gtk_widget_get_next_sibling (child))
      add_code_keys (child);
}

void
hl_annotation_add_keys (GtkWidget *pane, GtkWidget *code)
{
  add_keys (pane, GTK_PHASE_BUBBLE, pane_keys, G_N_ELEMENTS (pane_keys));
  add_code_keys (code);
}
