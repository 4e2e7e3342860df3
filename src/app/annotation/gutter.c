#include "app/annotation/gutter.h"

#include "app/annotation/arrows.h"
#include "app/annotation/ink.h"

#include <math.h>

#define PADDING 4
#define BOLD_HEAT 0.5

struct _HlGutter
{
  GtkSourceGutterRenderer parent_instance;

  GtkBox *titles;
  const HlPage *page;
  HlArrows *arrows;
  const HlListing *arrows_listing;
  int figure_widths[HL_MAX_FIGURES], number_width;
  guint32 cursor;
};

G_DEFINE_FINAL_TYPE (HlGutter, hl_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static PangoLayout *
create_layout (HlGutter *self, const char *text, gboolean bold)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  if (bold)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  pango_layout_set_attributes (layout, attributes);
  return layout;
}

static int
measure_digits (HlGutter *self, guint n_digits)
{
  g_autofree char *digits = g_strnfill (n_digits, '0');
  g_autoptr (PangoLayout) layout = create_layout (self, digits, TRUE);
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width + 2 * PADDING;
}

static GdkRGBA
get_text_color (HlGutter *self, gboolean is_strong)
{
  GtkWidget *view =
      GTK_WIDGET (gtk_source_gutter_renderer_get_view (GTK_SOURCE_GUTTER_RENDERER (self)));

  return is_strong ? hl_paint_get_color (view, NULL, 1) : hl_paint_get_dim_color (view);
}

static void
draw_text (HlGutter *self, GtkSnapshot *snapshot, const char *text, gboolean bold,
           gboolean is_strong, const graphene_rect_t *cell)
{
  g_autoptr (PangoLayout) layout = create_layout (self, text, bold);
  graphene_rect_t box = *cell;

  box.size.width -= PADDING;
  hl_paint_text (snapshot, layout, text, box, PANGO_ALIGN_RIGHT, get_text_color (self, is_strong));
}

static void
draw_figure (HlGutter *self, GtkSnapshot *snapshot, HlFigure figure, guint32 row,
             const graphene_rect_t *cell)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const HlPage *page = self->page;
  HlSpot spot = hl_page_get_spot (page, row);
  g_autofree char *text = hl_figure_dup_text (figure, page->annotation, spot, page->options.scale);
  double fraction = hl_figure_get_fraction (figure, page->annotation, spot);
  gboolean is_main = figure.kind == HL_FIGURE_SELF || figure.kind == HL_FIGURE_AFTER;
  GdkRGBA bar = hl_ink_get_heat (is_main ? 0.6 : 0.3);

  if (*text == '\0')
    return;
  if (figure.kind == HL_FIGURE_CHANGE)
    bar = hl_paint_get_color (widget, fraction > 0 ? "error_bg_color" : "success_bg_color", 0.45F);
  hl_ink_box (snapshot, bar, cell->origin.x + 1, cell->origin.y + 1,
              round (fabs (fraction) * (cell->size.width - 2)), cell->size.height - 2);
  draw_text (self, snapshot, text, fraction != 0 && hl_page_get_heat (page, row) >= BOLD_HEAT,
             fabs (fraction) >= 0.01, cell);
}

static void
draw_number (HlGutter *self, GtkSnapshot *snapshot, guint32 row, const graphene_rect_t *cell)
{
  guint32 number = self->page->rows[row].number;
  char text[16] = "−";

  if (number > 0)
    g_snprintf (text, sizeof text, "%u", number);
  if (number > 0 || hl_page_is_removed (self->page, row))
    draw_text (self, snapshot, text, row == self->cursor, row == self->cursor, cell);
}

static void
hl_gutter_begin (GtkSourceGutterRenderer *renderer, GtkSourceGutterLines *lines)
{
  GtkTextBuffer *buffer = gtk_source_gutter_lines_get_buffer (lines);
  GtkTextIter cursor;

  GTK_SOURCE_GUTTER_RENDERER_CLASS (hl_gutter_parent_class)->begin (renderer, lines);
  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  HL_GUTTER (renderer)->cursor = gtk_text_iter_get_line (&cursor);
}

static void
hl_gutter_snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                         GtkSourceGutterLines *lines, guint row)
{
  HlGutter *self = HL_GUTTER (renderer);
  graphene_rect_t cell;
  int y, height;

  if (!self->page || row >= self->page->n_rows)
    return;

  /* Its successor is newer than Debian 12, and the version pin does not cover it. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gtk_source_gutter_lines_get_line_yrange (
      lines, row, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
  G_GNUC_END_IGNORE_DEPRECATIONS
  cell = GRAPHENE_RECT_INIT (0, (float) y, 0, (float) height);
  for (guint i = 0; i < self->page->n_figures; i++)
    {
      cell.size.width = (float) self->figure_widths[i];
      draw_figure (self, snapshot, self->page->figures[i], row, &cell);
      cell.origin.x += cell.size.width;
    }

  cell.size.width = (float) self->number_width;
  if (self->number_width > 0)
    draw_number (self, snapshot, row, &cell);
  cell.origin.x += cell.size.width;
  cell.size.width = HL_ARROWS_WIDTH;
  if (self->arrows)
    hl_arrows_snapshot (self->arrows, GTK_WIDGET (self), snapshot, row, self->cursor, &cell);
}

static guint
count_number_digits (const HlPage *page)
{
  guint32 highest = 0;
  guint n_digits = 0;

  for (guint32 row = 0; row < page->n_rows && page->options.line_numbers; row++)
    highest = MAX (highest, page->rows[row].number);
  for (; highest > 0; highest /= 10)
    n_digits++;
  return n_digits;
}

/* Columns are as wide as their widest possible text, so that a refresh does not move the code. */
static void
lay_out (HlGutter *self)
{
  const HlPage *page = self->page;
  GtkWidget *title = gtk_widget_get_first_child (GTK_WIDGET (self->titles));
  guint n_digits = count_number_digits (page);
  int width = self->arrows ? HL_ARROWS_WIDTH : 0;

  for (guint i = 0; i < HL_MAX_FIGURES; i++, title = gtk_widget_get_next_sibling (title))
    {
      HlFigure figure = page->figures[i];

      gtk_widget_set_visible (title, i < page->n_figures);
      if (i >= page->n_figures)
        continue;
      self->figure_widths[i] =
          measure_digits (self, hl_figure_count_characters (figure, page->annotation));
      width += self->figure_widths[i];
      gtk_label_set_text (GTK_LABEL (title), hl_figure_get_title (figure, page->annotation));
      gtk_widget_set_tooltip_text (title, hl_figure_get_title (figure, page->annotation));
      gtk_widget_set_size_request (title, self->figure_widths[i] - PADDING, -1);
    }
  self->number_width = n_digits > 0 ? measure_digits (self, n_digits + 1) : 0;
  gtk_widget_set_size_request (GTK_WIDGET (self), width + self->number_width, -1);
}

void
hl_gutter_set_page (HlGutter *self, const HlPage *page)
{
  if (page->kind == HL_SPOT_INSTRUCTION && page->annotation->listing != self->arrows_listing)
    {
      g_clear_pointer (&self->arrows, hl_arrows_free);
      self->arrows = hl_arrows_new (page->annotation->listing);
      self->arrows_listing = page->annotation->listing;
    }
  self->page = page;
  lay_out (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The font is known only once the style is, and may change. */
static void
hl_gutter_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (hl_gutter_parent_class)->css_changed (widget, change);
  if (HL_GUTTER (widget)->page)
    lay_out (HL_GUTTER (widget));
}

HlGutter *
hl_gutter_new (GtkBox *titles)
{
  HlGutter *self = g_object_new (HL_TYPE_GUTTER, NULL);

  self->titles = g_object_ref (titles);
  for (guint i = 0; i < HL_MAX_FIGURES; i++)
    gtk_box_append (titles,
                    g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "margin-end", PADDING, "ellipsize",
                                  PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL));
  return self;
}

static void
hl_gutter_finalize (GObject *object)
{
  HlGutter *self = HL_GUTTER (object);

  g_clear_pointer (&self->arrows, hl_arrows_free);
  g_object_unref (self->titles);
  G_OBJECT_CLASS (hl_gutter_parent_class)->finalize (object);
}

static void
hl_gutter_class_init (HlGutterClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hl_gutter_finalize;
  GTK_WIDGET_CLASS (class)->css_changed = hl_gutter_css_changed;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (class)->begin = hl_gutter_begin;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (class)->snapshot_line = hl_gutter_snapshot_line;
}

static void
hl_gutter_init (HlGutter *self)
{
}
