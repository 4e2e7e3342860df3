#include "app/views/sheet-row.h"

#include "app/views/paint.h"

#include <math.h>
#include <string.h>

#define VERTICAL_PADDING 5
#define EXPANDER_SIZE 16
#define EXPANDER_WIDTH 22
#define MIN_INDENT 5
#define MAX_INDENT 16

struct _HlSheetRow
{
  GtkWidget parent_instance;

  const HlSheet *sheet;
  guint position;
};

G_DEFINE_FINAL_TYPE (HlSheetRow, hl_sheet_row, GTK_TYPE_WIDGET)

typedef struct
{
  HlSheetRow *self;
  GtkSnapshot *snapshot;
  PangoLayout *text;
  HlSheetLayout layout;
  float digit_width;
  GdkRGBA color, dim_color;
} Painter;

static const HlRow *
get_row (HlSheetRow *self)
{
  if (self->position >= hl_sheet_get_n_rows (self->sheet))
    return NULL;
  return &self->sheet->table->rows[self->position];
}

static HlSheetLayout
lay_out (HlSheetRow *self)
{
  return hl_sheet_lay_out (self->sheet, gtk_widget_get_width (GTK_WIDGET (self)),
                           hl_paint_get_font_size (GTK_WIDGET (self)).width);
}

/* A tree too deep for its column counts from the shallowest row in view, in smaller steps. */
static float
get_expander_x (HlSheetRow *self, const HlSheetLayout *layout)
{
  const HlSheet *sheet = self->sheet;
  float room = layout->width[HL_FIELD_NAME] * 0.45f;
  guint base = sheet->max_depth * MAX_INDENT > room ? sheet->min_depth : 0;
  float step = CLAMP (floorf (room / MAX (sheet->max_depth - base, 1)), MIN_INDENT, MAX_INDENT);
  guint depth = MAX (get_row (self)->depth, base) - base;

  return layout->x[HL_FIELD_NAME] + MIN (depth * step, room * 1.4f);
}

static GdkRGBA
get_cell_color (const Painter *painter, const HlCell *cell)
{
  if (cell->trend != 0)
    return hl_paint_get_color (GTK_WIDGET (painter->self),
                               cell->trend > 0 ? "error_color" : "accent_color", 1);
  return cell->dim ? painter->dim_color : painter->color;
}

/* On a track, which ties a short bar to its number at the other end. */
static void
paint_bar (const Painter *painter, HlField field, double fraction, graphene_rect_t box)
{
  GtkWidget *widget = GTK_WIDGET (painter->self);
  gboolean is_main = field == HL_FIELD_SELF || field == HL_FIELD_AFTER;
  GdkRGBA track = hl_paint_get_color (widget, NULL, 0.05f);
  GdkRGBA fill = is_main ? hl_paint_get_color (widget, "accent_bg_color", 0.5f)
                         : hl_paint_get_color (widget, NULL, 0.16f);
  GskRoundedRect shape;

  graphene_rect_inset (&box, 4 - HL_CELL_PADDING, 3);
  gtk_snapshot_push_rounded_clip (painter->snapshot,
                                  gsk_rounded_rect_init_from_rect (&shape, &box, 4));
  gtk_snapshot_append_color (painter->snapshot, &track, &box);
  box.size.width = MAX (roundf (box.size.width * (float) fraction), 1);
  gtk_snapshot_append_color (painter->snapshot, &fill, &box);
  gtk_snapshot_pop (painter->snapshot);
}

static void
paint_figure (const Painter *painter, HlField field, const HlCell *cell, graphene_rect_t box)
{

  if (cell->bar > 0)
    paint_bar (painter, field, cell->bar, box);
  hl_paint_text (painter->snapshot, painter->text, cell->text, box, PANGO_ALIGN_RIGHT,
                 get_cell_color (painter, cell));
  if (painter->layout.detailed)
    {
      box.size.width = floorf (box.size.width / 2) + (field <= HL_FIELD_TOTAL ? 4 : -4);
      hl_paint_text (painter->snapshot, painter->text, cell->detail, box, PANGO_ALIGN_RIGHT,
                     painter->dim_color);
    }
}

static void
paint_expander (const Painter *painter, graphene_rect_t box, gboolean expanded)
{
  GtkWidget *widget = GTK_WIDGET (painter->self);
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      gtk_icon_theme_get_for_display (gtk_widget_get_display (widget)),
      expanded ? "pan-down-symbolic" : "pan-end-symbolic", NULL, EXPANDER_SIZE,
      gtk_widget_get_scale_factor (widget), GTK_TEXT_DIR_LTR, 0);

  gtk_snapshot_save (painter->snapshot);
  gtk_snapshot_translate (
      painter->snapshot,
      &GRAPHENE_POINT_INIT (box.origin.x + 3, floorf ((box.size.height - EXPANDER_SIZE) / 2)));
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), painter->snapshot,
                                            EXPANDER_SIZE, EXPANDER_SIZE, &painter->dim_color, 1);
  gtk_snapshot_restore (painter->snapshot);
}

static void
advance (graphene_rect_t *box, float distance)
{
  box->origin.x += distance;
  box->size.width -= distance;
}

static void
style_name (const Painter *painter, const char *name)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  const char *search = painter->self->sheet->spec.search;
  const char *match = search != NULL && *search != '\0' ? strcasestr (name, search) : NULL;

  if (get_row (painter->self)->place->function == NULL)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  else if (match != NULL)
    {
      PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);

      bold->start_index = match - name;
      bold->end_index = bold->start_index + strlen (search);
      pango_attr_list_insert (attributes, bold);
    }
  pango_layout_set_attributes (painter->text, attributes);
}

static void
paint_name (const Painter *painter, const HlCell *cell, graphene_rect_t box)
{
  const HlRow *row = get_row (painter->self);
  const HlTableSpec *spec = &painter->self->sheet->spec;

  if (!(spec->keys & HL_KEY_SRCLINE) || row->expandable)
    {
      advance (&box, get_expander_x (painter->self, &painter->layout) - box.origin.x);
      if (row->expandable)
        paint_expander (painter, box, row->expanded);
      advance (&box, EXPANDER_WIDTH);
    }
  if (row->is_caller && spec->kind == HL_TABLE_FLAT)
    advance (&box, hl_paint_text (painter->snapshot, painter->text, "← ", box, PANGO_ALIGN_LEFT,
                                  painter->dim_color));

  graphene_rect_t name_box = box;
  if (cell->detail != NULL)
    name_box.size.width -= MIN (painter->digit_width * g_utf8_strlen (cell->detail, -1) * 0.8f + 6,
                                box.size.width / 2);
  style_name (painter, cell->text);
  advance (&box, 6
                     + hl_paint_text (painter->snapshot, painter->text, cell->text, name_box,
                                      PANGO_ALIGN_LEFT, get_cell_color (painter, cell)));

  g_autoptr (PangoAttrList) mark =
      pango_attr_list_from_string ("0 -1 style italic, 0 -1 scale 0.85");
  pango_layout_set_attributes (painter->text, mark);
  hl_paint_text (painter->snapshot, painter->text, cell->detail, box, PANGO_ALIGN_LEFT,
                 painter->dim_color);
  pango_layout_set_attributes (painter->text, NULL);
}

static void
paint_words (const Painter *painter, HlField field, const HlCell *cell, graphene_rect_t box)
{
  g_autoptr (PangoAttrList) code = NULL;

  if (field == HL_FIELD_SOURCE && !cell->dim)
    code = pango_attr_list_from_string ("0 -1 family Monospace, 0 -1 scale 0.92");
  pango_layout_set_attributes (painter->text, code);
  hl_paint_text (painter->snapshot, painter->text, cell->text, box, PANGO_ALIGN_LEFT,
                 get_cell_color (painter, cell));
}

static void
hl_sheet_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HlSheetRow *self = HL_SHEET_ROW (widget);

  if (get_row (self) == NULL)
    return;

  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, NULL);
  Painter painter = {
    .self = self,
    .snapshot = snapshot,
    .text = text,
    .layout = lay_out (self),
    .digit_width = hl_paint_get_font_size (widget).width,
    .color = hl_paint_get_color (widget, NULL, 1),
    .dim_color = hl_paint_get_dim_color (widget),
  };

  for (HlField field = 0; field < HL_N_FIELDS; field++)
    {
      if (painter.layout.width[field] == 0)
        continue;

      g_auto (HlCell) cell = hl_sheet_dup_cell (self->sheet, self->position, field, HL_NAME_SHORT);
      graphene_rect_t box = GRAPHENE_RECT_INIT (painter.layout.x[field] + HL_CELL_PADDING, 0,
                                                painter.layout.width[field] - 2 * HL_CELL_PADDING,
                                                gtk_widget_get_height (widget));

      if (hl_field_is_numeric (field))
        paint_figure (&painter, field, &cell, box);
      else if (field == HL_FIELD_NAME)
        paint_name (&painter, &cell, box);
      else
        paint_words (&painter, field, &cell, box);
    }
}

static void
hl_sheet_row_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                      int *natural, int *minimum_baseline, int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    *minimum = *natural = (int) hl_paint_get_font_size (widget).height + 2 * VERTICAL_PADDING;
}

static gboolean
hl_sheet_row_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  HlSheetRow *self = HL_SHEET_ROW (widget);

  if (get_row (self) == NULL)
    return FALSE;

  g_autofree char *summary = hl_sheet_dup_summary (self->sheet, self->position, "\n");
  hl_paint_tooltip (tooltip, summary);
  return TRUE;
}

guint
hl_sheet_row_get_position (HlSheetRow *self)
{
  return self->position;
}

void
hl_sheet_row_fill (HlSheetRow *self, guint position)
{
  /* The list's own row widget is the one that takes the focus. */
  GtkAccessible *item = GTK_ACCESSIBLE (gtk_widget_get_parent (GTK_WIDGET (self)));

  self->position = position;
  gtk_widget_queue_draw (GTK_WIDGET (self));

  const HlRow *row = get_row (self);
  if (row == NULL || item == NULL)
    return;

  g_autofree char *summary = hl_sheet_dup_summary (self->sheet, position, ", ");
  gtk_accessible_update_property (item, GTK_ACCESSIBLE_PROPERTY_LABEL, summary,
                                  GTK_ACCESSIBLE_PROPERTY_LEVEL, row->depth + 1, -1);
  gtk_accessible_update_state (item, GTK_ACCESSIBLE_STATE_EXPANDED,
                               row->expandable ? row->expanded : GTK_ACCESSIBLE_VALUE_UNDEFINED,
                               -1);
}

gboolean
hl_sheet_row_has_expander_at (HlSheetRow *self, double x)
{
  HlSheetLayout layout = lay_out (self);

  if (get_row (self) == NULL || !get_row (self)->expandable)
    return FALSE;
  return x >= layout.x[HL_FIELD_NAME] && x < get_expander_x (self, &layout) + EXPANDER_WIDTH;
}

GtkWidget *
hl_sheet_row_new (const HlSheet *sheet)
{
  HlSheetRow *self = g_object_new (HL_TYPE_SHEET_ROW, "has-tooltip", TRUE, NULL);

  self->sheet = sheet;
  return GTK_WIDGET (self);
}

static void
hl_sheet_row_class_init (HlSheetRowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->snapshot = hl_sheet_row_snapshot;
  widget_class->measure = hl_sheet_row_measure;
  widget_class->query_tooltip = hl_sheet_row_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
hl_sheet_row_init (HlSheetRow *self)
{
  self->position = GTK_INVALID_LIST_POSITION;
}
