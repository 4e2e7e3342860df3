#include "app/views/sheet-header.h"

#include "app/views/paint.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *button, *label, *arrow;
} Title;

struct _HlSheetHeader
{
  GtkWidget parent_instance;

  const HlSheet *sheet;
  Title titles[HL_N_FIELDS];
};

G_DEFINE_FINAL_TYPE (HlSheetHeader, hl_sheet_header, GTK_TYPE_WIDGET)

static void
update_title (HlSheetHeader *self, HlField field)
{
  const Title *title = &self->titles[field];
  const HlTableSpec *spec = &self->sheet->spec;
  const char *text = hl_sheet_get_title (self->sheet, field);
  HlOrder order = HL_ORDER_SELF;
  gboolean sortable = hl_sheet_get_order (self->sheet, field, &order);
  g_autofree char *name = sortable ? g_strdup_printf (_ ("Sort by %s"), text) : g_strdup (text);

  gtk_label_set_text (GTK_LABEL (title->label), text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (title->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  name, -1);
  gtk_widget_set_can_target (title->button, sortable);
  gtk_widget_set_focusable (title->button, sortable);
  gtk_accessible_update_state (GTK_ACCESSIBLE (title->button), GTK_ACCESSIBLE_STATE_DISABLED,
                               !sortable, -1);
  if (sortable)
    {
      gtk_actionable_set_action_target (GTK_ACTIONABLE (title->button), "u", order);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (title->button), "table.sort");
    }

  gboolean falling = hl_field_is_numeric (field) != spec->reverse;
  gtk_widget_set_visible (title->arrow, sortable && order == spec->order);
  gtk_image_set_from_icon_name (GTK_IMAGE (title->arrow),
                                falling ? "pan-down-symbolic" : "pan-up-symbolic");
}

void
hl_sheet_header_update (HlSheetHeader *self)
{
  for (HlField field = 0; field < HL_N_FIELDS; field++)
    update_title (self, field);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
hl_sheet_header_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                         int *natural, int *minimum_baseline, int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    gtk_widget_measure (HL_SHEET_HEADER (widget)->titles[HL_FIELD_NAME].button, orientation, -1,
                        minimum, natural, NULL, NULL);
}

static void
hl_sheet_header_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HlSheetHeader *self = HL_SHEET_HEADER (widget);
  HlSheetLayout layout =
      hl_sheet_lay_out (self->sheet, width, hl_paint_get_font_size (widget).width);

  for (HlField field = 0; field < HL_N_FIELDS; field++)
    {
      GtkWidget *button = self->titles[field].button;
      int needed;

      gtk_widget_measure (button, GTK_ORIENTATION_HORIZONTAL, -1, &needed, NULL, NULL, NULL);
      gtk_widget_set_child_visible (button, layout.width[field] >= needed);
      gtk_accessible_update_state (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_STATE_HIDDEN,
                                   layout.width[field] < needed, -1);
      if (layout.width[field] >= needed)
        gtk_widget_size_allocate (
            button, &(GtkAllocation){ layout.x[field], 0, layout.width[field], height }, -1);
    }
}

static void
add_title (HlSheetHeader *self, HlField field)
{
  Title *title = &self->titles[field];
  gboolean numeric = hl_field_is_numeric (field);
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "halign", numeric ? GTK_ALIGN_END : GTK_ALIGN_START, NULL);

  title->label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  title->arrow =
      g_object_new (GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  gtk_box_append (box, numeric ? title->arrow : title->label);
  gtk_box_append (box, numeric ? title->label : title->arrow);
  if (field == HL_FIELD_NAME && !(self->sheet->spec.keys & HL_KEY_SRCLINE))
    gtk_widget_add_css_class (title->label, "past-expander");

  title->button = g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE, "focus-on-click",
                                FALSE, NULL);
  gtk_widget_set_parent (title->button, GTK_WIDGET (self));
}

HlSheetHeader *
hl_sheet_header_new (const HlSheet *sheet)
{
  HlSheetHeader *self = g_object_new (HL_TYPE_SHEET_HEADER, NULL);

  self->sheet = sheet;
  for (HlField field = 0; field < HL_N_FIELDS; field++)
    add_title (self, field);
  hl_sheet_header_update (self);
  return self;
}

static void
hl_sheet_header_dispose (GObject *object)
{
  for (HlField field = 0; field < HL_N_FIELDS; field++)
    g_clear_pointer (&HL_SHEET_HEADER (object)->titles[field].button, gtk_widget_unparent);
  G_OBJECT_CLASS (hl_sheet_header_parent_class)->dispose (object);
}

static void
hl_sheet_header_class_init (HlSheetHeaderClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hl_sheet_header_dispose;
  widget_class->measure = hl_sheet_header_measure;
  widget_class->size_allocate = hl_sheet_header_size_allocate;
  gtk_widget_class_set_css_name (widget_class, "sheetheader");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
hl_sheet_header_init (HlSheetHeader *self)
{
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
}
