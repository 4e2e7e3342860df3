#include "app/annotation/code-sheet.h"

#include "app/annotation/gutter.h"
#include "app/annotation/ink.h"

#include <glib/gi18n.h>
#include <math.h>

#define MARKS_WIDTH 10
#define MARK_HEIGHT 3
#define MIN_MARKED_HEAT 0.01
#define SNAP_DISTANCE 8

struct _HlCodeSheet
{
  GtkBox parent_instance;

  HlCodeView *view;
  HlGutter *gutter;
  GtkWidget *marks;
};

G_DEFINE_FINAL_TYPE (HlCodeSheet, hl_code_sheet, GTK_TYPE_BOX)

/* Text that is shorter than the view does not fill it, and the marks then stand beside their rows.
 */
static double
get_row_y (HlCodeSheet *self, const HlPage *page, guint32 row)
{
  GtkTextView *view = GTK_TEXT_VIEW (self->view);
  GtkTextIter start;
  int row_height;

  gtk_text_buffer_get_start_iter (gtk_text_view_get_buffer (view), &start);
  gtk_text_view_get_line_yrange (view, &start, NULL, &row_height);
  return (row + 0.5)
         * MIN ((double) gtk_widget_get_height (self->marks) / page->n_rows,
                row_height > 0 ? row_height : G_MAXINT);
}

static void
draw_marks (GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data)
{
  HlCodeSheet *self = data;
  const HlPage *page = hl_code_view_get_page (self->view);

  for (guint32 row = 0; page && row < page->n_rows; row++)
    {
      double heat = hl_page_get_heat (page, row);
      GdkRGBA color = hl_ink_get_heat (0.4 + 0.6 * heat);
      double length = round (width * (0.4 + 0.6 * heat));

      if (heat < MIN_MARKED_HEAT)
        continue;
      gdk_cairo_set_source_rgba (cairo, &color);
      cairo_rectangle (cairo, width - length,
                       MIN (floor (get_row_y (self, page, row)), height - MARK_HEIGHT), length,
                       MARK_HEIGHT);
      cairo_fill (cairo);
    }
}

/* Goes to the hottest of the marks near the pointer. */
static void
on_marks_pressed (HlCodeSheet *self, int n_presses, double x, double y)
{
  const HlPage *page = hl_code_view_get_page (self->view);
  guint32 best = HL_NO_INDEX;

  for (guint32 row = 0; page && row < page->n_rows; row++)
    if (hl_page_get_heat (page, row) > hl_page_get_heat (page, best)
        && fabs (get_row_y (self, page, row) - y) <= SNAP_DISTANCE)
      best = row;
  if (best != HL_NO_INDEX)
    {
      hl_code_view_go_to (self->view, best);
      g_signal_emit_by_name (self->view, "moved");
    }
}

static GtkWidget *
create_marks (HlCodeSheet *self)
{
  GtkWidget *marks = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", MARKS_WIDTH,
                                   "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_widget_add_css_class (marks, "annotation-marks");
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (marks), draw_marks, self, NULL);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_marks_pressed), self);
  gtk_widget_add_controller (marks, GTK_EVENT_CONTROLLER (click));
  return marks;
}

HlCodeSheet *
hl_code_sheet_new (const char *name, GtkWidget *heading)
{
  HlCodeSheet *self =
      g_object_new (HL_TYPE_CODE_SHEET, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  GtkBox *header = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkBox *titles = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  GtkBox *body = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  GtkWidget *scroller, *header_clip;

  self->view = hl_code_view_new ();
  self->gutter = hl_gutter_new (titles);
  self->marks = create_marks (self);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), 0);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  -1);

  gtk_widget_add_css_class (GTK_WIDGET (header), "annotation-header");
  gtk_widget_add_css_class (GTK_WIDGET (titles), "annotation-titles");
  gtk_box_append (header, GTK_WIDGET (titles));
  gtk_box_append (header, heading);
  /* However many columns there are, they do not force the pane wider. */
  header_clip = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", header, "hscrollbar-policy",
                              GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_NEVER,
                              "focusable", FALSE, NULL);
  gtk_box_append (GTK_BOX (self), header_clip);

  scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "hexpand", TRUE,
                           "vexpand", TRUE, NULL);
  gtk_box_append (body, scroller);
  gtk_box_append (body, self->marks);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (body));
  return self;
}

HlCodeView *
hl_code_sheet_get_view (HlCodeSheet *self)
{
  return self->view;
}

void
hl_code_sheet_set_page (HlCodeSheet *self, HlPage *page)
{
  hl_gutter_set_page (self->gutter, page);
  hl_code_view_set_page (self->view, page);
  gtk_widget_queue_draw (self->marks);
}

/* A gutter renderer and its view hold each other, and with them the whole profile. */
static void
hl_code_sheet_dispose (GObject *object)
{
  HlCodeSheet *self = HL_CODE_SHEET (object);

  if (self->gutter)
    gtk_source_gutter_remove (
        gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
        GTK_SOURCE_GUTTER_RENDERER (g_steal_pointer (&self->gutter)));
  G_OBJECT_CLASS (hl_code_sheet_parent_class)->dispose (object);
}

static void
hl_code_sheet_class_init (HlCodeSheetClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hl_code_sheet_dispose;
}

static void
hl_code_sheet_init (HlCodeSheet *self)
{
}
