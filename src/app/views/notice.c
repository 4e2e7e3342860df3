#include "app/views/notice.h"

#include <glib/gi18n.h>

struct _HlNotice
{
  AdwBin parent_instance;

  AdwStatusPage *page;
  GtkWidget *remedy, *idle_pill;
};

G_DEFINE_FINAL_TYPE (HlNotice, hl_notice, ADW_TYPE_BIN)

typedef struct
{
  const char *title, *description;
  const char *remedy, *action; /* a button's label and detailed action; may be NULL */
} Reason;

gboolean
hl_notice_is_idle (const HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];

  return analysis->query.history != HL_HISTORY_ALL && analysis->query.to_ns == 0
         && side->kept.samples <= 0 && side->snapshot->samples.length > 0;
}

static Reason
find_reason (HlDocument *document, const HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  gboolean has_samples =
      side->event < side->snapshot->n_events && side->snapshot->totals[side->event].n_samples > 0;

  if (!has_samples && hl_document_is_running (document))
    return (Reason){ _ ("Waiting for Samples"), _ ("They appear here as they arrive") };
  if (!has_samples)
    return (Reason){ _ ("No Samples"), _ ("The event did not occur while recording") };
  if (side->kept.samples > 0 && *hl_document_get_search (document) != '\0')
    return (Reason){ _ ("No Results"), _ ("Try a different search") };
  if (side->kept.samples > 0)
    return (Reason){ _ ("Nothing Above the Limit"), NULL, _ ("Remove the Percent Limit"),
                     "view.percent-limit(0.0)" };
  if (analysis->query.n_filters > 0)
    return (Reason){ _ ("No Matching Samples"), NULL, _ ("Clear Filters"), "view.clear-filters" };
  if (analysis->query.to_ns != 0)
    return (Reason){ _ ("No Samples in This Range"), NULL, _ ("Clear Range"), "view.clear-range" };
  return (Reason){ _ ("Idle"), _ ("No samples in the last interval"), _ ("Show All Samples"),
                   "view.history::all" };
}

void
hl_notice_update (HlNotice *self, HlDocument *document, const HlAnalysis *analysis,
                  gboolean has_content)
{
  gtk_widget_set_visible (self->idle_pill, has_content && hl_notice_is_idle (analysis));
  gtk_label_set_text (GTK_LABEL (self->idle_pill),
                      analysis->query.n_filters > 0
                          ? _ ("Idle: no matching samples in the last interval")
                          : _ ("Idle: no samples in the last interval"));
  gtk_widget_set_visible (GTK_WIDGET (self->page), !has_content);

  if (has_content)
    return;

  Reason reason = find_reason (document, analysis);
  adw_status_page_set_title (self->page, reason.title);
  adw_status_page_set_description (self->page, reason.description);
  gtk_widget_set_visible (self->remedy, reason.remedy != NULL);
  if (reason.remedy != NULL)
    {
      gtk_button_set_label (GTK_BUTTON (self->remedy), reason.remedy);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (self->remedy), NULL);
      gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (self->remedy), reason.action);
    }
}

HlNotice *
hl_notice_new (GtkWidget *view)
{
  HlNotice *self = g_object_new (HL_TYPE_NOTICE, "vexpand", TRUE, NULL);
  GtkOverlay *overlay = g_object_new (GTK_TYPE_OVERLAY, "child", view, NULL);

  self->remedy = g_object_new (GTK_TYPE_BUTTON, "halign", GTK_ALIGN_CENTER, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->remedy, "pill");
  self->page = g_object_new (ADW_TYPE_STATUS_PAGE, "description", _ ("Working…"), "child",
                             self->remedy, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->page), "compact");
  self->idle_pill =
      g_object_new (GTK_TYPE_LABEL, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END, "wrap",
                    TRUE, "can-target", FALSE, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->idle_pill, "idle-pill");

  gtk_overlay_add_overlay (overlay, GTK_WIDGET (self->page));
  gtk_overlay_add_overlay (overlay, self->idle_pill);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (overlay));
  return self;
}

static void
hl_notice_class_init (HlNoticeClass *class)
{
}

static void
hl_notice_init (HlNotice *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "view");
}
