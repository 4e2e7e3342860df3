#include "app/setup/event-row.h"

#include "app/setup/mistake-line.h"
#include "events/event.h"
#include "events/syntax.h"
#include "events/trace-filter.h"

#include <glib/gi18n.h>

static const struct
{
  char letter;
  const char *title, *tooltip;
  int column, row;
} modifiers[] = {
  { 'u', N_ ("User space"), N_ ("Your programs and their libraries"), 0, 1 },
  { 'k', N_ ("Kernel"), N_ ("System calls, faults and interrupts"), 0, 2 },
  { 'h', N_ ("Hypervisor"), N_ ("The layer below the kernel, where there is one"), 0, 3 },
  { 'H', N_ ("Host"), N_ ("Outside the virtual machines that run here"), 0, 4 },
  { 'G', N_ ("Guests"), N_ ("Inside the virtual machines that run here"), 0, 5 },
  { 'I', N_ ("Skip idle time"), N_ ("Leave out CPUs that have nothing to do"), 2, 1 },
  { 'D', N_ ("Pinned"), N_ ("Never take turns with other events for a counter"), 2, 2 },
  { 'e', N_ ("Exclusive"), N_ ("Be alone on the processor’s counters"), 2, 3 },
  { 'W', N_ ("Weak group"), N_ ("Open a group’s events separately if they do not fit"), 2, 4 },
  { 'S', N_ ("Leader samples"), N_ ("Read the whole group at each sample of its first event"), 2,
    5 },
};

/* In the order of the drop-down. */
static const char *const precisions[] = { "", "p", "pp", "ppp", "P" };

struct _HlEventRow
{
  AdwExpanderRow parent_instance;

  GtkEntry *filter;
  HlMistakeLine *mistake;
  GtkLabel *hint;
  GtkGrid *grid;
  GtkDropDown *precision;
  GtkSwitch *switches[G_N_ELEMENTS (modifiers)];

  HlEventSources *sources;
  gboolean is_being_set;
};

G_DEFINE_FINAL_TYPE (HlEventRow, hl_event_row, ADW_TYPE_EXPANDER_ROW)

static guint changed_signal, removed_signal;

const char *
hl_event_row_get_event (HlEventRow *self)
{
  return adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self));
}

const char *
hl_event_row_get_filter (HlEventRow *self)
{
  return gtk_editable_get_text (GTK_EDITABLE (self->filter));
}

static char *
dup_hint (HlEventRow *self, const HlEvent *event)
{
  if (event->tracepoint == NULL)
    return g_strdup (
        _ ("Such as “uid == 1000, cpu == 0”. Other terms: pid, tid, ip, addr, period."));

  const char *format = hl_event_sources_get_format (self->sources, event->tracepoint);
  g_auto (GStrv) fields = hl_trace_format_dup_fields (format != NULL ? format : "");
  g_autofree char *list = g_strjoinv (", ", fields);

  if (fields[0] == NULL)
    return g_strdup (_ ("Such as “comm ~ \"gnome*\" && cpu == 0”."));
  return g_strdup_printf (_ ("Such as “comm ~ \"gnome*\" && cpu == 0”. Other fields: %s."), list);
}

void
hl_event_row_validate (HlEventRow *self)
{
  const char *text = hl_event_row_get_event (self), *filter = hl_event_row_get_filter (self);
  g_autoptr (GPtrArray) events = hl_events_new ();
  g_autoptr (GError) error = NULL;
  gboolean exists = hl_events_parse (events, self->sources, text, NULL, NULL);
  g_autofree char *hint = exists ? dup_hint (self, events->pdata[0]) : NULL;

  if (exists)
    hl_events_parse (events, self->sources, text, filter, &error);
  hl_mistake_line_show (self->mistake, self->filter, error);
  gtk_label_set_text (self->hint, hint);
  gtk_widget_set_visible (GTK_WIDGET (self->hint), exists && error == NULL);
  adw_expander_row_set_subtitle (ADW_EXPANDER_ROW (self), filter);
  adw_expander_row_set_icon_name (ADW_EXPANDER_ROW (self),
                                  exists && error == NULL ? NULL : "dialog-warning-symbolic");
}

static void
show_modifiers (HlEventRow *self, const char *event)
{
  HlSpan text = hl_span_between (event, strchr (event, '\0'));
  g_autofree char *letters = hl_span_dup (hl_syntax_outline_item (self->sources, text).modifiers);
  guint precision = 0;

  for (guint i = 0; i < G_N_ELEMENTS (modifiers); i++)
    gtk_switch_set_active (self->switches[i], strchr (letters, modifiers[i].letter) != NULL);
  for (const char *letter = letters; *letter != '\0'; letter++)
    precision += *letter == 'p';
  gtk_drop_down_set_selected (self->precision,
                              strchr (letters, 'P') != NULL
                                  ? G_N_ELEMENTS (precisions) - 1
                                  : MIN (precision, G_N_ELEMENTS (precisions) - 2));
}

void
hl_event_row_set (HlEventRow *self, const char *event, const char *filter)
{
  if (event[0] != '\0' && g_str_equal (event, hl_event_row_get_event (self))
      && g_str_equal (filter, hl_event_row_get_filter (self)))
    return;
  self->is_being_set = TRUE;
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self), event);
  gtk_editable_set_text (GTK_EDITABLE (self->filter), filter);
  show_modifiers (self, event);
  self->is_being_set = FALSE;
  hl_event_row_validate (self);
}

static void
on_filter_changed (HlEventRow *self)
{
  if (self->is_being_set)
    return;
  hl_event_row_validate (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
on_modifier_changed (HlEventRow *self)
{
  if (self->is_being_set)
    return;

  g_autoptr (GString) letters = g_string_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (modifiers); i++)
    if (gtk_switch_get_active (self->switches[i]))
      g_string_append_c (letters, modifiers[i].letter);
  g_string_append (letters, precisions[gtk_drop_down_get_selected (self->precision)]);

  g_autofree char *event =
      hl_syntax_dup_with_modifiers (self->sources, hl_event_row_get_event (self), letters->str);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self), event);
  on_filter_changed (self);
}

static void
on_remove (HlEventRow *self)
{
  g_signal_emit (self, removed_signal, 0);
}

static void
add_switch (HlEventRow *self, guint index)
{
  g_autofree char *title =
      g_strdup_printf ("%s (%c)", _ (modifiers[index].title), modifiers[index].letter);
  const char *tooltip = _ (modifiers[index].tooltip);
  GtkWidget *toggle = g_object_new (GTK_TYPE_SWITCH, "halign", GTK_ALIGN_START, "valign",
                                    GTK_ALIGN_CENTER, "tooltip-text", tooltip, NULL);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE,
                                   "wrap", TRUE, "tooltip-text", tooltip, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (toggle), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  g_signal_connect_swapped (toggle, "notify::active", G_CALLBACK (on_modifier_changed), self);
  gtk_grid_attach (self->grid, toggle, modifiers[index].column, modifiers[index].row, 1, 1);
  gtk_grid_attach (self->grid, label, modifiers[index].column + 1, modifiers[index].row, 1, 1);
  self->switches[index] = GTK_SWITCH (toggle);
}

static void
hl_event_row_class_init (HlEventRowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
  removed_signal = g_signal_new ("removed", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure (HL_TYPE_MISTAKE_LINE);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/event-row.ui");
  gtk_widget_class_bind_template_child (widget_class, HlEventRow, filter);
  gtk_widget_class_bind_template_child (widget_class, HlEventRow, mistake);
  gtk_widget_class_bind_template_child (widget_class, HlEventRow, hint);
  gtk_widget_class_bind_template_child (widget_class, HlEventRow, grid);
  gtk_widget_class_bind_template_child (widget_class, HlEventRow, precision);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_modifier_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_remove);
}

static void
hl_event_row_init (HlEventRow *self)
{
  self->is_being_set = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < G_N_ELEMENTS (modifiers); i++)
    add_switch (self, i);
}

HlEventRow *
hl_event_row_new (HlEventSources *sources)
{
  HlEventRow *self = g_object_new (HL_TYPE_EVENT_ROW, NULL);

  self->sources = sources;
  return self;
}
