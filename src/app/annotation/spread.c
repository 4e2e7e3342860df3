#include "app/annotation/spread.h"

#include "app/annotation/code-sheet.h"
#include "app/annotation/labels.h"
#include "base/text.h"

#include <glib/gi18n.h>

struct _HlSpread
{
  AdwBin parent_instance;

  HlCodeSheet *source, *assembly;
  GtkMenuButton *file_button;
  GtkLabel *file_label, *module_label;

  HlAnnotation *annotation;
  HlPageOptions options;
  HlSpreadMode mode;
  guint32 file;
  gboolean assembly_leads; /* its cursor was the last to be moved */
  gboolean assembly_lags;  /* the source's cursor has moved while it was hidden */
};

G_DEFINE_FINAL_TYPE (HlSpread, hl_spread, ADW_TYPE_BIN)

static guint moved_signal;

static HlSpot
get_cursor_spot (HlCodeSheet *sheet)
{
  HlCodeView *view = hl_code_sheet_get_view (sheet);

  return hl_page_get_spot (hl_code_view_get_page (view), hl_code_view_get_row (view));
}

static gboolean
is_shown (HlCodeSheet *sheet)
{
  return gtk_widget_get_visible (GTK_WIDGET (sheet));
}

static HlCodeSheet *
get_active_sheet (HlSpread *self)
{
  return is_shown (self->assembly) && (self->assembly_leads || !is_shown (self->source))
             ? self->assembly
             : self->source;
}

static void
link_cursors (HlSpread *self)
{
  gboolean both = is_shown (self->source) && is_shown (self->assembly);
  HlSpot none = { .index = HL_NO_INDEX };

  hl_code_view_set_linked (hl_code_sheet_get_view (self->source),
                           both && self->assembly_leads ? get_cursor_spot (self->assembly) : none);
  hl_code_view_set_linked (hl_code_sheet_get_view (self->assembly),
                           both ? get_cursor_spot (self->source) : none);
}

/* To the hottest instruction of the source's line. */
static void
move_assembly_along (HlSpread *self)
{
  HlCodeView *view = hl_code_sheet_get_view (self->assembly);
  const HlPage *page = hl_code_view_get_page (view);
  guint32 best = HL_NO_INDEX;

  self->assembly_lags = !is_shown (self->assembly);
  if (self->assembly_lags || self->file == HL_NO_INDEX)
    return;

  HlSpot line = get_cursor_spot (self->source);
  for (guint32 row = 0; row < page->n_rows; row++)
    if (hl_page_is_linked (page, row, line)
        && (best == HL_NO_INDEX || hl_page_get_heat (page, row) > hl_page_get_heat (page, best)))
      best = row;
  if (best != HL_NO_INDEX)
    hl_code_view_go_to (view, best);
}

static char *
dup_file_name (const HlAnnotatedFile *file)
{
  g_autofree char *name = g_path_get_basename (file->name);

  return hl_text_dup_printable (name, -1);
}

static void
show_source_page (HlSpread *self)
{
  const HlAnnotation *annotation = self->annotation;
  g_autofree char *name = dup_file_name (&annotation->files[self->file]);
  g_autofree char *label =
      g_strdup_printf (ngettext ("%s (%u file)", "%s (of %u files)", annotation->n_files), name,
                       annotation->n_files);

  hl_code_sheet_set_page (self->source,
                          hl_page_new (self->annotation, HL_SPOT_LINE, self->file, self->options));
  gtk_label_set_text (self->file_label, annotation->n_files > 1 ? label : name);
}

static gboolean
has_any_text (HlSpread *self)
{
  for (guint32 file = 0; file < self->annotation->n_files; file++)
    if (hl_page_find_text (&self->annotation->files[file], self->options))
      return TRUE;
  return FALSE;
}

static void
update_sheets (HlSpread *self)
{
  const HlAnnotation *annotation = self->annotation;
  gboolean has_code = annotation->listing->n_instructions > 0;
  gboolean has_lines = self->file != HL_NO_INDEX;
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL;
  gboolean has_text = FALSE;
  HlCodeSheet *was_active = get_active_sheet (self);

  if (has_lines)
    {
      show_source_page (self);
      has_text = hl_code_view_get_page (hl_code_sheet_get_view (self->source))->text != NULL;
    }
  gtk_widget_set_visible (GTK_WIDGET (self->source),
                          has_lines
                              && (!has_code || self->mode == (HL_SHOW_SOURCE | HL_SHOW_ASSEMBLY)
                                  || (self->mode == HL_SHOW_SOURCE && has_any_text (self))));
  gtk_widget_set_visible (GTK_WIDGET (self->assembly),
                          has_code && (self->mode & HL_SHOW_ASSEMBLY || !has_text));

  /* Long listings are slow to lay out, so a hidden one waits. */
  if (is_shown (self->assembly))
    {
      hl_code_sheet_set_page (self->assembly, hl_page_new (self->annotation, HL_SPOT_INSTRUCTION,
                                                           self->file, self->options));
      gtk_label_set_text (self->module_label, hl_binary_get_name (annotation->binary));
    }
  if (had_focus && !is_shown (was_active))
    gtk_widget_grab_focus (GTK_WIDGET (hl_spread_get_active_view (self)));
}

static guint32
find_file (const HlAnnotation *annotation, const char *name)
{
  for (guint32 i = 0; i < annotation->n_files; i++)
    if (annotation->files[i].name == name)
      return i;
  return HL_NO_INDEX;
}

void
hl_spread_show (HlSpread *self, HlAnnotation *annotation, HlSpreadMode mode, HlPageOptions options)
{
  g_autoptr (HlAnnotation) before = self->annotation;

  if (before && self->file != HL_NO_INDEX)
    self->file = find_file (annotation, before->files[self->file].name);
  if (self->file == HL_NO_INDEX && annotation->n_files > 0)
    self->file = 0;
  self->annotation = hl_annotation_ref (annotation);
  self->mode = mode;
  self->options = options;

  update_sheets (self);
  if (self->assembly_lags)
    move_assembly_along (self);
  link_cursors (self);
}

HlCodeView *
hl_spread_get_active_view (HlSpread *self)
{
  return hl_code_sheet_get_view (get_active_sheet (self));
}

guint32
hl_spread_get_file (HlSpread *self)
{
  return self->file;
}

HlSpot
hl_spread_get_spot (HlSpread *self)
{
  return get_cursor_spot (get_active_sheet (self));
}

HlBookmark
hl_spread_get_bookmark (HlSpread *self)
{
  const HlAnnotation *annotation = self->annotation;
  HlCodeView *view = hl_spread_get_active_view (self);
  const HlPage *page = hl_code_view_get_page (view);
  guint32 row = hl_code_view_get_row (view);
  HlSpot spot = hl_page_get_spot (page, row);
  HlBookmark bookmark = { .on_instruction = spot.kind == HL_SPOT_INSTRUCTION };
  guint32 line = bookmark.on_instruction ? annotation->instruction_lines[row] : spot.index;

  if (bookmark.on_instruction)
    bookmark.address = annotation->listing->instructions[row].address;
  if (line != HL_NO_INDEX)
    {
      bookmark.file = annotation->files[annotation->lines[line].file].name;
      bookmark.line = annotation->lines[line].number;
    }
  else if (!bookmark.on_instruction && row < page->n_rows)
    {
      bookmark.file = annotation->files[self->file].name;
      bookmark.line = page->rows[row].number;
    }
  return bookmark;
}

static HlCodeView *
open_file (HlSpread *self, guint32 file)
{
  if (file != self->file)
    {
      self->file = file;
      update_sheets (self);
    }
  return hl_code_sheet_get_view (self->source);
}

static void
move_source_to (HlSpread *self, guint32 line)
{
  HlCodeView *view = open_file (self, self->annotation->lines[line].file);

  hl_code_view_go_to (view, hl_page_find_index (hl_code_view_get_page (view), line));
}

/* Changing files with every step through inlined code would be dizzying, so its call is preferred.
 */
static void
move_source_along (HlSpread *self, guint32 instruction)
{
  const HlAnnotation *annotation = self->annotation;
  const HlPage *page = hl_code_view_get_page (hl_code_sheet_get_view (self->assembly));
  guint32 line = HL_NO_INDEX;

  if (is_shown (self->assembly) && self->file != HL_NO_INDEX)
    line = hl_annotation_find_line (annotation, annotation->files[self->file].name,
                                    page->rows[instruction].number);
  if (line == HL_NO_INDEX)
    line = annotation->instruction_lines[instruction];
  if (line != HL_NO_INDEX)
    move_source_to (self, line);
}

static void
follow (HlSpread *self, HlCodeSheet *leader)
{
  self->assembly_leads = leader == self->assembly;
  if (self->assembly_leads)
    move_source_along (self, get_cursor_spot (leader).index);
  else
    move_assembly_along (self);
  link_cursors (self);
}

void
hl_spread_go_to_spot (HlSpread *self, HlSpot spot)
{
  if (spot.kind == HL_SPOT_LINE)
    {
      move_source_to (self, spot.index);
      follow (self, self->source);
    }
  else if (is_shown (self->assembly))
    {
      hl_code_view_go_to (hl_code_sheet_get_view (self->assembly), spot.index);
      follow (self, self->assembly);
    }
  else
    {
      move_source_along (self, spot.index);
      follow (self, self->source);
    }
}

gboolean
hl_spread_go_to_bookmark (HlSpread *self, HlBookmark bookmark)
{
  guint32 instruction = bookmark.on_instruction
                            ? hl_listing_find (self->annotation->listing, bookmark.address)
                            : HL_NO_INDEX;
  guint32 file = find_file (self->annotation, bookmark.file);
  HlCodeView *view;
  guint32 row;

  if (instruction != HL_NO_INDEX)
    {
      hl_spread_go_to_spot (self, (HlSpot){ HL_SPOT_INSTRUCTION, instruction });
      return TRUE;
    }
  if (file == HL_NO_INDEX)
    return FALSE;

  view = open_file (self, file);
  row = hl_page_find_number (hl_code_view_get_page (view), bookmark.line);
  if (row == HL_NO_INDEX)
    return FALSE;
  hl_code_view_go_to (view, row);
  follow (self, self->source);
  return TRUE;
}

static HlCodeSheet *
get_sheet_of (HlSpread *self, gpointer view)
{
  return view == hl_code_sheet_get_view (self->assembly) ? self->assembly : self->source;
}

static void
on_view_moved (HlSpread *self, HlCodeView *view)
{
  follow (self, get_sheet_of (self, view));
  g_signal_emit (self, moved_signal, 0);
}

static void
on_focus_changed (HlSpread *self, GParamSpec *property, GtkWidget *view)
{
  if (!gtk_widget_has_focus (view) || !self->annotation
      || get_sheet_of (self, view) == get_active_sheet (self))
    return;
  self->assembly_leads = get_sheet_of (self, view) == self->assembly;
  link_cursors (self);
  g_signal_emit (self, moved_signal, 0);
}

/* Goes to the file's hottest line. */
static void
on_file_chosen (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HlSpread *self = HL_SPREAD (widget);
  const HlAnnotation *annotation = self->annotation;
  guint32 file = find_file (annotation, g_intern_string (g_variant_get_bytestring (parameter)));
  const HlCost *costs = annotation->series[0].lines;

  if (file == HL_NO_INDEX)
    return;

  guint32 first = annotation->files[file].first_line, best = first;
  for (guint32 line = first; line < first + annotation->files[file].n_lines; line++)
    if (costs[line].total.period > costs[best].total.period)
      best = line;
  hl_spread_go_to_spot (self, (HlSpot){ HL_SPOT_LINE, best });
  g_signal_emit (self, moved_signal, 0);
}

static int
compare_files (gconstpointer a, gconstpointer b, gpointer costs)
{
  double x = ((const HlCost *) costs)[*(const guint32 *) a].total.period;
  double y = ((const HlCost *) costs)[*(const guint32 *) b].total.period;

  return (x < y) - (x > y);
}

static void
fill_file_menu (GtkMenuButton *button, gpointer data)
{
  HlSpread *self = data;
  const HlSeries *series = &self->annotation->series[0];
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GMenu) menu = g_menu_new ();

  for (guint32 i = 0; i < self->annotation->n_files; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_files, series->files);
  for (guint i = 0; i < order->len; i++)
    {
      guint32 file = g_array_index (order, guint32, i);
      g_autofree char *name = dup_file_name (&self->annotation->files[file]);

      hl_menu_append_share (
          menu, name,
          hl_series_get_total_percent (series, self->options.scale, series->files[file].total),
          "spread.file", g_variant_new_bytestring (self->annotation->files[file].name));
    }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static HlCodeSheet *
create_sheet (HlSpread *self, const char *name, GtkWidget *heading)
{
  HlCodeSheet *sheet = hl_code_sheet_new (name, heading);
  HlCodeView *view = hl_code_sheet_get_view (sheet);

  gtk_widget_set_visible (GTK_WIDGET (sheet), FALSE);
  g_signal_connect_swapped (view, "moved", G_CALLBACK (on_view_moved), self);
  g_signal_connect_swapped (view, "notify::has-focus", G_CALLBACK (on_focus_changed), self);
  return sheet;
}

static void
hl_spread_dispose (GObject *object)
{
  g_clear_pointer (&HL_SPREAD (object)->annotation, hl_annotation_unref);
  G_OBJECT_CLASS (hl_spread_parent_class)->dispose (object);
}

static void
hl_spread_class_init (HlSpreadClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hl_spread_dispose;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "spread.file", "ay", on_file_chosen);
  moved_signal = g_signal_new ("moved", HL_TYPE_SPREAD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void
hl_spread_init (HlSpread *self)
{
  self->file = HL_NO_INDEX;
  self->file_label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  self->module_label =
      g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "margin-start", 10, NULL);
  self->file_button = g_object_new (GTK_TYPE_MENU_BUTTON, "child", self->file_label,
                                    "always-show-arrow", TRUE, "has-frame", FALSE, "tooltip-text",
                                    _ ("Files With This Function’s Code"), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->file_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Source File"), -1);
  gtk_menu_button_set_create_popup_func (self->file_button, fill_file_menu, self, NULL);

  self->source = create_sheet (self, _ ("Source code"), GTK_WIDGET (self->file_button));
  self->assembly = create_sheet (self, _ ("Assembly code"), GTK_WIDGET (self->module_label));
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL,
                                   "start-child", self->source, "end-child", self->assembly,
                                   "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL));
}
