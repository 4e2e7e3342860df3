#include "query/annotation/wording.h"

#include "base/text.h"

#include <glib/gi18n.h>

static char *
dup_base_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return hl_text_dup_printable (name, -1);
}

/* Only the annotation's own files have been looked for. */
const char *
hl_annotation_get_current_path (const HlAnnotation *annotation, const char *file)
{
  for (guint32 i = 0; i < annotation->n_files; i++)
    if (annotation->files[i].name == file)
      return annotation->files[i].source->path;
  return file;
}

char *
hl_annotation_dup_place (const HlAnnotation *annotation, const char *file, guint32 line,
                         HlPlaceStyle style)
{
  g_autofree char *path =
      hl_text_dup_printable (hl_annotation_get_current_path (annotation, file), -1);
  const char *name = strrchr (path, '/');
  const char *folder = name ? memrchr (path, '/', name - path) : NULL;

  if (style == HL_PLACE_NAME && name)
    return g_strdup_printf ("%s:%u", name + 1, line);
  if (style == HL_PLACE_FOLDER && folder && folder != path)
    return g_strdup_printf ("…%s:%u", folder, line);
  return g_strdup_printf ("%s:%u", path, line);
}

char *
hl_annotation_dup_instruction_place (const HlAnnotation *annotation, guint32 instruction,
                                     HlPlaceStyle style)
{
  const HlInstruction *at = &annotation->listing->instructions[instruction];
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < at->chain.n_levels && (style == HL_PLACE_FULL || i == 0); i++)
    {
      const HlSourceFrame *level = &at->chain.levels[i];
      const char *callee = i > 0 ? level[-1].function : NULL;
      g_autofree char *name = hl_demangle (callee ? callee : "?", HL_NAME_SHORT);
      g_autofree char *place =
          hl_annotation_dup_place (annotation, level->file ? level->file : "?", level->line, style);

      if (i == 0)
        g_string_append (text, place);
      else
        g_string_append_printf (text, _ (" in %s, inlined at %s"), name, place);
    }
  g_string_append_printf (
      text, text->len > 0 ? " (%s+0x%" G_GINT64_MODIFIER "x)" : "%s+0x%" G_GINT64_MODIFIER "x",
      hl_binary_get_name (annotation->binary), at->vaddr);
  return g_string_free (text, FALSE);
}

char *
hl_annotation_dup_line_text (const HlAnnotation *annotation, guint32 line)
{
  const HlAnnotatedLine *at = &annotation->lines[line];
  const HlAnnotatedFile *file = &annotation->files[at->file];

  if (at->is_removed)
    return hl_source_text_dup_line (file->text_before, at->number_before);
  return file->status == HL_SOURCE_OK ? hl_source_text_dup_line (file->source->text, at->number)
                                      : NULL;
}

char *
hl_instruction_dup_text (const HlInstruction *instruction)
{
  return g_strchomp (g_strdup_printf ("%-7s %s", instruction->mnemonic, instruction->operands));
}

char *
hl_callee_dup_name (const HlCallee *call, HlNameStyle style)
{
  return call->function ? g_strdup (hl_function_get_name (call->function, style))
                        : hl_demangle (call->inlined, style);
}

const HlCallee *
hl_annotation_find_call (const HlAnnotation *annotation, HlSpot spot, const char *name)
{
  guint n_calls;
  const HlCallee *calls = hl_annotation_get_calls (annotation, spot, &n_calls);

  for (guint i = 0; i < n_calls; i++)
    {
      g_autofree char *candidate = hl_callee_dup_name (&calls[i], HL_NAME_SHORT);

      if (!name || g_str_equal (name, candidate))
        return &calls[i];
    }
  return NULL;
}

/* By its line, unless instructions are on show or it has none. */
static char *
name_instruction (const HlAnnotation *annotation, guint32 instruction, HlSpotKind kind)
{
  guint32 line = annotation->instruction_lines[instruction];

  if (kind == HL_SPOT_INSTRUCTION || line == HL_NO_INDEX)
    return g_strdup_printf ("%" G_GINT64_MODIFIER "x",
                            annotation->listing->instructions[instruction].vaddr);
  return hl_annotation_dup_place (annotation, annotation->files[annotation->lines[line].file].name,
                                  annotation->lines[line].number, HL_PLACE_NAME);
}

static gboolean
is_at (const HlAnnotation *annotation, guint32 instruction, HlSpot spot)
{
  return spot.index != HL_NO_INDEX
         && spot.index
                == (spot.kind == HL_SPOT_LINE ? annotation->instruction_lines[instruction]
                                              : instruction);
}

char *
hl_annotation_dup_skid_note (const HlAnnotation *annotation, HlSpot spot)
{
  for (const HlSkid *skid = annotation->skids; skid < annotation->skids + annotation->n_skids;
       skid++)
    if (is_at (annotation, skid->landed, spot) != is_at (annotation, skid->likely, spot))
      {
        g_autofree char *landed = name_instruction (annotation, skid->landed, spot.kind);
        g_autofree char *likely = name_instruction (annotation, skid->likely, spot.kind);

        return g_strdup_printf (_ ("Skid: the %s at %s is the likely cause of the cost at %s"),
                                annotation->listing->instructions[skid->likely].mnemonic, likely,
                                landed);
      }
  return NULL;
}

char *
hl_annotation_dup_remark (const HlAnnotation *annotation, HlSpot spot)
{
  const HlSkid *skid = hl_annotation_get_skid (annotation, spot);
  g_autofree char *name = NULL;
  guint n_calls;
  const HlCallee *calls = hl_annotation_get_calls (annotation, spot, &n_calls);

  if (skid)
    {
      name = name_instruction (annotation, skid->landed, spot.kind);
      return g_strdup_printf (_ ("likely cause of the cost at %s (skid)"), name);
    }
  if (spot.kind == HL_SPOT_LINE && spot.index != HL_NO_INDEX
      && annotation->lines[spot.index].is_removed)
    return g_strdup (_ ("removed"));

  /* An interrupt is entered from anywhere, and a direct call names its target already. */
  if (n_calls == 0
      || calls[0].total.period < hl_series_get_cost (annotation->series, spot).total.period / 4
      || (spot.kind == HL_SPOT_INSTRUCTION
          && g_str_has_suffix (annotation->listing->instructions[spot.index].operands, ">")))
    return NULL;
  name = hl_callee_dup_name (calls, HL_NAME_SHORT);
  return g_strdup_printf (calls[0].inlined ? _ ("→ %s (inlined)") : _ ("→ %s"), name);
}

static char *
explain_lack_of_lines (HlBinary *binary)
{
  const char *name = hl_binary_get_name (binary);
  g_autofree char *path = hl_text_dup_printable (hl_binary_get_path (binary), -1);
  g_autofree char *quoted = g_shell_quote (path);

  if (hl_binary_get_kind (binary) == HL_BINARY_KERNEL)
    return g_strdup (_ ("Source lines are not shown for the kernel."));
  if (hl_binary_get_kind (binary) != HL_BINARY_FILE)
    return g_strdup (_ ("This code has no source lines."));
  if (hl_binary_query_file (binary, NULL) != HL_FILE_FOUND)
    return hl_binary_dup_problem (binary);
  if (hl_binary_has_debug_info (binary))
    return g_strdup_printf (
        _ ("%s has no debug info for this function. Compile its file with -g to see the source."),
        name);
  if (hl_binary_is_system (binary))
    return g_strdup_printf (_ ("%s has no debug info. Install the -dbgsym, -dbg or -debuginfo "
                               "package of the package that owns %s, or set DEBUGINFOD_URLS."),
                            name, quoted);
  return g_strdup_printf (
      _ ("%s has no debug info. Build it with -g, and do not strip it, to see the source."), name);
}

char *
hl_annotation_dup_notice (const HlAnnotation *annotation, guint32 file)
{
  const HlAnnotatedFile *at = file == HL_NO_INDEX ? NULL : &annotation->files[file];
  g_autofree char *name = at ? dup_base_name (at->name) : NULL;

  if (!at)
    return annotation->binary ? explain_lack_of_lines (annotation->binary) : NULL;
  if (at->status == HL_SOURCE_MISSING)
    return g_strdup_printf (_ ("The source file %s was not found."), name);
  if (at->status == HL_SOURCE_CHANGED)
    return g_strdup_printf (_ ("%s has changed since the profiled program was built, so the costs "
                               "may not fit its lines. Rebuild and record again."),
                            name);
  if (hl_annotation_get_baseline (annotation) && !at->is_comparable)
    return g_strdup_printf (
        _ ("The lines of %s cannot be compared, as the baseline’s source is not at hand."), name);
  if (at->source->is_copy)
    return g_strdup_printf (_ ("This is a copy of %s as it was when the program ran."), name);
  return NULL;
}
