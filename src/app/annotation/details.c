#include "app/annotation/details.h"

#include "app/annotation/labels.h"
#include "query/annotation/figures.h"
#include "query/annotation/wording.h"

#include <glib/gi18n.h>

#define MAX_LISTED_CALLS 30

struct _HlDetails
{
  GtkBox parent_instance;

  GtkLabel *summary, *remark, *call_label;
  GtkWidget *call_button, *skid_button;
  GtkMenuButton *calls_button;
  GMenu *calls; /* as of now; an open menu keeps the calls that it was opened with */
};

G_DEFINE_FINAL_TYPE (HlDetails, hl_details, GTK_TYPE_BOX)

static char *
describe_call (const HlAnnotation *annotation, const HlCallee *call, const char *share)
{
  if (call->inlined)
    return g_strdup_printf (_ ("Inlines %s"), share);
  /* By a system call, a fault or an interrupt. */
  if (hl_binary_get_kind (call->function->binary) == HL_BINARY_KERNEL
      && hl_binary_get_kind (annotation->binary) != HL_BINARY_KERNEL)
    return g_strdup_printf (_ ("Enters the kernel at %s"), share);
  return g_strdup_printf (_ ("Calls %s"), share);
}

static void
show_calls (HlDetails *self, const HlAnnotation *annotation, HlSpot spot, HlScale scale,
            gboolean is_cramped)
{
  guint n_calls;
  const HlCallee *calls = hl_annotation_get_calls (annotation, spot, &n_calls);

  g_clear_object (&self->calls);
  self->calls = g_menu_new ();
  gtk_widget_set_visible (self->call_button, n_calls > 0 && !is_cramped);
  gtk_widget_set_visible (GTK_WIDGET (self->calls_button), n_calls > (is_cramped ? 0 : 1));
  for (guint i = 0; i < MIN (n_calls, MAX_LISTED_CALLS); i++)
    {
      g_autofree char *name = hl_callee_dup_name (&calls[i], HL_NAME_SHORT);
      double percent = hl_series_get_total_percent (annotation->series, scale, calls[i].total);

      hl_menu_append_share (self->calls, name, percent, "annotation.enter-call",
                            g_variant_new_string (name));
      if (i == 0)
        {
          g_autofree char *share = hl_label_dup_share (name, percent);
          g_autofree char *label = describe_call (annotation, &calls[i], share);

          gtk_label_set_text (self->call_label, label);
          gtk_accessible_update_property (GTK_ACCESSIBLE (self->call_button),
                                          GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
        }
    }
}

char *
hl_details_show (HlDetails *self, HlAnnotation *annotation, HlSpot spot, guint32 line,
                 HlScale scale)
{
  g_autofree char *figures = hl_figures_dup_summary (annotation, spot, scale);
  g_autofree char *skid = hl_annotation_dup_skid_note (annotation, spot);
  g_autofree char *remark = skid ? NULL : hl_annotation_dup_remark (annotation, spot);
  g_autofree char *summary = NULL;

  if (spot.kind == HL_SPOT_INSTRUCTION)
    summary = g_strdup_printf (_ ("%s: %s"), annotation->listing->instructions[spot.index].mnemonic,
                               figures);
  else if (spot.index != HL_NO_INDEX && annotation->lines[spot.index].is_removed)
    summary = g_strdup_printf (_ ("Removed line %u: %s"),
                               annotation->lines[spot.index].number_before, figures);
  else
    summary = g_strdup_printf (_ ("Line %u: %s"), line, figures);

  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), summary);
  gtk_label_set_text (self->remark, skid ? skid : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->remark), skid);
  gtk_widget_set_visible (self->skid_button,
                          skid || (annotation->spec.charge_skid && annotation->can_skid));
  show_calls (self, annotation, spot, scale, skid != NULL);
  return g_strjoin (". ", summary, skid ? skid : remark, NULL);
}

static void
fill_calls_menu (GtkMenuButton *button, gpointer self)
{
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (HL_DETAILS (self)->calls));
}

static void
hl_details_finalize (GObject *object)
{
  g_clear_object (&HL_DETAILS (object)->calls);
  G_OBJECT_CLASS (hl_details_parent_class)->finalize (object);
}

static void
hl_details_class_init (HlDetailsClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hl_details_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/annotation-details.ui");
  gtk_widget_class_bind_template_child (widget_class, HlDetails, summary);
  gtk_widget_class_bind_template_child (widget_class, HlDetails, remark);
  gtk_widget_class_bind_template_child (widget_class, HlDetails, call_label);
  gtk_widget_class_bind_template_child (widget_class, HlDetails, call_button);
  gtk_widget_class_bind_template_child (widget_class, HlDetails, skid_button);
  gtk_widget_class_bind_template_child (widget_class, HlDetails, calls_button);
}

static void
hl_details_init (HlDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->calls_button, fill_calls_menu, self, NULL);
}
