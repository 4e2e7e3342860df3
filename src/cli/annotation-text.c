#include "cli/annotation-output.h"

#include "base/text.h"
#include "query/annotation/figures.h"
#include "query/annotation/wording.h"

#include <glib/gi18n.h>
#include <stdio.h>

/* Lines without code are printed where this few separate lines that have some. */
#define MAX_FILLED_GAP 8

typedef struct
{
  const HlAnnotation *annotation;
  HlScale scale;
  guint n_figures;
  HlFigure figures[HL_MAX_FIGURES];
  int widths[HL_MAX_FIGURES];
} Section;

static void
print_cell (const char *text, int width)
{
  printf ("%*s%s", MAX (1, width - (int) g_utf8_strlen (text, -1)), "", text);
}

static Section
begin_section (const HlAnnotation *annotation, HlScale scale, guint32 file, const char *heading)
{
  Section section = { annotation, scale };

  section.n_figures = hl_figures_list (annotation, file, section.figures);
  putchar ('\n');
  for (guint i = 0; i < section.n_figures; i++)
    {
      const char *title = hl_figure_get_title (section.figures[i], annotation);

      section.widths[i] = MAX ((int) g_utf8_strlen (title, -1),
                               (int) hl_figure_count_characters (section.figures[i], annotation))
                          + 2;
      print_cell (title, section.widths[i]);
    }
  printf ("  %s\n", heading);
  return section;
}

static void
print_row (const Section *section, HlSpot spot, const char *label, const char *text)
{
  g_autofree char *remark = hl_annotation_dup_remark (section->annotation, spot);

  for (guint i = 0; i < section->n_figures; i++)
    {
      g_autofree char *figure =
          hl_figure_dup_text (section->figures[i], section->annotation, spot, section->scale);

      print_cell (figure, section->widths[i]);
    }
  printf ("  %s  %s%s%s\n", label, text ? text : "", remark ? "    # " : "", remark ? remark : "");
}

static void
print_line (const Section *section, guint32 line, guint32 number, char *text)
{
  char label[16] = "    -";

  if (number > 0)
    g_snprintf (label, sizeof label, "%5u", number);
  print_row (section, (HlSpot){ HL_SPOT_LINE, line }, label, text);
  g_free (text);
}

static void
print_gap (const Section *section, const HlAnnotatedFile *file, guint32 first, guint32 end)
{
  if (file->status != HL_SOURCE_OK || first >= end)
    return;
  if (end - first > MAX_FILLED_GAP)
    print_row (section, (HlSpot){ .index = HL_NO_INDEX }, "    …", NULL);
  else
    for (guint32 number = first; number < end; number++)
      print_line (section, HL_NO_INDEX, number,
                  hl_source_text_dup_line (file->source->text, number));
}

static void
print_notice (const HlAnnotation *annotation, guint32 file)
{
  g_autofree char *notice = hl_annotation_dup_notice (annotation, file);

  if (notice)
    printf ("\n%s\n", notice);
}

static void
print_file (const HlAnnotation *annotation, HlScale scale, guint32 index)
{
  const HlAnnotatedFile *file = &annotation->files[index];
  g_autofree char *path = hl_text_dup_printable (file->source->path, -1);
  Section section;

  print_notice (annotation, index);
  section = begin_section (annotation, scale, index, path);
  for (guint32 i = file->first_line; i < file->first_line + file->n_lines; i++)
    {
      const HlAnnotatedLine *line = &annotation->lines[i];

      if (i > file->first_line)
        print_gap (&section, file, line[-1].number + 1, line->number + line->is_removed);
      print_line (&section, i, line->is_removed ? 0 : line->number,
                  hl_annotation_dup_line_text (annotation, i));
    }
}

static gboolean
has_cost (const HlAnnotation *annotation, guint32 file)
{
  for (guint i = 0; i < annotation->n_series; i++)
    if (annotation->series[i].files[file].total.samples > 0)
      return TRUE;
  return FALSE;
}

static void
print_instructions (const HlAnnotation *annotation, HlScale scale)
{
  Section section =
      begin_section (annotation, scale, HL_NO_INDEX, hl_binary_get_name (annotation->binary));
  guint32 last_line = HL_NO_INDEX;

  for (guint32 i = 0; i < annotation->listing->n_instructions; i++)
    {
      const HlInstruction *instruction = &annotation->listing->instructions[i];
      guint32 line = annotation->instruction_lines[i];
      g_autofree char *text = hl_instruction_dup_text (instruction);
      char label[24];

      if (line != last_line && line != HL_NO_INDEX)
        {
          g_autofree char *place = hl_annotation_dup_place (
              annotation, annotation->files[annotation->lines[line].file].name,
              annotation->lines[line].number, HL_PLACE_NAME);

          print_row (&section, (HlSpot){ .index = HL_NO_INDEX }, place, NULL);
        }
      last_line = line;
      g_snprintf (label, sizeof label, "%8" G_GINT64_MODIFIER "x:", instruction->vaddr);
      print_row (&section, (HlSpot){ HL_SPOT_INSTRUCTION, i }, label, text);
    }
}

void
hl_cli_print_annotation_text (const HlAnnotation *annotation, HlCliAnnotationStyle style)
{
  const HlSeries *series = &annotation->series[0];

  printf (_ ("%s, %s: Self %.1f%%, Total %.1f%% of the profile\n"),
          hl_function_get_name (annotation->spec.function, HL_NAME_PLAIN), series->event_name,
          hl_series_get_self_percent (series, (HlScale){ 0 }, series->function->self),
          hl_series_get_total_percent (series, (HlScale){ 0 }, series->function->total));
  if (annotation->n_files == 0)
    print_notice (annotation, HL_NO_INDEX);
  for (guint32 i = 0; i < annotation->n_files; i++)
    if (i == 0 || has_cost (annotation, i))
      print_file (annotation, style.scale, i);

  if (style.no_assembly)
    return;
  if (annotation->listing->problem)
    printf ("\n%s\n", annotation->listing->problem);
  else
    print_instructions (annotation, style.scale);
}
