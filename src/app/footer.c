#include "app/footer.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

#define LOW_COMPLETE_PERCENT 95

G_DECLARE_FINAL_TYPE (HlFooter, hl_footer, HL, FOOTER, GtkBox)

struct _HlFooter
{
  GtkBox parent_instance;

  GtkLabel *location, *sampling, *stacks, *stacks_advice;
  GtkWidget *stacks_button, *stacks_warning, *output_button;
};

G_DEFINE_FINAL_TYPE (HlFooter, hl_footer, GTK_TYPE_BOX)

static const struct
{
  const char *cause, *remedy;
} stack_ends[HL_N_STACK_ENDS] = {
  [HL_STACK_COPY_TOO_SHORT] = { N_ ("stack copy too short"),
                                N_ ("The stack was deeper than the part of it that is copied with "
                                    "each sample. Record with "
                                    "a larger stack size, or build with "
                                    "-fno-omit-frame-pointer.") },
  [HL_STACK_NO_UNWIND_INFO] = { N_ ("no unwind information"),
                                N_ ("Some code has neither unwind tables nor frame pointers. "
                                    "Record with DWARF stacks, and "
                                    "build with -fasynchronous-unwind-tables or "
                                    "-fno-omit-frame-pointer.") },
  [HL_STACK_NO_BINARY] = { N_ ("binaries missing"),
                           N_ ("A program or library is missing, or has changed since it ran. "
                               "Record again, or open "
                               "the recording with --symfs and a copy of the files that ran.") },
  [HL_STACK_TOO_DEEP] = { N_ ("stacks too deep"), N_ ("The stack had more frames than are kept. "
                                                      "Self is still right, but the outermost "
                                                      "callers get too little Total.") },
};

static void
append_count (GString *text, const char *format, guint64 count)
{
  g_autofree char *number = hl_text_format_count ((double) count);

  if (text->len > 0)
    g_string_append (text, " · ");
  g_string_append (text, format);
  g_string_replace (text, "%s", number, 1);
}

static void
show_sampling (HlFooter *self, const HlSnapshot *snapshot, guint event)
{
  const struct perf_event_attr *attr = &snapshot->events[event].attr;
  guint64 n_lost = snapshot->info.n_lost, n_throttled = snapshot->info.n_throttled;
  g_autoptr (GString) text = g_string_new (NULL);

  if (attr->freq)
    append_count (text, _ ("%s Hz"), attr->sample_freq);
  else if (attr->sample_period > 1)
    append_count (text, _ ("1 sample in %s"), attr->sample_period);
  append_count (text, ngettext ("%s lost", "%s lost", n_lost), n_lost);
  if (n_throttled > 0)
    append_count (text, ngettext ("throttled %s time", "throttled %s times", n_throttled),
                  n_throttled);
  gtk_label_set_text (self->sampling, text->str);
}

static void
show_stacks (HlFooter *self, const HlEventTotals *totals)
{
  const guint64 *ends = totals->n_stack_ends;
  double n_checked = (double) (totals->n_samples - ends[HL_STACK_UNCHECKED]);
  g_autoptr (GString) advice = NULL;
  g_autofree char *text = NULL;
  HlStackEnd commonest = HL_STACK_COPY_TOO_SHORT;
  double percent;

  gtk_widget_set_visible (self->stacks_button, n_checked > 0);
  if (n_checked == 0)
    return;

  advice = g_string_new (_ ("A complete stack reaches the start of its thread. The others hang "
                            "under [truncated], and their missing callers are never guessed."));
  for (HlStackEnd end = HL_STACK_COPY_TOO_SHORT; end < HL_N_STACK_ENDS; end++)
    {
      if (ends[end] > ends[commonest])
        commonest = end;
      if (ends[end] > 0)
        g_string_append_printf (advice, "\n\n%.1f%% · %s", 100.0 * (double) ends[end] / n_checked,
                                _ (stack_ends[end].remedy));
    }

  /* Rounded down, so that 100% means all. */
  percent = floor (1000.0 * (double) ends[HL_STACK_COMPLETE] / n_checked) / 10;
  text = percent < LOW_COMPLETE_PERCENT ? g_strdup_printf (_ ("%.1f%% complete stacks: %s"),
                                                           percent, _ (stack_ends[commonest].cause))
                                        : g_strdup_printf (_ ("%.1f%% complete stacks"), percent);
  gtk_label_set_text (self->stacks, text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->stacks_button),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_label_set_text (self->stacks_advice, advice->str);
  gtk_widget_set_visible (self->stacks_warning, percent < LOW_COMPLETE_PERCENT);
}

static void
on_changed (HlDocument *document, HlFooter *self)
{
  const HlSnapshot *snapshot = hl_document_get_snapshot (document);
  guint event = hl_document_get_query (document)->event;

  if (event >= snapshot->n_events)
    return;
  show_sampling (self, snapshot, event);
  show_stacks (self, &snapshot->totals[event]);
}

static void
hl_footer_class_init (HlFooterClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/footer.ui");
  gtk_widget_class_bind_template_child (widget_class, HlFooter, location);
  gtk_widget_class_bind_template_child (widget_class, HlFooter, sampling);
  gtk_widget_class_bind_template_child (widget_class, HlFooter, stacks);
  gtk_widget_class_bind_template_child (widget_class, HlFooter, stacks_advice);
  gtk_widget_class_bind_template_child (widget_class, HlFooter, stacks_button);
  gtk_widget_class_bind_template_child (widget_class, HlFooter, stacks_warning);
  gtk_widget_class_bind_template_child (widget_class, HlFooter, output_button);
}

static void
hl_footer_init (HlFooter *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hl_footer_new (HlDocument *document, GtkWidget *annotation, HlOutputPane *output)
{
  HlFooter *self = g_object_new (hl_footer_get_type (), NULL);

  g_object_bind_property (annotation, "location", self->location, "label", G_BINDING_SYNC_CREATE);
  gtk_widget_set_visible (self->output_button, output != NULL);
  if (output)
    g_object_bind_property (output, "summary", self->output_button, "label", G_BINDING_SYNC_CREATE);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_changed), self, 0);
  return GTK_WIDGET (self);
}
