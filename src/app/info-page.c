#include "app/info-page.h"

#include "base/text.h"
#include "perfdata/summary.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define ALWAYS_FITS_BYTES 24
#define VALUE_KEY "hl-value"

G_DECLARE_FINAL_TYPE (HlInfoPage, hl_info_page, HL, INFO_PAGE, AdwBin)

/* Rows are filled in order, and reused, so that a refresh moves neither focus nor scrolling. */
typedef struct
{
  AdwPreferencesGroup *widget;
  GPtrArray *rows;
  guint n_filled;
} Group;

enum
{
  RECORDING,
  EVENTS,
  RECORDS,
  N_GROUPS
};

struct _HlInfoPage
{
  AdwBin parent_instance;

  HlDocument *document;
  Group groups[N_GROUPS];
  GtkSwitch *show_empty;
};

G_DEFINE_FINAL_TYPE (HlInfoPage, hl_info_page, ADW_TYPE_BIN)

static void
append_row (Group *group)
{
  GtkWidget *row = adw_action_row_new ();
  GtkWidget *value = g_object_new (GTK_TYPE_LABEL, "selectable", TRUE, "max-width-chars", 44,
                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL);

  gtk_widget_add_css_class (value, "numeric");
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), value);
  g_object_set_data (G_OBJECT (row), VALUE_KEY, value);
  adw_preferences_group_add (group->widget, row);
  g_ptr_array_add (group->rows, row);
}

static void
put (Group *group, const char *title, const char *value)
{
  g_autofree char *markup = g_markup_escape_text (title, -1);
  GtkWidget *row;

  if (group->n_filled == group->rows->len)
    append_row (group);

  row = g_ptr_array_index (group->rows, group->n_filled++);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), markup);
  gtk_label_set_label (g_object_get_data (G_OBJECT (row), VALUE_KEY), value);
  gtk_widget_set_tooltip_text (row, strlen (value) > ALWAYS_FITS_BYTES ? value : NULL);
}

static void
fill_facts (Group *group, const HlSnapshot *snapshot, gboolean with_empty)
{
  g_autoptr (GArray) facts =
      hl_summary_dup_facts (&snapshot->info, snapshot->events, snapshot->n_events, !with_empty);

  for (guint i = 0; i < facts->len; i++)
    put (group, g_array_index (facts, HlFact, i).label, g_array_index (facts, HlFact, i).value);
}

static void
fill_events (Group *group, const HlSnapshot *snapshot, gboolean with_empty)
{
  for (guint event = 0; event < snapshot->n_events; event++)
    {
      const HlEventTotals *totals = &snapshot->totals[event];
      g_autofree char *count = hl_text_format_count ((double) totals->n_samples);
      g_autofree char *weight =
          hl_snapshot_format_weight (snapshot, event, (double) totals->period);
      g_autofree char *text = g_strdup_printf (
          ngettext ("%s sample · %s", "%s samples · %s", totals->n_samples), count, weight);

      if (with_empty || totals->n_samples > 0)
        put (group, snapshot->events[event].name, text);
    }
}

static void
fill_records (Group *group, const HlRecordingInfo *info, gboolean with_empty)
{
  g_autoptr (GArray) counts = hl_summary_dup_record_counts (info, !with_empty);
  g_autofree char *total = hl_text_format_count ((double) hl_summary_count_records (info));

  put (group, _ ("Total"), total);
  for (guint i = 0; i < counts->len; i++)
    {
      const HlRecordCount *row = &g_array_index (counts, HlRecordCount, i);
      g_autofree char *count = hl_text_format_count ((double) row->count);
      g_autofree char *text = g_strdup_printf ("%s (%.1f%%)", count, row->percent);

      put (group, row->name, text);
    }
}

static void
update (HlInfoPage *self)
{
  const HlSnapshot *snapshot = hl_document_get_snapshot (self->document);
  gboolean with_empty = gtk_switch_get_active (self->show_empty);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  fill_facts (&self->groups[RECORDING], snapshot, with_empty);
  fill_events (&self->groups[EVENTS], snapshot, with_empty);
  fill_records (&self->groups[RECORDS], &snapshot->info, with_empty);

  for (Group *group = self->groups; group < self->groups + N_GROUPS; group++)
    {
      for (guint i = 0; i < group->rows->len; i++)
        gtk_widget_set_visible (g_ptr_array_index (group->rows, i), i < group->n_filled);
      gtk_widget_set_visible (GTK_WIDGET (group->widget), group->n_filled > 0);
      group->n_filled = 0;
    }
}

static void
hl_info_page_finalize (GObject *object)
{
  HlInfoPage *self = HL_INFO_PAGE (object);

  for (guint i = 0; i < N_GROUPS; i++)
    g_ptr_array_unref (self->groups[i].rows);
  g_object_unref (self->document);
  G_OBJECT_CLASS (hl_info_page_parent_class)->finalize (object);
}

static void
hl_info_page_class_init (HlInfoPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);
  static const char *const group_ids[N_GROUPS] = { "recording", "events", "records" };

  G_OBJECT_CLASS (class)->finalize = hl_info_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/hotline/Hotline/info-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlInfoPage, show_empty);
  gtk_widget_class_bind_template_callback (widget_class, update);
  for (guint i = 0; i < N_GROUPS; i++)
    gtk_widget_class_bind_template_child_full (widget_class, group_ids[i], FALSE,
                                               G_STRUCT_OFFSET (HlInfoPage, groups)
                                                   + i * sizeof (Group));
}

static void
hl_info_page_init (HlInfoPage *self)
{
  for (guint i = 0; i < N_GROUPS; i++)
    self->groups[i].rows = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hl_info_page_new (HlDocument *document)
{
  HlInfoPage *self = g_object_new (hl_info_page_get_type (), NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
