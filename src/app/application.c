#include "app/application.h"

#include "app/settings.h"
#include "app/window.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

#define RESOURCES "/org/hotline/Hotline/"

struct _HlApplication
{
  AdwApplication parent_instance;

  const HlCaptureSpec *spec;
  GSList *documents; /* until they have windows */
};

G_DEFINE_FINAL_TYPE (HlApplication, hl_application, ADW_TYPE_APPLICATION)

static void
on_new_window (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  HlWindow *window = hl_window_new (application);

  hl_window_go_home (window);
  gtk_window_present (GTK_WINDOW (window));
}

static void
on_preferences (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (RESOURCES "preferences.ui");
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));

  g_settings_bind (hl_settings_get (), "interval", gtk_builder_get_object (builder, "interval"),
                   "value", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (hl_settings_get (), "show-timeline",
                   gtk_builder_get_object (builder, "show_timeline"), "active",
                   G_SETTINGS_BIND_DEFAULT);
  gtk_window_set_transient_for (window, gtk_application_get_active_window (application));
  gtk_window_present (window);
}

static void
on_help (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autofree char *folder = hl_settings_dup_linked_folder ("help");
  g_autofree char *uri = folder ? g_strconcat ("ghelp:", folder, NULL) : g_strdup ("help:hotline");

  gtk_show_uri (gtk_application_get_active_window (application), uri, GDK_CURRENT_TIME);
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  adw_show_about_window (gtk_application_get_active_window (application), "application-name",
                         "Hotline", "application-icon", HL_APPLICATION_ID, "version", HL_VERSION,
                         "comments", _ ("Watch a program’s hottest source line, live"),
                         "license-type", GTK_LICENSE_GPL_3_0, "translator-credits",
                         _ ("translator-credits"), NULL);
}

/* Each window asks about what it has not saved. */
static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (application));

  for (GList *link = windows; link; link = link->next)
    gtk_window_close (link->data);
}

static void
load_styles (const char *folder)
{
  g_auto (GStrv) names = g_resources_enumerate_children (folder, 0, NULL);

  for (guint i = 0; names && names[i]; i++)
    {
      g_autofree char *path = g_strconcat (folder, names[i], NULL);

      if (g_str_has_suffix (path, "/"))
        load_styles (path);
      /* libadwaita loads style.css and its variants. */
      else if (g_str_has_suffix (path, ".css") && !g_str_has_prefix (path, RESOURCES "style"))
        {
          g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

          gtk_css_provider_load_from_resource (provider, path);
          gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                                      GTK_STYLE_PROVIDER (provider),
                                                      GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
        }
    }
}

static void
hl_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "new-window", on_new_window },
    { "preferences", on_preferences },
    { "help", on_help },
    { "about", on_about },
    { "quit", on_quit },
  };
  static const struct
  {
    const char *action, *keys[2];
  } accelerators[] = {
    { "app.new-window", { "<Control>n" } },
    { "app.preferences", { "<Control>comma" } },
    { "app.help", { "F1" } },
    { "app.quit", { "<Control>q" } },
    { "window.close", { "<Control>w" } },
    { "win.open", { "<Control>o" } },
    { "win.home", { "<Alt>Home" } },
    { "win.stop", { "<Control>period" } },
    { "win.pause", { "<Control>p" } },
    { "win.run-again", { "<Control>r" } },
    { "win.save", { "<Control>s" } },
    { "win.info", { "<Control>i" } },
    { "win.output", { "F9" } },
  };

  G_APPLICATION_CLASS (hl_application_parent_class)->startup (application);
  gtk_source_init ();
  load_styles (RESOURCES);
  gtk_window_set_default_icon_name (HL_APPLICATION_ID);

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (guint i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), accelerators[i].action,
                                           accelerators[i].keys);
}

static void
hl_application_activate (GApplication *application)
{
  HlApplication *self = HL_APPLICATION (application);
  HlWindow *window = hl_window_new (GTK_APPLICATION (self));
  g_autoslist (HlDocument) documents = g_steal_pointer (&self->documents);

  if (self->spec)
    hl_window_start (window, self->spec);
  else if (!documents)
    hl_window_go_home (window);
  for (GSList *link = documents; link; link = link->next)
    hl_window_show_file (window, link->data);
  gtk_window_present (GTK_WINDOW (window));
}

static void
hl_application_class_init (HlApplicationClass *class)
{
  G_APPLICATION_CLASS (class)->startup = hl_application_startup;
  G_APPLICATION_CLASS (class)->activate = hl_application_activate;
}

static void
hl_application_init (HlApplication *self)
{
}

HlApplication *
hl_application_new (const HlCaptureSpec *spec, const char *const *paths, const char *symfs)
{
  /* Not unique: a capture needs the caller's own input, folder and environment. */
  HlApplication *self = g_object_new (HL_TYPE_APPLICATION, "application-id", HL_APPLICATION_ID,
                                      "flags", G_APPLICATION_NON_UNIQUE, NULL);

  self->spec = spec;

  /* Loading overlaps with the toolkit's own start-up. */
  for (; paths && *paths; paths++)
    {
      g_autoptr (GFile) file = g_file_new_for_commandline_arg (*paths);
      const char *path =
          g_file_is_native (file) && !g_str_equal (*paths, "-") ? g_file_peek_path (file) : *paths;

      self->documents = g_slist_append (self->documents, hl_document_new_for_path (path, symfs));
    }
  return self;
}
