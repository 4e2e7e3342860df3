#include "app/annotation/code-view.h"

#include "app/annotation/ink.h"
#include "query/annotation/wording.h"

#define MIN_TINTED_HEAT 0.03
#define REMARK_GAP 24
#define MIN_STILL_FRAMES 3
#define MAX_STILL_FRAMES 120
#define CURSOR_HEIGHT 0.35 /* of the view; still in sight once the assembly takes half */

struct _HlCodeView
{
  GtkSourceView parent_instance;

  HlPage *page;
  HlSpot linked;
  guint32 row;
  int height;
  gboolean is_updating;
  gboolean has_new_text;
  gboolean keeps_cursor_in_sight; /* the cursor was put in sight, and no option has changed since */

  /* While scrolling to the cursor. */
  guint reveal_callback;
  int n_still_frames;
  double wanted_height, last_upper;
};

G_DEFINE_FINAL_TYPE (HlCodeView, hl_code_view, GTK_SOURCE_TYPE_VIEW)

static guint moved_signal;

static GtkTextBuffer *
get_buffer (HlCodeView *self)
{
  return gtk_text_view_get_buffer (GTK_TEXT_VIEW (self));
}

static GtkSourceLanguage *
find_language (const HlPage *page)
{
  GtkSourceLanguageManager *manager = gtk_source_language_manager_get_default ();
  g_autofree char *name = NULL;
  GtkSourceLanguage *language;

  if (page->kind == HL_SPOT_INSTRUCTION)
    return gtk_source_language_manager_get_language (manager, "hotline-assembly");
  if (!page->text)
    return NULL;

  /* The C++ library's headers end in .h, .tcc or nothing at all. */
  name = g_filename_display_basename (page->annotation->files[page->file].name);
  language = g_str_has_suffix (name, ".h")
                 ? NULL
                 : gtk_source_language_manager_guess_language (manager, name, NULL);
  return language ? language : gtk_source_language_manager_get_language (manager, "cpp");
}

static void
place_cursor (HlCodeView *self, guint32 row)
{
  GtkTextIter iter;

  self->is_updating = TRUE;
  gtk_text_buffer_get_iter_at_line (get_buffer (self), &iter, (int) row);
  gtk_text_buffer_place_cursor (get_buffer (self), &iter);
  self->is_updating = FALSE;
}

static void
load_text (HlCodeView *self)
{
  g_autoptr (GString) text = hl_page_dup_text (self->page);
  GtkTextBuffer *buffer = get_buffer (self);

  self->is_updating = TRUE;
  gtk_text_buffer_set_text (buffer, "", 0);
  gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (buffer), find_language (self->page));
  gtk_text_buffer_set_text (buffer, text->str, (int) text->len);
  for (guint32 row = 0; row < self->page->n_rows; row++)
    if (hl_page_is_removed (self->page, row))
      {
        GtkTextIter start, end;

        gtk_text_buffer_get_iter_at_line (buffer, &start, (int) row);
        gtk_text_buffer_get_iter_at_line (buffer, &end, (int) row + 1);
        gtk_text_buffer_apply_tag_by_name (buffer, "removed", &start, &end);
      }
  place_cursor (self, 0);
  self->has_new_text = TRUE;
}

static guint32
follow_row (const HlPage *before, const HlPage *after, guint32 row)
{
  guint32 found = HL_NO_INDEX;

  if (row >= before->n_rows)
    return 0;
  if (after->kind == HL_SPOT_INSTRUCTION)
    found = hl_listing_find (after->annotation->listing,
                             before->annotation->listing->instructions[row].address);
  else
    found = hl_page_find_number (after, before->rows[row].number);
  return found == HL_NO_INDEX ? 0 : found;
}

/* From 0 at the top of the view to 1 at its bottom. */
static double
measure_cursor_height (HlCodeView *self)
{
  GdkRectangle visible, cursor;

  gtk_text_view_get_visible_rect (GTK_TEXT_VIEW (self), &visible);
  gtk_text_view_get_cursor_locations (GTK_TEXT_VIEW (self), NULL, &cursor, NULL);
  return visible.height > cursor.height
             ? (double) (cursor.y - visible.y) / (visible.height - cursor.height)
             : -1;
}

static gboolean
is_cursor_in_sight (HlCodeView *self)
{
  double height = measure_cursor_height (self);

  return height >= 0 && height <= 1;
}

/* Text is laid out in the background, and rows have no height until then, so a single scroll would
 * go astray. The cursor is held in place instead, for as long as the text keeps growing. */
static gboolean
hold_cursor_in_place (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  HlCodeView *self = HL_CODE_VIEW (widget);
  GtkTextView *view = GTK_TEXT_VIEW (widget);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (widget));
  double upper = gtk_adjustment_get_upper (scroll);
  GdkRectangle cursor, visible;
  GtkTextIter start;
  int row_height;

  gtk_text_view_get_cursor_locations (view, NULL, &cursor, NULL);
  gtk_text_view_get_visible_rect (view, &visible);
  gtk_adjustment_set_value (scroll,
                            gtk_adjustment_get_value (scroll) + cursor.y - visible.y
                                - (int) (self->wanted_height * (visible.height - cursor.height)));

  gtk_text_buffer_get_start_iter (get_buffer (self), &start);
  gtk_text_view_get_line_yrange (view, &start, NULL, &row_height);
  self->n_still_frames = upper == self->last_upper ? self->n_still_frames + 1 : 0;
  self->last_upper = upper;

  gboolean is_laid_out = row_height > 0 && upper >= (double) row_height * self->page->n_rows;
  if (self->n_still_frames < (is_laid_out ? MIN_STILL_FRAMES : MAX_STILL_FRAMES))
    return G_SOURCE_CONTINUE;
  self->reveal_callback = 0;
  return G_SOURCE_REMOVE;
}

static void
reveal_cursor (HlCodeView *self, double share_of_height)
{
  if (self->reveal_callback == 0)
    self->reveal_callback =
        gtk_widget_add_tick_callback (GTK_WIDGET (self), hold_cursor_in_place, NULL, NULL);
  self->n_still_frames = 0;
  self->wanted_height = share_of_height;
  /* This has the rows around the cursor laid out first. */
  gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self),
                                gtk_text_buffer_get_insert (get_buffer (self)), 0, TRUE, 1,
                                share_of_height);
}

static gboolean
let_go (HlCodeView *self)
{
  if (self->reveal_callback != 0)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->reveal_callback);
  self->reveal_callback = 0;
  return GDK_EVENT_PROPAGATE;
}

void
hl_code_view_set_page (HlCodeView *self, HlPage *page)
{
  HlPage *before = self->page;

  self->page = page;
  self->keeps_cursor_in_sight = FALSE;
  self->linked.index = HL_NO_INDEX;
  if (!before || !hl_page_has_same_subject (before, page))
    load_text (self);
  else if (!hl_page_has_same_text (before, page))
    {
      guint32 row = follow_row (before, page, self->row);
      double height = measure_cursor_height (self);

      load_text (self);
      place_cursor (self, row);
      reveal_cursor (self, CLAMP (height, 0, 1));
    }
  g_clear_pointer (&before, hl_page_free);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const HlPage *
hl_code_view_get_page (HlCodeView *self)
{
  return self->page;
}

guint32
hl_code_view_get_row (HlCodeView *self)
{
  return self->row;
}

void
hl_code_view_go_to (HlCodeView *self, guint32 row)
{
  if (row != self->row)
    place_cursor (self, row);
  if (self->has_new_text || !is_cursor_in_sight (self))
    reveal_cursor (self, CURSOR_HEIGHT);
  self->keeps_cursor_in_sight = TRUE;
}

/* The window may settle its size after the cursor has been put in sight. */
static void
hl_code_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HlCodeView *self = HL_CODE_VIEW (widget);
  gboolean was_in_sight = self->keeps_cursor_in_sight && is_cursor_in_sight (self);
  gboolean has_shrunk = height < self->height;

  self->height = height;
  GTK_WIDGET_CLASS (hl_code_view_parent_class)->size_allocate (widget, width, height, baseline);
  if (has_shrunk && was_in_sight && !is_cursor_in_sight (self))
    reveal_cursor (self, CURSOR_HEIGHT);
}

void
hl_code_view_set_linked (HlCodeView *self, HlSpot spot)
{
  self->linked = spot;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_cursor_changed (HlCodeView *self)
{
  GtkTextIter iter;
  guint32 before = self->row;

  gtk_text_buffer_get_iter_at_mark (get_buffer (self), &iter,
                                    gtk_text_buffer_get_insert (get_buffer (self)));
  self->row = gtk_text_iter_get_line (&iter);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (self->is_updating || self->row == before)
    return;
  let_go (self);
  g_signal_emit (self, moved_signal, 0);
}

static void
draw_remark (HlCodeView *self, GtkSnapshot *snapshot, const GtkTextIter *line, guint32 row)
{
  GtkWidget *widget = GTK_WIDGET (self);
  HlSpot spot = hl_page_get_spot (self->page, row);
  g_autofree char *remark = hl_annotation_dup_remark (self->page->annotation, spot);
  gboolean is_skid = hl_annotation_get_skid (self->page->annotation, spot) != NULL;
  g_autofree char *text = NULL;
  g_autoptr (PangoLayout) layout = NULL;
  GtkTextIter end = *line;
  GdkRectangle place;

  if (!remark)
    return;
  if (!gtk_text_iter_ends_line (&end))
    gtk_text_iter_forward_to_line_end (&end);
  gtk_text_view_get_iter_location (GTK_TEXT_VIEW (self), &end, &place);

  text = g_strconcat (is_skid ? "◂ " : "", remark, NULL);
  layout = gtk_widget_create_pango_layout (gtk_widget_get_parent (widget), NULL);
  hl_paint_text (snapshot, layout, text,
                 GRAPHENE_RECT_INIT ((float) place.x + REMARK_GAP, (float) place.y, G_MAXINT16,
                                     (float) place.height),
                 PANGO_ALIGN_LEFT,
                 is_skid ? hl_paint_get_color (widget, "warning_color", 1)
                         : hl_paint_get_dim_color (widget));
}

static void
draw_row (HlCodeView *self, GtkSnapshot *snapshot, guint32 row, const GdkRectangle *area)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const HlPage *page = self->page;
  double heat = hl_page_get_heat (page, row);
  GdkRGBA accent = hl_paint_get_color (widget, "accent_color", 1);

  if (heat >= MIN_TINTED_HEAT)
    hl_ink_box (snapshot, hl_ink_get_heat (0.04 + 0.2 * heat), area->x, area->y, area->width,
                area->height);
  if (hl_page_is_linked (page, row, self->linked))
    {
      if (heat < MIN_TINTED_HEAT)
        hl_ink_box (snapshot, hl_paint_get_color (widget, "accent_bg_color", 0.14F), area->x,
                    area->y, area->width, area->height);
      hl_ink_box (snapshot, accent, area->x, area->y, 3, area->height);
    }
  if (hl_annotation_get_skid (page->annotation, hl_page_get_spot (page, row)))
    for (int y = area->y; y < area->y + area->height; y += 4)
      hl_ink_box (snapshot, hl_ink_get_heat (1), area->x + 3, y, 3, 2);
  if (page->kind == HL_SPOT_INSTRUCTION && row < page->n_rows
      && page->annotation->listing->instructions[row].follows_gap)
    hl_ink_box (snapshot, hl_paint_get_color (widget, NULL, 0.25F), area->x, area->y, area->width,
                1);
  if (row == self->row)
    {
      accent.alpha = gtk_widget_has_focus (widget) ? 0.9F : 0.4F;
      hl_ink_box (snapshot, accent, area->x, area->y, area->width, 1);
      hl_ink_box (snapshot, accent, area->x, area->y + area->height - 1, area->width, 1);
    }
}

static void
hl_code_view_snapshot_layer (GtkTextView *view, GtkTextViewLayer layer, GtkSnapshot *snapshot)
{
  HlCodeView *self = HL_CODE_VIEW (view);
  GdkRectangle visible, area;
  GtkTextIter line;

  GTK_TEXT_VIEW_CLASS (hl_code_view_parent_class)->snapshot_layer (view, layer, snapshot);
  if (layer != GTK_TEXT_VIEW_LAYER_BELOW_TEXT || !self->page)
    return;

  self->has_new_text = FALSE;
  gtk_text_view_get_visible_rect (view, &visible);
  gtk_text_view_get_line_at_y (view, &line, visible.y, NULL);
  area = visible;
  do
    {
      guint32 row = gtk_text_iter_get_line (&line);

      gtk_text_view_get_line_yrange (view, &line, &area.y, &area.height);
      draw_row (self, snapshot, row, &area);
      draw_remark (self, snapshot, &line, row);
    }
  while (area.height > 0 && area.y < visible.y + visible.height
         && gtk_text_iter_forward_line (&line));
}

static void
follow_style (HlCodeView *self)
{
  gtk_source_buffer_set_style_scheme (GTK_SOURCE_BUFFER (get_buffer (self)),
                                      gtk_source_style_scheme_manager_get_scheme (
                                          gtk_source_style_scheme_manager_get_default (),
                                          hl_paint_is_dark () ? "Adwaita-dark" : "Adwaita"));
}

HlCodeView *
hl_code_view_new (void)
{
  HlCodeView *self =
      g_object_new (HL_TYPE_CODE_VIEW, "editable", FALSE, "monospace", TRUE, "accepts-tab", FALSE,
                    "left-margin", 8, "top-margin", 2, "bottom-margin", 6, "pixels-above-lines", 1,
                    "pixels-below-lines", 1, NULL);
  GtkTextBuffer *buffer = get_buffer (self);

  gtk_text_buffer_set_enable_undo (buffer, FALSE);
  gtk_source_buffer_set_highlight_matching_brackets (GTK_SOURCE_BUFFER (buffer), FALSE);
  gtk_text_buffer_create_tag (buffer, "removed", "strikethrough", TRUE, NULL);
  g_signal_connect_object (buffer, "notify::cursor-position", G_CALLBACK (on_cursor_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_style), self, G_CONNECT_SWAPPED);
  follow_style (self);
  return self;
}

/* With a screen reader the view outlives its place in the window, and the page holds a profile. */
static void
hl_code_view_unroot (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (hl_code_view_parent_class)->unroot (widget);
  g_clear_pointer (&HL_CODE_VIEW (widget)->page, hl_page_free);
}

static void
hl_code_view_class_init (HlCodeViewClass *class)
{
  GTK_WIDGET_CLASS (class)->unroot = hl_code_view_unroot;
  GTK_WIDGET_CLASS (class)->size_allocate = hl_code_view_size_allocate;
  GTK_TEXT_VIEW_CLASS (class)->snapshot_layer = hl_code_view_snapshot_layer;
  moved_signal = g_signal_new ("moved", HL_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);

  gtk_source_init ();
  gtk_source_language_manager_append_search_path (gtk_source_language_manager_get_default (),
                                                  "resource:///org/hotline/Hotline/languages/");
}

static void
hl_code_view_init (HlCodeView *self)
{
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);

  self->linked.index = HL_NO_INDEX;
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (let_go), self);
  gtk_widget_add_controller (GTK_WIDGET (self), scroll);
}
