#include "app/setup/dialog.h"

#include "app/dialogs.h"
#include "app/settings.h"
#include "app/setup/event-row.h"
#include "app/setup/mistake-line.h"
#include "app/setup/picker.h"
#include "app/setup/text.h"
#include "app/setup/tracepoints.h"
#include "events/event.h"

#include <glib/gi18n.h>

#define WIDTH 920
#define HEIGHT 760
#define PARENT_MARGIN 48

G_DECLARE_FINAL_TYPE (HlSetupDialog, hl_setup_dialog, HL, SETUP_DIALOG, AdwWindow)

/* In the order of the drop-down. */
typedef enum
{
  RATE_AUTOMATIC,
  RATE_FREQUENCY,
  RATE_PERIOD,
} RateMode;

struct _HlSetupDialog
{
  AdwWindow parent_instance;

  HlEventPicker *picker;
  GtkListBox *events;
  AdwComboRow *rate_mode, *stack_mode;
  GtkWidget *frequency_row, *period_row, *stack_bytes_row, *apply;
  GtkAdjustment *frequency, *period, *stack_bytes;
  GtkSwitch *branches, *off_cpu;
  GtkEntry *text;
  HlMistakeLine *mistake;

  HlEventSources *sources;
  char *fetched_for;     /* the events whose tracepoints the helper was last asked about */
  gboolean is_following; /* one side is being set from the other */
};

G_DEFINE_FINAL_TYPE (HlSetupDialog, hl_setup_dialog, ADW_TYPE_WINDOW)

static HlEventRow *
get_row (HlSetupDialog *self, guint index)
{
  return (HlEventRow *) gtk_list_box_get_row_at_index (self->events, index);
}

static HlCaptureSpec *
read_controls (HlSetupDialog *self)
{
  HlCaptureSpec *setup = hl_capture_spec_new ();
  RateMode rate_mode = adw_combo_row_get_selected (self->rate_mode);
  HlEventRow *row;

  for (guint i = 0; (row = get_row (self, i)) != NULL; i++)
    hl_capture_spec_add_event (setup, hl_event_row_get_event (row), hl_event_row_get_filter (row));
  if (rate_mode == RATE_FREQUENCY)
    setup->frequency_hz = (guint32) gtk_adjustment_get_value (self->frequency);
  if (rate_mode == RATE_PERIOD)
    setup->period = (guint64) gtk_adjustment_get_value (self->period);
  setup->stack_mode = adw_combo_row_get_selected (self->stack_mode);
  setup->stack_bytes = (guint32) gtk_adjustment_get_value (self->stack_bytes) / 8 * 8;
  setup->branches = gtk_switch_get_active (self->branches);
  setup->off_cpu = gtk_switch_get_active (self->off_cpu);
  return setup;
}

static void
show_rows_that_apply (HlSetupDialog *self)
{
  RateMode rate_mode = adw_combo_row_get_selected (self->rate_mode);

  gtk_widget_set_visible (self->frequency_row, rate_mode == RATE_FREQUENCY);
  gtk_widget_set_visible (self->period_row, rate_mode == RATE_PERIOD);
  gtk_widget_set_visible (self->stack_bytes_row,
                          adw_combo_row_get_selected (self->stack_mode) == HL_STACKS_DWARF);
}

static void
show_verdict (HlSetupDialog *self, const GError *error)
{
  hl_mistake_line_show (self->mistake, self->text, error);
  gtk_widget_set_sensitive (self->apply, error == NULL);
}

static void on_text_changed (HlSetupDialog *self);

static gboolean
take_tracepoints (HlSetupDialog *self, GAsyncResult *result, GError **error)
{
  gboolean had_names = hl_event_sources_get_tracepoints (self->sources) != NULL;

  if (!gtk_widget_get_visible (GTK_WIDGET (self))
      || !hl_tracepoints_fetch_finish (result, self->sources, error))
    return FALSE;
  if (!had_names)
    hl_event_picker_fill (self->picker, self->sources);
  for (guint i = 0; get_row (self, i) != NULL; i++)
    hl_event_row_validate (get_row (self, i));
  on_text_changed (self);
  return TRUE;
}

static void
on_fetched (GObject *dialog, GAsyncResult *result, gpointer data)
{
  take_tracepoints (HL_SETUP_DIALOG (dialog), result, NULL);
}

static void
on_unlocked (GObject *dialog, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (!take_tracepoints (HL_SETUP_DIALOG (dialog), result, &error) && error != NULL)
    hl_dialogs_show_error (GTK_WINDOW (dialog), _ ("Could Not List Tracepoints"), error);
}

static void
on_unlock (GtkWidget *dialog, const char *action, GVariant *parameter)
{
  g_autoptr (HlCaptureSpec) setup = read_controls (HL_SETUP_DIALOG (dialog));

  hl_tracepoints_fetch (dialog, setup->events, TRUE, on_unlocked);
}

/* Once their names are known, so that filters can be checked against their fields. */
static void
fetch_formats (HlSetupDialog *self, const HlCaptureSpec *setup, GPtrArray *events)
{
  g_autofree char *texts = g_strjoinv (",", setup->events);
  gboolean unresolved = FALSE;

  for (guint i = 0; i < events->len; i++)
    unresolved |= ((HlEvent *) events->pdata[i])->unresolved;
  if (!unresolved || hl_event_sources_get_tracepoints (self->sources) == NULL
      || g_strcmp0 (texts, self->fetched_for) == 0)
    return;
  g_free (self->fetched_for);
  self->fetched_for = g_steal_pointer (&texts);
  hl_tracepoints_fetch (self, setup->events, FALSE, on_fetched);
}

static gboolean
check_events (HlSetupDialog *self, const HlCaptureSpec *setup, GError **error)
{
  g_autoptr (GPtrArray) events = hl_events_new ();

  for (guint i = 0; setup->events[i] != NULL; i++)
    if (!hl_events_parse (events, self->sources, setup->events[i], setup->filters[i], error))
      return FALSE;
  fetch_formats (self, setup, events);
  return TRUE;
}

static void
on_control_changed (HlSetupDialog *self)
{
  if (self->is_following)
    return;

  g_autoptr (HlCaptureSpec) setup = read_controls (self);
  g_autofree char *text = hl_setup_to_text (setup);
  g_autoptr (GError) error = NULL;

  self->is_following = TRUE;
  gtk_editable_set_text (GTK_EDITABLE (self->text), text);
  self->is_following = FALSE;
  show_rows_that_apply (self);

  /* A filter's own row says what is wrong with it. */
  gboolean valid = check_events (self, setup, &error);
  show_verdict (self,
                g_error_matches (error, HL_EVENT_ERROR, HL_EVENT_ERROR_FILTER) ? NULL : error);
  gtk_widget_set_sensitive (self->apply, valid);
}

static void
on_row_removed (HlSetupDialog *self, GtkWidget *row)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->picker));
  gtk_list_box_remove (self->events, row);
  on_control_changed (self);
}

static HlEventRow *
add_row (HlSetupDialog *self)
{
  HlEventRow *row = hl_event_row_new (self->sources), *other;

  for (guint i = 0; (other = get_row (self, i)) != NULL; i++)
    adw_expander_row_set_expanded (ADW_EXPANDER_ROW (other), FALSE);
  adw_expander_row_set_expanded (ADW_EXPANDER_ROW (row), TRUE);
  g_signal_connect_swapped (row, "changed", G_CALLBACK (on_control_changed), self);
  g_signal_connect_swapped (row, "removed", G_CALLBACK (on_row_removed), self);
  gtk_list_box_append (self->events, GTK_WIDGET (row));
  return row;
}

static void
on_event_chosen (HlSetupDialog *self, const char *name)
{
  hl_event_row_set (add_row (self), name, "");
  on_control_changed (self);
}

static void
set_controls (HlSetupDialog *self, const HlCaptureSpec *setup)
{
  guint n_events = g_strv_length (setup->events);

  self->is_following = TRUE;
  while (get_row (self, n_events) != NULL)
    gtk_list_box_remove (self->events, GTK_WIDGET (get_row (self, n_events)));
  for (guint i = 0; i < n_events; i++)
    hl_event_row_set (get_row (self, i) != NULL ? get_row (self, i) : add_row (self),
                      setup->events[i], setup->filters[i]);

  adw_combo_row_set_selected (self->rate_mode, setup->period != 0         ? RATE_PERIOD
                                               : setup->frequency_hz != 0 ? RATE_FREQUENCY
                                                                          : RATE_AUTOMATIC);
  if (setup->frequency_hz != 0)
    gtk_adjustment_set_value (self->frequency, setup->frequency_hz);
  if (setup->period != 0)
    gtk_adjustment_set_value (self->period, (double) setup->period);
  adw_combo_row_set_selected (self->stack_mode, setup->stack_mode);
  gtk_adjustment_set_value (self->stack_bytes, setup->stack_bytes);
  gtk_switch_set_active (self->branches, setup->branches);
  gtk_switch_set_active (self->off_cpu, setup->off_cpu);
  self->is_following = FALSE;
  show_rows_that_apply (self);
}

static void
on_text_changed (HlSetupDialog *self)
{
  if (self->is_following)
    return;

  g_autoptr (GError) error = NULL;
  g_autoptr (HlCaptureSpec) setup =
      hl_setup_from_text (gtk_editable_get_text (GTK_EDITABLE (self->text)), &error);

  if (setup != NULL)
    {
      check_events (self, setup, &error);
      if (g_strv_length (setup->events) <= HL_MAX_EVENTS)
        set_controls (self, setup);
    }
  show_verdict (self, error);
}

static void
on_apply (HlSetupDialog *self)
{
  if (!gtk_widget_get_sensitive (self->apply))
    return;

  /* Leaving a spin button makes it take what was typed. */
  gtk_widget_grab_focus (self->apply);

  g_autoptr (HlCaptureSpec) setup = read_controls (self);
  g_autofree char *text = hl_setup_to_text (setup);

  g_settings_set_string (hl_settings_get (), "setup", text);
  gtk_window_close (GTK_WINDOW (self));
}

static void
hl_setup_dialog_finalize (GObject *object)
{
  g_free (HL_SETUP_DIALOG (object)->fetched_for);
  hl_event_sources_free (HL_SETUP_DIALOG (object)->sources);
  G_OBJECT_CLASS (hl_setup_dialog_parent_class)->finalize (object);
}

static void
hl_setup_dialog_class_init (HlSetupDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_setup_dialog_finalize;
  gtk_widget_class_install_action (widget_class, "setup.unlock", NULL, on_unlock);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (HL_TYPE_EVENT_PICKER);
  g_type_ensure (HL_TYPE_MISTAKE_LINE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/setup-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, picker);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, events);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, rate_mode);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, stack_mode);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, frequency_row);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, period_row);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, stack_bytes_row);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, apply);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, frequency);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, period);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, stack_bytes);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, branches);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, off_cpu);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, text);
  gtk_widget_class_bind_template_child (widget_class, HlSetupDialog, mistake);
  gtk_widget_class_bind_template_callback (widget_class, on_event_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_control_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_apply);
}

static void
hl_setup_dialog_init (HlSetupDialog *self)
{
  self->sources = hl_event_sources_new (NULL, NULL);
  self->is_following = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_adjustment_set_value (self->frequency, HL_DEFAULT_FREQUENCY_HZ);
  gtk_adjustment_set_upper (self->stack_bytes, HL_MAX_STACK_BYTES);
  hl_event_picker_fill (self->picker, self->sources);
  gtk_widget_grab_focus (GTK_WIDGET (self->picker));
}

GtkWindow *
hl_setup_dialog_new (GtkWindow *parent, const HlCaptureSpec *setup)
{
  HlSetupDialog *self = g_object_new (hl_setup_dialog_get_type (), "transient-for", parent, NULL);
  int room = gtk_widget_get_height (GTK_WIDGET (parent)) - PARENT_MARGIN;

  gtk_window_set_default_size (GTK_WINDOW (self), WIDTH, CLAMP (room, HEIGHT / 2, HEIGHT));
  set_controls (self, setup);
  on_control_changed (self);
  if (hl_event_sources_get_tracepoints (self->sources) == NULL)
    hl_tracepoints_fetch (self, setup->events, FALSE, on_fetched);
  return GTK_WINDOW (self);
}
