#include "app/start-page.h"

#include "app/application-grid.h"
#include "app/command-dialog.h"
#include "app/counters/counters.h"
#include "app/process-list.h"
#include "app/recordings.h"
#include "app/setup/setup.h"

#include <unistd.h>

G_DECLARE_FINAL_TYPE (HlStartPage, hl_start_page, HL, START_PAGE, GtkBox)

struct _HlStartPage
{
  GtkBox parent_instance;

  GtkSearchEntry *search;
  HlApplicationGrid *applications;
  HlProcessList *processes;
  GtkListBox *recordings;
  AdwBin *setup_bin;
};

G_DEFINE_FINAL_TYPE (HlStartPage, hl_start_page, GTK_TYPE_BOX)

static guint start_signal;

static void
start (HlStartPage *self, HlCaptureSpec *spec)
{
  hl_setup_apply (spec);
  if (hl_setup_wants_counts ())
    hl_counters_window_present (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), spec);
  else
    g_signal_emit (self, start_signal, 0, spec);
}

static void
on_application_chosen (HlStartPage *self, const char *id)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();

  spec->application_id = g_strdup (id);
  start (self, spec);
}

static void
on_process_chosen (HlStartPage *self, int pid)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();

  spec->target = HL_TARGET_PROCESSES;
  g_array_append_val (spec->ids, pid);
  start (self, spec);
}

static void
on_whole_system (HlStartPage *self)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();

  spec->target = HL_TARGET_SYSTEM;
  start (self, spec);
}

static void
on_my_processes (HlStartPage *self)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();

  spec->target = HL_TARGET_USER;
  spec->uid = getuid ();
  start (self, spec);
}

static void
on_run_command (HlStartPage *self)
{
  GtkWindow *dialog = hl_command_dialog_new (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))));

  g_signal_connect_object (dialog, "run", G_CALLBACK (start), self, G_CONNECT_SWAPPED);
  gtk_window_present (dialog);
}

static void
on_search_changed (HlStartPage *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->search));

  hl_application_grid_set_search (self->applications, text);
  hl_process_list_set_search (self->processes, text);
}

static void
on_search_activated (HlStartPage *self)
{
  if (*gtk_editable_get_text (GTK_EDITABLE (self->search))
      && !hl_application_grid_choose_first (self->applications))
    hl_process_list_choose_first (self->processes);
}

static void
on_search_stopped (HlStartPage *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
}

static void
on_map (HlStartPage *self)
{
  hl_recordings_fill_list (self->recordings);
}

static gboolean
hl_start_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HL_START_PAGE (widget)->search));
}

static void
hl_start_page_class_init (HlStartPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->grab_focus = hl_start_page_grab_focus;
  start_signal = g_signal_new ("start", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);

  g_type_ensure (HL_TYPE_APPLICATION_GRID);
  g_type_ensure (HL_TYPE_PROCESS_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/start-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, search);
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, applications);
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, processes);
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, recordings);
  gtk_widget_class_bind_template_child (widget_class, HlStartPage, setup_bin);
  gtk_widget_class_bind_template_callback (widget_class, on_application_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_process_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_whole_system);
  gtk_widget_class_bind_template_callback (widget_class, on_my_processes);
  gtk_widget_class_bind_template_callback (widget_class, on_run_command);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_map);
}

static void
hl_start_page_init (HlStartPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  adw_bin_set_child (self->setup_bin, hl_setup_button_new ());
}

GtkWidget *
hl_start_page_new (void)
{
  return g_object_new (hl_start_page_get_type (), NULL);
}
