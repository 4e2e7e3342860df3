#include "app/counters/counters.h"

#include "app/counters/table.h"
#include "base/text.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define REFRESH_MS 500

G_DECLARE_FINAL_TYPE (HlCountersWindow, hl_counters_window, HL, COUNTERS_WINDOW, AdwWindow)

struct _HlCountersWindow
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkStack *stack;
  AdwStatusPage *failure;
  GtkGrid *grid;
  GtkLabel *notices;
  GtkWidget *notice_bar, *unlock, *stop, *copy;

  HlCaptureSpec *spec;
  GCancellable *closed;
  HlCounters *counters;    /* NULL until they have started */
  HlEventSources *sources; /* for the one reading that is under way */
  GArray *rows;
  guint refresh_id;
};

G_DEFINE_FINAL_TYPE (HlCountersWindow, hl_counters_window, ADW_TYPE_WINDOW)

typedef struct
{
  GArray *rows;
  double seconds;
  gboolean is_final;
} Reading;

static void
reading_free (Reading *reading)
{
  g_array_unref (reading->rows);
  g_free (reading);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reading, reading_free)

static void
run_in_thread (HlCountersWindow *self, GTaskThreadFunc work, GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (self, self->closed, done, NULL);

  g_task_run_in_thread (task, work);
}

static void
show_notice (HlCountersWindow *self, const char *text)
{
  gtk_label_set_text (self->notices, text);
  gtk_widget_set_visible (self->notice_bar, text[0] != '\0');
}

/* What has been counted stays on show. */
static void
show_failure (HlCountersWindow *self, const GError *error)
{
  g_autofree char *markup = g_markup_escape_text (error->message, -1);

  if (g_cancellable_is_cancelled (self->closed))
    return;
  gtk_widget_hide (self->stop);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    gtk_window_close (GTK_WINDOW (self));
  else if (self->rows != NULL)
    show_notice (self, error->message);
  else
    {
      adw_status_page_set_description (self->failure, markup);
      gtk_stack_set_visible_child_name (self->stack, "failure");
    }
}

static void
read_in_thread (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  HlCountersWindow *self = window;
  Reading reading = { .is_final = hl_counters_get_end (self->counters) != HL_CAPTURE_RUNNING };
  GError *error = NULL;
  g_autoptr (GArray) counts = hl_counters_read (self->counters, &reading.seconds, &error);

  if (counts == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  reading.rows = hl_count_rows_new (self->spec, self->sources, counts, reading.seconds);
  g_task_return_pointer (task, g_memdup2 (&reading, sizeof reading), (GDestroyNotify) reading_free);
}

static void refresh (gpointer window);

static void
on_read (GObject *window, GAsyncResult *result, gpointer data)
{
  HlCountersWindow *self = HL_COUNTERS_WINDOW (window);
  g_autoptr (GError) error = NULL;
  g_autoptr (Reading) reading = g_task_propagate_pointer (G_TASK (result), &error);

  if (reading == NULL)
    {
      show_failure (self, error);
      return;
    }

  g_autofree char *elapsed = hl_text_format_duration (reading->seconds * 1e9);
  g_autofree char *subtitle =
      g_strdup_printf (reading->is_final ? _ ("Counted for %s") : _ ("Counting for %s"), elapsed);

  g_clear_pointer (&self->rows, g_array_unref);
  self->rows = g_array_ref (reading->rows);
  hl_count_table_fill (self->grid, self->rows);
  adw_window_title_set_subtitle (self->heading, subtitle);
  gtk_stack_set_visible_child_name (self->stack, "counts");
  gtk_widget_show (self->copy);
  gtk_widget_set_visible (self->stop, !reading->is_final);
  if (!reading->is_final)
    self->refresh_id = g_timeout_add_once (REFRESH_MS, refresh, self);
}

static void
refresh (gpointer window)
{
  HlCountersWindow *self = window;

  self->refresh_id = 0;
  run_in_thread (self, read_in_thread, on_read);
}

static void
wait_in_thread (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  g_task_return_int (task, hl_counters_wait (HL_COUNTERS_WINDOW (window)->counters, cancellable));
}

static void
start_in_thread (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  HlCounters *counters = hl_counters_start (HL_COUNTERS_WINDOW (window)->spec, cancellable, &error);

  if (counters != NULL)
    g_task_return_pointer (task, counters, (GDestroyNotify) hl_counters_free);
  else
    g_task_return_error (task, error);
}

static void
on_started (GObject *window, GAsyncResult *result, gpointer data)
{
  HlCountersWindow *self = HL_COUNTERS_WINDOW (window);
  g_autoptr (GError) error = NULL;

  if ((self->counters = g_task_propagate_pointer (G_TASK (result), &error)) == NULL)
    {
      show_failure (self, error);
      return;
    }

  g_auto (GStrv) notices = hl_counters_dup_notices (self->counters);
  g_autofree char *text = g_strjoinv ("\n", notices);

  show_notice (self, text);
  gtk_widget_set_visible (self->unlock, hl_counters_lacks_kernel (self->counters));
  run_in_thread (self, wait_in_thread, NULL);
  refresh (self);
}

static void
on_stop (HlCountersWindow *self)
{
  hl_counters_stop (self->counters);
}

static void
on_copy (HlCountersWindow *self)
{
  g_autofree char *text = hl_count_table_dup_text (self->rows);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
}

/* In a panel of its own, so that these counts outlive a refusal. */
static void
on_unlock (HlCountersWindow *self)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_copy (self->spec);

  spec->unlock = TRUE;
  hl_counters_window_present (GTK_WINDOW (self), spec);
}

static void
hl_counters_window_unmap (GtkWidget *widget)
{
  HlCountersWindow *self = HL_COUNTERS_WINDOW (widget);

  g_cancellable_cancel (self->closed);
  g_clear_handle_id (&self->refresh_id, g_source_remove);
  GTK_WIDGET_CLASS (hl_counters_window_parent_class)->unmap (widget);
}

static void
hl_counters_window_finalize (GObject *object)
{
  HlCountersWindow *self = HL_COUNTERS_WINDOW (object);

  g_clear_pointer (&self->counters, hl_counters_free);
  g_clear_pointer (&self->rows, g_array_unref);
  hl_event_sources_free (self->sources);
  hl_capture_spec_free (self->spec);
  g_object_unref (self->closed);
  G_OBJECT_CLASS (hl_counters_window_parent_class)->finalize (object);
}

static void
hl_counters_window_class_init (HlCountersWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_counters_window_finalize;
  widget_class->unmap = hl_counters_window_unmap;
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close",
                                       NULL);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/counters.ui");
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, failure);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, grid);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, notices);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, notice_bar);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, unlock);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, stop);
  gtk_widget_class_bind_template_child (widget_class, HlCountersWindow, copy);
  gtk_widget_class_bind_template_callback (widget_class, on_stop);
  gtk_widget_class_bind_template_callback (widget_class, on_copy);
  gtk_widget_class_bind_template_callback (widget_class, on_unlock);
}

static void
hl_counters_window_init (HlCountersWindow *self)
{
  self->closed = g_cancellable_new ();
  self->sources = hl_event_sources_new (NULL, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_counters_window_present (GtkWindow *parent, const HlCaptureSpec *spec)
{
  g_autofree char *target = hl_capture_spec_dup_title (spec);
  g_autofree char *title = g_strdup_printf (_ ("Counters: %s"), target);
  HlCountersWindow *self =
      g_object_new (hl_counters_window_get_type (), "transient-for", parent, "title", title, NULL);

  self->spec = hl_capture_spec_copy (spec);
  self->spec->output_fd = -1;
  adw_window_title_set_title (self->heading, title);
  gtk_window_present (GTK_WINDOW (self));
  run_in_thread (self, start_in_thread, on_started);
}

void
hl_counters_window_present_beside (GtkWindow *parent, HlCapture *capture)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_dup_unlocked_spec (capture);

  spec->unlock = hl_capture_get_spec (capture)->unlock;
  spec->duration_s = 0;
  g_clear_pointer (&spec->command, g_strfreev);
  g_clear_pointer (&spec->application_id, g_free);
  hl_counters_window_present (parent, spec);
}
