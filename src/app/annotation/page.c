#include "app/annotation/page.h"

#include "query/annotation/wording.h"

static void
add_row (GArray *rows, guint32 index, guint32 number)
{
  HlPageRow row = { index, number };

  g_array_append_val (rows, row);
}

static void
add_instruction_rows (const HlPage *page, GArray *rows)
{
  const HlListing *listing = page->annotation->listing;
  const char *file = page->file == HL_NO_INDEX ? NULL : page->annotation->files[page->file].name;

  for (guint32 i = 0; i < listing->n_instructions; i++)
    {
      HlChain chain = listing->instructions[i].chain;
      guint32 number = 0;

      for (guint level = 0; level < chain.n_own_levels && number == 0; level++)
        number = chain.levels[level].file == file ? chain.levels[level].line : 0;
      add_row (rows, i, number);
    }
}

static void
add_line_rows (const HlPage *page, GArray *rows)
{
  const HlAnnotatedFile *file = &page->annotation->files[page->file];
  guint32 n_text_lines = page->text ? hl_source_text_get_n_lines (page->text) : 0;
  guint32 next = 1;

  for (guint32 i = file->first_line; i < file->first_line + file->n_lines; i++)
    {
      const HlAnnotatedLine *line = &page->annotation->lines[i];

      for (; next <= MIN (line->number, n_text_lines); next++)
        if (next < line->number || line->is_removed)
          add_row (rows, HL_NO_INDEX, next);
      add_row (rows, i, line->is_removed ? 0 : line->number);
    }
  for (; next <= n_text_lines; next++)
    add_row (rows, HL_NO_INDEX, next);
}

static double
get_period (const HlPage *page, guint32 row)
{
  return hl_series_get_cost (page->annotation->series, hl_page_get_spot (page, row)).total.period;
}

const HlSourceText *
hl_page_find_text (const HlAnnotatedFile *file, HlPageOptions options)
{
  return file->status == HL_SOURCE_OK || options.trusts_changed ? file->source->text : NULL;
}

HlPage *
hl_page_new (HlAnnotation *annotation, HlSpotKind kind, guint32 file, HlPageOptions options)
{
  HlPage *page = g_new0 (HlPage, 1);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HlPageRow));

  page->annotation = hl_annotation_ref (annotation);
  page->options = options;
  page->kind = kind;
  page->file = file;
  page->n_figures =
      hl_figures_list (annotation, kind == HL_SPOT_LINE ? file : HL_NO_INDEX, page->figures);
  if (page->kind == HL_SPOT_INSTRUCTION)
    add_instruction_rows (page, rows);
  else
    {
      page->text = hl_page_find_text (&annotation->files[file], options);
      add_line_rows (page, rows);
    }

  page->n_rows = rows->len;
  page->rows = (HlPageRow *) g_array_free (rows, FALSE);
  for (guint32 row = 0; row < page->n_rows; row++)
    page->highest_period = MAX (page->highest_period, get_period (page, row));
  return page;
}

void
hl_page_free (HlPage *page)
{
  hl_annotation_unref (page->annotation);
  g_free (page->rows);
  g_free (page);
}

gboolean
hl_page_has_same_subject (const HlPage *a, const HlPage *b)
{
  if (a->kind == HL_SPOT_INSTRUCTION)
    return a->annotation->spec.function == b->annotation->spec.function;
  return a->annotation->files[a->file].name == b->annotation->files[b->file].name;
}

gboolean
hl_page_has_same_text (const HlPage *a, const HlPage *b)
{
  if (a->kind == HL_SPOT_INSTRUCTION)
    return a->annotation->listing == b->annotation->listing;
  if (!hl_page_has_same_subject (a, b) || a->text != b->text || a->n_rows != b->n_rows)
    return FALSE;
  for (guint32 row = 0; row < a->n_rows; row++)
    if (a->rows[row].number != b->rows[row].number
        || (hl_page_is_removed (a, row)
            && a->annotation->lines[a->rows[row].index].number_before
                   != b->annotation->lines[b->rows[row].index].number_before))
      return FALSE;
  return TRUE;
}

static char *
dup_row_text (const HlPage *page, guint32 row)
{
  const HlAnnotation *annotation = page->annotation;
  HlPageRow at = page->rows[row];

  if (page->kind == HL_SPOT_INSTRUCTION)
    {
      const HlInstruction *instruction = &annotation->listing->instructions[at.index];
      g_autofree char *text = hl_instruction_dup_text (instruction);

      return g_strdup_printf ("%" G_GINT64_MODIFIER "x:  %s", instruction->vaddr, text);
    }
  if (hl_page_is_removed (page, row))
    return hl_annotation_dup_line_text (annotation, at.index);
  if (page->text)
    return hl_source_text_dup_line (page->text, at.number);
  return hl_annotation_dup_place (annotation, annotation->files[page->file].name, at.number,
                                  HL_PLACE_NAME);
}

GString *
hl_page_dup_text (const HlPage *page)
{
  GString *text = g_string_new (NULL);

  for (guint32 row = 0; row < page->n_rows; row++)
    {
      g_autofree char *line = dup_row_text (page, row);

      if (row > 0)
        g_string_append_c (text, '\n');
      g_string_append (text, line ? line : "");
    }
  return text;
}

HlSpot
hl_page_get_spot (const HlPage *page, guint32 row)
{
  return (HlSpot){ page->kind, row < page->n_rows ? page->rows[row].index : HL_NO_INDEX };
}

gboolean
hl_page_is_removed (const HlPage *page, guint32 row)
{
  return page->kind == HL_SPOT_LINE && row < page->n_rows && page->rows[row].number == 0;
}

double
hl_page_get_heat (const HlPage *page, guint32 row)
{
  return page->highest_period > 0 ? get_period (page, row) / page->highest_period : 0;
}

guint32
hl_page_find_index (const HlPage *page, guint32 index)
{
  for (guint32 row = 0; row < page->n_rows && index != HL_NO_INDEX; row++)
    if (page->rows[row].index == index)
      return row;
  return HL_NO_INDEX;
}

guint32
hl_page_find_number (const HlPage *page, guint32 number)
{
  for (guint32 row = 0; row < page->n_rows; row++)
    if (page->rows[row].number == number)
      return row;
  return HL_NO_INDEX;
}

static gboolean
instruction_has_line (const HlAnnotation *annotation, guint32 instruction, guint32 line)
{
  HlChain chain = annotation->listing->instructions[instruction].chain;
  const HlAnnotatedLine *at = &annotation->lines[line];

  for (guint i = 0; i < chain.n_own_levels && !at->is_removed; i++)
    if (chain.levels[i].line == at->number
        && chain.levels[i].file == annotation->files[at->file].name)
      return TRUE;
  return FALSE;
}

gboolean
hl_page_is_linked (const HlPage *page, guint32 row, HlSpot other)
{
  guint32 index = hl_page_get_spot (page, row).index;

  if (index == HL_NO_INDEX || other.index == HL_NO_INDEX || other.kind == page->kind)
    return FALSE;
  return page->kind == HL_SPOT_LINE ? instruction_has_line (page->annotation, other.index, index)
                                    : instruction_has_line (page->annotation, index, other.index);
}
