#include "app/setup/setup.h"

#include "app/settings.h"
#include "app/setup/dialog.h"
#include "app/setup/text.h"
#include "events/catalogue.h"

#include <glib/gi18n.h>

#define MAX_LABEL_CHARACTERS 32

/* All go by frequency, so that a burst of events loses no samples. */
static const struct
{
  const char *title, *text;
  const char *hardware; /* an event without which it is not offered */
} presets[] = {
  { N_ ("CPU Time"), "" },
  { N_ ("CPU and Waiting Time"), "--off-cpu" },
  { N_ ("Page Faults"), "-e page-faults" },
  { N_ ("Context Switches"), "-e context-switches:k" },
  { N_ ("System Calls"), "-e raw_syscalls:sys_enter -F 999" },
  { N_ ("Cache Misses"), "-e cache-misses", "cache-misses" },
};

/* The settings may have been edited into anything; then the defaults apply. */
static HlCaptureSpec *
dup_remembered (void)
{
  g_autofree char *text = g_settings_get_string (hl_settings_get (), "setup");
  HlCaptureSpec *setup = hl_setup_from_text (text, NULL);

  return setup != NULL ? setup : hl_capture_spec_new ();
}

void
hl_setup_apply (HlCaptureSpec *spec)
{
  g_autoptr (HlCaptureSpec) setup = dup_remembered ();

  hl_setup_copy (setup, spec);
}

gboolean
hl_setup_wants_counts (void)
{
  return g_settings_get_boolean (hl_settings_get (), "count-only");
}

static char *
dup_title (void)
{
  g_autoptr (HlCaptureSpec) setup = dup_remembered ();
  g_autofree char *text = hl_setup_to_text (setup);

  if (hl_setup_wants_counts () && setup->events[0] == NULL)
    return g_strdup (_ ("Common Events"));
  for (guint i = 0; i < G_N_ELEMENTS (presets); i++)
    if (g_str_equal (text, presets[i].text))
      return g_strdup (_ (presets[i].title));
  return setup->events[0] != NULL ? g_strjoinv (", ", setup->events) : g_strdup (_ ("CPU Time"));
}

static void
update_label (GtkMenuButton *button)
{
  g_autofree char *title = dup_title ();
  g_autofree char *label =
      g_strdup_printf (hl_setup_wants_counts () ? _ ("Count: %s") : _ ("Measure: %s"), title);

  gtk_label_set_text (GTK_LABEL (gtk_menu_button_get_child (button)), label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

static void
on_edit (GtkWidget *button)
{
  g_autoptr (HlCaptureSpec) setup = dup_remembered ();

  gtk_window_present (hl_setup_dialog_new (GTK_WINDOW (gtk_widget_get_root (button)), setup));
}

static GMenuModel *
menu_new (void)
{
  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  g_autoptr (GMenu) choices = g_menu_new ();
  g_autoptr (GMenu) rest = g_menu_new ();
  GMenu *menu = g_menu_new ();

  for (guint i = 0; i < G_N_ELEMENTS (presets); i++)
    {
      g_autoptr (GMenuItem) item = g_menu_item_new (_ (presets[i].title), NULL);
      gboolean works =
          presets[i].hardware == NULL
          || hl_catalogue_probe_hardware (sources, presets[i].hardware) != HL_EVENT_UNSUPPORTED;

      /* An item whose action does not exist is dimmed. */
      g_menu_item_set_action_and_target (item, works ? "measure.setup" : "measure.unsupported", "s",
                                         presets[i].text);
      g_menu_append_item (choices, item);
    }
  g_menu_append (rest, _ ("Exact _Counts Only"), "measure.count-only");
  g_menu_append (rest, _ ("_Events and Filters…"), "measure.edit");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (choices));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (rest));
  return G_MENU_MODEL (menu);
}

static void
add_actions (GtkWidget *button)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();
  g_autoptr (GAction) setup = g_settings_create_action (hl_settings_get (), "setup");
  g_autoptr (GAction) count_only = g_settings_create_action (hl_settings_get (), "count-only");
  g_autoptr (GSimpleAction) edit = g_simple_action_new ("edit", NULL);

  g_signal_connect_object (edit, "activate", G_CALLBACK (on_edit), button, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (group), setup);
  g_action_map_add_action (G_ACTION_MAP (group), count_only);
  g_action_map_add_action (G_ACTION_MAP (group), G_ACTION (edit));
  gtk_widget_insert_action_group (button, "measure", G_ACTION_GROUP (group));
}

GtkWidget *
hl_setup_button_new (void)
{
  g_autoptr (GMenuModel) menu = menu_new ();
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END,
                                   "max-width-chars", MAX_LABEL_CHARACTERS, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "child", label, "always-show-arrow", TRUE, "menu-model",
                    menu, "tooltip-text", _ ("Choose What to Measure"), NULL);

  add_actions (button);
  g_signal_connect_object (hl_settings_get (), "changed", G_CALLBACK (update_label), button,
                           G_CONNECT_SWAPPED);
  update_label (GTK_MENU_BUTTON (button));
  return button;
}
