#include "app/window.h"

#include "app/dialogs.h"
#include "app/recordings.h"
#include "app/saving.h"
#include "app/settings.h"
#include "app/start-page.h"
#include "app/views/views.h"
#include "app/window-actions.h"

#include <glib/gi18n.h>
#include <malloc.h>

#define WORKERS_END_WITHIN_MS 1000

struct _HlWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  GtkBox *pages;
  GtkWidget *starting_page;
  AdwStatusPage *starting_status;

  GtkWidget *start_page; /* made when first shown */
  HlProfilePage *page;
  GCancellable *starting; /* while a capture is being started */
  HlWindowFunc after_stop;
};

G_DEFINE_FINAL_TYPE (HlWindow, hl_window, ADW_TYPE_APPLICATION_WINDOW)

typedef struct
{
  HlCaptureSpec *spec;
  HlOutputPane *output; /* NULL unless a program is launched */
  HlSnapshot *baseline;
} Start;

/* A stack would leave its other pages on show to screen readers. */
static void
show_only (HlWindow *self, GtkWidget *page)
{
  for (GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (self->pages)); child;
       child = gtk_widget_get_next_sibling (child))
    gtk_widget_set_visible (child, child == page);
}

static void
on_finished (HlWindow *self, const GError *error)
{
  HlWindowFunc then = self->after_stop;
  HlDocument *document = hl_window_get_document (self);
  HlSession *session = hl_document_get_session (document);
  const char *path = hl_document_get_path (document);
  gboolean is_empty = hl_document_get_snapshot (document)->end_ns == 0
                      && hl_document_get_snapshot (document)->n_events == 0;

  self->after_stop = NULL;
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) || (error && path && is_empty))
    {
      hl_dialogs_show_error (GTK_WINDOW (self), _ ("Could Not Open the Recording"), error);
      hl_window_go_home (self);
      return;
    }

  if (path && !hl_session_is_live (session) && !hl_session_is_unsaved (session))
    hl_recordings_add_recent (path);
  if (then)
    then (self);
}

/* Each thread's heap would otherwise keep what the last recording took. */
static void
return_memory (gpointer unused)
{
  malloc_trim (0);
}

static void
drop_page (HlWindow *self)
{
  if (!self->page)
    return;

  g_signal_handlers_disconnect_by_data (hl_window_get_document (self), self);
  hl_view_actions_attach (GTK_WIDGET (self), NULL);
  gtk_window_set_focus (GTK_WINDOW (self), NULL);
  gtk_box_remove (self->pages, GTK_WIDGET (g_steal_pointer (&self->page)));
  self->after_stop = NULL;
  hl_window_actions_attach (self);
  g_timeout_add_once (WORKERS_END_WITHIN_MS, return_memory, NULL);
}

static void
show_page (HlWindow *self, HlProfilePage *page)
{
  HlDocument *document = hl_profile_page_get_document (page);

  drop_page (self);
  self->page = page;
  hl_view_actions_attach (GTK_WIDGET (self), document);
  gtk_box_append (self->pages, GTK_WIDGET (page));
  show_only (self, GTK_WIDGET (page));
  gtk_widget_grab_focus (GTK_WIDGET (page));

  g_object_bind_property (hl_profile_page_get_heading (page), "title", self, "title",
                          G_BINDING_SYNC_CREATE);
  g_signal_connect_object (document, "finished", G_CALLBACK (on_finished), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object (document, "changed", G_CALLBACK (hl_window_actions_update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "notify::running", G_CALLBACK (hl_window_actions_update), self,
                           G_CONNECT_SWAPPED);
  hl_window_actions_attach (self);
}

void
hl_window_go_home (HlWindow *self)
{
  drop_page (self);
  if (!self->start_page)
    {
      self->start_page = hl_start_page_new ();
      g_signal_connect_swapped (self->start_page, "start", G_CALLBACK (hl_window_start), self);
      gtk_box_append (self->pages, self->start_page);
    }
  show_only (self, self->start_page);
  gtk_widget_grab_focus (self->start_page);
  gtk_window_set_title (GTK_WINDOW (self), g_get_application_name ());
}

static void
start_free (Start *start)
{
  hl_capture_spec_free (start->spec);
  g_clear_object (&start->output);
  g_clear_pointer (&start->baseline, hl_snapshot_unref);
  g_free (start);
}

static void
start_in_thread (GTask *task, gpointer window, gpointer spec, GCancellable *cancellable)
{
  GError *error = NULL;
  HlCapture *capture = hl_capture_start (spec, cancellable, &error);

  if (capture)
    g_task_return_pointer (task, capture, (GDestroyNotify) hl_capture_free);
  else
    g_task_return_error (task, error);
}

static void
show_capture (HlWindow *self, HlCapture *capture, const Start *start)
{
  g_autoptr (HlSession) session = hl_session_new_for_capture (capture);
  g_autofree char *title = hl_capture_spec_dup_title (start->spec);
  g_autoptr (HlDocument) document = hl_document_new (session);
  HlProfilePage *page = hl_profile_page_new (document, title, start->output);

  if (start->baseline)
    hl_profile_page_compare (page, start->baseline, _ ("Compared with the previous run."));
  show_page (self, page);
}

static void
on_started (GObject *source, GAsyncResult *result, gpointer start)
{
  HlWindow *self = HL_WINDOW (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (HlCapture) capture = g_task_propagate_pointer (G_TASK (result), &error);

  g_clear_object (&self->starting);
  if (gtk_widget_get_visible (GTK_WIDGET (self)))
    {
      if (capture)
        show_capture (self, g_steal_pointer (&capture), start);
      else
        {
          if (self->page)
            show_only (self, GTK_WIDGET (self->page));
          else
            hl_window_go_home (self);
          hl_dialogs_show_error (GTK_WINDOW (self), _ ("Could Not Start Profiling"), error);
        }
    }
  start_free (start);
}

static void
start_capture (HlWindow *self, const HlCaptureSpec *spec, HlSnapshot *baseline)
{
  g_autofree char *title = hl_capture_spec_dup_title (spec);
  g_autoptr (GTask) task = NULL;
  Start *start;

  if (self->starting)
    return;

  start = g_new0 (Start, 1);
  start->spec = hl_capture_spec_copy (spec);
  start->baseline = baseline ? hl_snapshot_ref (baseline) : NULL;
  start->spec->output_fd = -1;
  if (spec->application_id || (spec->command && spec->command[0]))
    {
      start->output = g_object_ref_sink (hl_output_pane_new ());
      start->spec->output_fd = hl_output_pane_get_fd (start->output);
    }

  adw_status_page_set_title (self->starting_status, title);
  show_only (self, self->starting_page);
  self->starting = g_cancellable_new ();
  task = g_task_new (self, self->starting, on_started, start);
  g_task_set_task_data (task, start->spec, NULL);
  g_task_run_in_thread (task, start_in_thread);
}

void
hl_window_start (HlWindow *self, const HlCaptureSpec *spec)
{
  start_capture (self, spec, NULL);
}

void
hl_window_start_again (HlWindow *self)
{
  HlDocument *document = hl_window_get_document (self);
  HlCapture *capture = hl_session_get_capture (hl_document_get_session (document));
  HlSnapshot *snapshot = hl_document_get_snapshot (document);

  /* A run that failed at once is nothing to compare with, so the one before it stays. */
  start_capture (self, hl_capture_get_spec (capture),
                 snapshot->end_ns ? snapshot : hl_document_get_baseline (document));
}

void
hl_window_open (HlWindow *self, const char *path)
{
  g_autoptr (HlDocument) document = hl_document_new_for_path (path, NULL);

  hl_window_show_file (self, document);
}

void
hl_window_show_file (HlWindow *self, HlDocument *document)
{
  g_autofree char *title = hl_recordings_dup_title (hl_document_get_path (document));

  if (self->page || self->starting)
    self = hl_window_new (gtk_window_get_application (GTK_WINDOW (self)));
  show_page (self, hl_profile_page_new (document, title, NULL));
  gtk_window_present (GTK_WINDOW (self));
}

HlProfilePage *
hl_window_get_page (HlWindow *self)
{
  return self->page;
}

HlDocument *
hl_window_get_document (HlWindow *self)
{
  return self->page ? hl_profile_page_get_document (self->page) : NULL;
}

void
hl_window_stop (HlWindow *self, HlWindowFunc then)
{
  HlDocument *document = hl_window_get_document (self);

  if (hl_document_is_running (document))
    {
      self->after_stop = then;
      hl_session_stop (hl_document_get_session (document));
    }
  else if (then)
    then (self);
}

void
hl_window_show_toast (HlWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  if (gtk_widget_get_visible (GTK_WIDGET (self)))
    adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

static void
on_cancel_clicked (HlWindow *self)
{
  g_cancellable_cancel (self->starting);
}

static gboolean
on_drop (HlWindow *self, const GValue *value)
{
  gboolean opened = FALSE;

  for (GSList *link = g_value_get_boxed (value); link; link = link->next)
    if (g_file_peek_path (link->data))
      {
        hl_window_open (self, g_file_peek_path (link->data));
        opened = TRUE;
      }
  return opened;
}

static void
close_now (HlWindow *self)
{
  GSettings *settings = hl_settings_get ();
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_set_int (settings, "window-width", width);
  g_settings_set_int (settings, "window-height", height);
  g_settings_set_boolean (settings, "window-maximized",
                          gtk_window_is_maximized (GTK_WINDOW (self)));

  g_cancellable_cancel (self->starting);
  drop_page (self);
  gtk_window_destroy (GTK_WINDOW (self));
}

static gboolean
hl_window_close_request (GtkWindow *window)
{
  hl_saving_confirm_leaving (HL_WINDOW (window), close_now);
  return GDK_EVENT_STOP;
}

static void
hl_window_class_init (HlWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  GTK_WINDOW_CLASS (class)->close_request = hl_window_close_request;

  /* Not accelerators, which would take these letters from entries. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, 0, "win.freeze", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_a, 0, "win.annotation", NULL);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/window.ui");
  gtk_widget_class_bind_template_child (widget_class, HlWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, HlWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, HlWindow, starting_page);
  gtk_widget_class_bind_template_child (widget_class, HlWindow, starting_status);
  gtk_widget_class_bind_template_callback (widget_class, on_cancel_clicked);
}

static void
hl_window_init (HlWindow *self)
{
  GSettings *settings = hl_settings_get ();
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  gtk_widget_init_template (GTK_WIDGET (self));
  hl_window_actions_add (self);

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (target), GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), GTK_EVENT_CONTROLLER (target));

  gtk_window_set_default_size (GTK_WINDOW (self), g_settings_get_int (settings, "window-width"),
                               g_settings_get_int (settings, "window-height"));
  if (g_settings_get_boolean (settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
}

HlWindow *
hl_window_new (GtkApplication *application)
{
  return g_object_new (HL_TYPE_WINDOW, "application", application, NULL);
}
