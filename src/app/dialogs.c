#include "app/dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWindow *parent;
  HlFileChosenFunc chosen;
  gconstpointer data;
} Choice;

void
hl_dialogs_show_error (GtkWindow *parent, const char *heading, const GError *error)
{
  GtkWidget *dialog;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  dialog = adw_message_dialog_new (parent, heading, error->message);
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_response (GtkNativeDialog *dialog, int response, gpointer data)
{
  g_autofree Choice *choice = data;
  g_autoptr (GFile) file = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (dialog));
  g_object_unref (dialog);

  if (file && g_file_peek_path (file))
    choice->chosen (choice->parent, g_file_peek_path (file), choice->data);
  else if (file)
    {
      g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                                                      _ ("Choose a place on this computer."));

      hl_dialogs_show_error (choice->parent, _ ("Cannot Use That Location"), error);
    }
  g_object_unref (choice->parent);
}

void
hl_dialogs_choose_file (GtkWindow *parent, const char *title, GtkFileChooserAction action,
                        const char *name, HlFileChosenFunc chosen, gconstpointer data)
{
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new (title, parent, action, NULL, NULL);
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ g_object_ref (parent), chosen, data };
  if (name)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), name);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), choice);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}
