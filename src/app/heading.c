#include "app/heading.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

#define TITLE_KEY "hl-title"

static gpointer
describe_whole (HlAnalysis *analysis, gpointer request)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  g_autofree char *samples = hl_text_format_count (side->whole.samples);
  g_autofree char *weight = NULL;

  if (side->event >= side->snapshot->n_events)
    return g_strdup ("");

  weight = hl_snapshot_format_weight (side->snapshot, side->event, side->whole.period);
  /* Translators: "1,204 samples · 1.2 s cpu-clock". */
  return g_strdup_printf (
      ngettext ("%s sample · %s %s", "%s samples · %s %s", (gulong) round (side->whole.samples)),
      samples, weight, side->snapshot->events[side->event].name);
}

static void
show_whole (GObject *heading, gpointer result)
{
  g_autofree char *text = result;

  adw_window_title_set_subtitle (ADW_WINDOW_TITLE (heading), text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (heading), text);
}

static void
on_changed (HlDocument *document, AdwWindowTitle *heading)
{
  static const HlJob job = { describe_whole, show_whole, NULL, g_free };
  const HlQuery *query = hl_document_get_query (document);
  const char *title = g_object_get_data (G_OBJECT (heading), TITLE_KEY);
  /* Translators: older samples fade away; %s is the name of what is profiled. */
  g_autofree char *decaying = g_strdup_printf (_ ("%s [decay]"), title);

  adw_window_title_set_title (
      heading, query->history == HL_HISTORY_DECAY && query->to_ns == 0 ? decaying : title);
  hl_document_submit (document, heading, &job, NULL);
}

AdwWindowTitle *
hl_heading_new (HlDocument *document, const char *title)
{
  GtkWidget *heading = adw_window_title_new (title, "");

  gtk_widget_add_css_class (heading, "recording-heading");
  g_object_set_data_full (G_OBJECT (heading), TITLE_KEY, g_strdup (title), g_free);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_changed), heading, 0);
  return ADW_WINDOW_TITLE (heading);
}
