#include "app/saving.h"

#include "app/dialogs.h"
#include "app/recordings.h"

#include <glib/gi18n.h>

/* Where a window keeps what is to happen after the save that it was asked for on leaving. */
#define LEAVE_KEY "hl-leave"

typedef struct
{
  HlSession *session;
  char *path;
  HlSaveOptions options;
} Save;

static void
save_free (gpointer data)
{
  Save *save = data;

  hl_session_unref (save->session);
  g_free (save->path);
  g_free (save);
}

static void
save_in_thread (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  Save *save = data;
  GError *error = NULL;

  if (hl_session_save (save->session, save->path, &save->options, cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_saved (GObject *source, GAsyncResult *result, gpointer data)
{
  HlWindow *window = HL_WINDOW (source);
  HlWindowFunc leave = g_object_steal_data (source, LEAVE_KEY);
  const Save *save = g_task_get_task_data (G_TASK (result));
  HlDocument *document = hl_window_get_document (window);
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    {
      g_autofree char *name = g_filename_display_basename (save->path);
      g_autofree char *text = g_strdup_printf (_ ("Saved “%s”"), name);

      hl_recordings_add_recent (save->path);
      hl_window_show_toast (window, text);
      if (leave && document && hl_document_get_session (document) == save->session)
        leave (window);
    }
  else
    hl_dialogs_show_error (GTK_WINDOW (window), _ ("Could Not Save the Recording"), error);

  g_application_unmark_busy (g_application_get_default ());
  g_application_release (g_application_get_default ());
}

static void
save_to (GtkWindow *window, const char *path, gconstpointer data)
{
  HlSaveKind kind = GPOINTER_TO_UINT (data);
  HlDocument *document = hl_window_get_document (HL_WINDOW (window));
  g_autoptr (GTask) task = NULL;
  Save *save;

  if (!document)
    return;

  save = g_new0 (Save, 1);
  save->session = hl_session_ref (hl_document_get_session (document));
  save->path = g_strdup (path);
  save->options.with_source = kind == HL_SAVE_WITH_SOURCE;
  if (kind == HL_SAVE_RANGE)
    {
      save->options.from_ns = hl_document_get_query (document)->from_ns;
      save->options.to_ns = hl_document_get_query (document)->to_ns;
    }

  g_application_hold (g_application_get_default ());
  g_application_mark_busy (g_application_get_default ());
  task = g_task_new (window, NULL, on_saved, NULL);
  g_task_set_task_data (task, save, save_free);
  g_task_run_in_thread (task, save_in_thread);
}

static void
ask_where (HlWindow *window, HlSaveKind kind)
{
  const char *titles[] = {
    [HL_SAVE_WHOLE] = _ ("Save Recording"),
    [HL_SAVE_RANGE] = _ ("Save Selected Range"),
    [HL_SAVE_WITH_SOURCE] = _ ("Save Recording with Source Text"),
  };
  g_autofree char *name = hl_profile_page_dup_file_name (hl_window_get_page (window), ".perf.data");

  hl_dialogs_choose_file (GTK_WINDOW (window), titles[kind], GTK_FILE_CHOOSER_ACTION_SAVE, name,
                          save_to, GUINT_TO_POINTER (kind));
}

void
hl_saving_save (HlWindow *window, HlSaveKind kind)
{
  g_object_set_data (G_OBJECT (window), LEAVE_KEY, NULL);
  ask_where (window, kind);
}

static void
save_whole (HlWindow *window)
{
  ask_where (window, HL_SAVE_WHOLE);
}

static void
on_leaving_answered (AdwMessageDialog *dialog, const char *response, HlWindow *window)
{
  HlDocument *document = hl_window_get_document (window);
  HlWindowFunc leave = g_object_get_data (G_OBJECT (dialog), LEAVE_KEY);

  if (g_str_equal (response, "cancel") || !document)
    return;

  if (g_str_equal (response, "save"))
    {
      g_object_set_data (G_OBJECT (window), LEAVE_KEY, leave);
      hl_window_stop (window, save_whole);
    }
  else
    {
      /* GTK 4.8 trips over a dialog that outlives its parent. */
      gtk_window_set_transient_for (GTK_WINDOW (dialog), NULL);
      hl_session_discard (hl_document_get_session (document));
      leave (window);
    }
}

void
hl_saving_confirm_leaving (HlWindow *window, HlWindowFunc leave)
{
  HlDocument *document = hl_window_get_document (window);
  AdwMessageDialog *dialog;

  if (!document || !hl_session_is_unsaved (hl_document_get_session (document)))
    {
      leave (window);
      return;
    }

  dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (window), _ ("Save the Recording?"),
                              _ ("If you discard it, its samples are lost for good.")));
  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "discard", _ ("_Discard"),
                                    "save", _ ("_Save…"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_object_set_data (G_OBJECT (dialog), LEAVE_KEY, leave);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_leaving_answered), window, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}
