#include "app/recordings.h"

#include "app/dialogs.h"
#include "store/leftovers.h"

#include <glib/gi18n.h>

#define MAX_RECENT 5
#define MIME_TYPE "application/x-perf-data"

void
hl_recordings_add_recent (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file);
  GtkRecentData data = {
    .mime_type = (char *) MIME_TYPE,
    .app_name = (char *) g_get_application_name (),
    .app_exec = (char *) "hotline %f",
  };

  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
}

char *
hl_recordings_dup_title (const char *path)
{
  return g_str_equal (path, "-") ? g_strdup (_ ("Standard Input")) : hl_leftover_dup_title (path);
}

static AdwActionRow *
add_row (GtkListBox *list, const char *path, const char *title, const char *subtitle)
{
  g_autofree char *title_markup = g_markup_escape_text (title, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text (subtitle, -1);
  GtkWidget *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                    "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "^ay", path);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-path");
  gtk_list_box_append (list, row);
  return ADW_ACTION_ROW (row);
}

static void
on_discard_confirmed (AdwMessageDialog *dialog, const char *response, GtkWidget *row)
{
  GVariant *path = gtk_actionable_get_action_target_value (GTK_ACTIONABLE (row));
  g_autoptr (GError) error = NULL;

  if (hl_leftover_discard (g_variant_get_bytestring (path), &error))
    hl_recordings_fill_list (GTK_LIST_BOX (gtk_widget_get_parent (row)));
  else
    hl_dialogs_show_error (GTK_WINDOW (gtk_widget_get_root (row)),
                           _ ("Could Not Discard the Recording"), error);
}

static void
on_discard_clicked (GtkWidget *row)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (row)), _ ("Discard the Recording?"),
                              _ ("If you discard it, its samples are lost for good.")));

  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "discard", _ ("_Discard"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (dialog, "response::discard", G_CALLBACK (on_discard_confirmed), row, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
add_leftover (GtkListBox *list, const HlLeftover *leftover)
{
  /* Translators: a day and a time, as for g_date_time_format(). */
  g_autofree char *time = g_date_time_format (leftover->ended, _ ("%-e %b, %H:%M"));
  g_autofree char *size = g_format_size (leftover->size_bytes);
  /* Translators: when the recording ended, and its size. */
  g_autofree char *subtitle = g_strdup_printf (_ ("Not saved · %s · %s"), time, size);
  AdwActionRow *row = add_row (list, leftover->path, leftover->title, subtitle);
  GtkWidget *discard = gtk_button_new_from_icon_name ("user-trash-symbolic");

  gtk_widget_set_tooltip_text (discard, _ ("Discard Recording"));
  gtk_accessible_update_property (GTK_ACCESSIBLE (discard), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Discard Recording"), -1);
  gtk_widget_set_valign (discard, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (discard, "flat");
  g_signal_connect_swapped (discard, "clicked", G_CALLBACK (on_discard_clicked), row);
  adw_action_row_add_suffix (row, discard);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static void
add_recent (GtkListBox *list)
{
  GList *items = g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()),
                              compare_newest_first);
  g_autoptr (GFile) home = g_file_new_for_path (g_get_home_dir ());
  guint n_rows = 0;

  for (GList *link = items; link && n_rows < MAX_RECENT; link = link->next)
    if (gtk_recent_info_has_application (link->data, g_get_application_name ())
        && gtk_recent_info_exists (link->data))
      {
        g_autoptr (GFile) file = g_file_new_for_uri (gtk_recent_info_get_uri (link->data));
        g_autofree char *name = g_filename_display_basename (g_file_peek_path (file));
        g_autofree char *in_home = g_file_get_relative_path (home, file);
        g_autofree char *path =
            in_home ? g_build_filename ("~", in_home, NULL) : g_file_get_path (file);
        g_autofree char *folder = g_path_get_dirname (path);
        g_autofree char *subtitle = g_str_equal (folder, "~") ? g_strdup (_ ("Home Folder"))
                                                              : g_filename_display_name (folder);

        add_row (list, g_file_peek_path (file), name, subtitle);
        n_rows++;
      }
  g_list_free_full (items, (GDestroyNotify) gtk_recent_info_unref);
}

void
hl_recordings_fill_list (GtkListBox *list)
{
  g_autoptr (GPtrArray) leftovers = hl_leftovers_list ();
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (list, 0)))
    gtk_list_box_remove (list, GTK_WIDGET (row));
  for (guint i = 0; i < leftovers->len; i++)
    add_leftover (list, g_ptr_array_index (leftovers, i));
  add_recent (list);
  gtk_widget_set_visible (GTK_WIDGET (list), gtk_list_box_get_row_at_index (list, 0) != NULL);
}
