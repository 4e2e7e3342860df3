#include "app/comparing.h"

#include "app/dialogs.h"
#include "app/recordings.h"

#include <glib/gi18n.h>

static void
load_in_thread (GTask *task, gpointer page, gpointer path, GCancellable *cancellable)
{
  g_autoptr (HlSession) session = hl_session_new_for_path (path, NULL);
  GError *error = NULL;

  if (hl_session_run (session, cancellable, &error))
    g_task_return_pointer (task, hl_profile_dup_snapshot (hl_session_get_profile (session)),
                           (GDestroyNotify) hl_snapshot_unref);
  else
    g_task_return_error (task, error);
}

static void
on_loaded (GObject *page, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlSnapshot) baseline = g_task_propagate_pointer (G_TASK (result), &error);
  g_autofree char *title = hl_recordings_dup_title (g_task_get_task_data (G_TASK (result)));
  g_autofree char *notice = g_strdup_printf (_ ("Compared with “%s”."), title);
  GtkRoot *window = gtk_widget_get_root (GTK_WIDGET (page));

  adw_toast_dismiss (data);
  g_object_unref (data);
  if (!window)
    return;

  if (baseline)
    hl_profile_page_compare (HL_PROFILE_PAGE (page), baseline, notice);
  else
    hl_dialogs_show_error (GTK_WINDOW (window), _ ("Could Not Open the Recording"), error);
}

static void
load_baseline (GtkWindow *window, const char *path, gconstpointer data)
{
  HlProfilePage *page = hl_window_get_page (HL_WINDOW (window));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GTask) task = NULL;
  AdwToast *toast;

  if (!page)
    return;

  toast = adw_toast_new (_ ("Loading the recording to compare with…"));
  adw_toast_set_timeout (toast, 0);
  adw_toast_set_button_label (toast, _ ("_Cancel"));
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (g_cancellable_cancel), cancellable,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (page, "unrealize", G_CALLBACK (g_cancellable_cancel), cancellable,
                           G_CONNECT_SWAPPED);
  adw_toast_overlay_add_toast (
      ADW_TOAST_OVERLAY (gtk_widget_get_ancestor (GTK_WIDGET (page), ADW_TYPE_TOAST_OVERLAY)),
      g_object_ref (toast));

  task = g_task_new (page, cancellable, on_loaded, toast);
  g_task_set_task_data (task, g_strdup (path), g_free);
  g_task_run_in_thread (task, load_in_thread);
}

void
hl_comparing_choose_baseline (HlWindow *window)
{
  hl_dialogs_choose_file (GTK_WINDOW (window), _ ("Compare with an Earlier Recording"),
                          GTK_FILE_CHOOSER_ACTION_OPEN, NULL, load_baseline, NULL);
}
