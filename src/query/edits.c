#include "query/edits.h"

#include "source/match.h"
#include "source/source.h"

typedef struct
{
  HlBinary *current, *baseline; /* the latter is the one that the rest was worked out for */
  gboolean unchanged;
  guint32 *partners;
  guint32 n_lines;
} File;

struct HlEdits
{
  GHashTable *files; /* by interned name */
};

static void
free_file (gpointer data)
{
  g_free (((File *) data)->partners);
  g_free (data);
}

HlEdits *
hl_edits_new (void)
{
  HlEdits *edits = g_new (HlEdits, 1);

  edits->files = g_hash_table_new_full (NULL, NULL, NULL, free_file);
  return edits;
}

void
hl_edits_free (HlEdits *edits)
{
  g_hash_table_unref (edits->files);
  g_free (edits);
}

gboolean
hl_builds_are_same (HlBinary *a, HlBinary *b)
{
  const char *key = a ? hl_binary_get_cache_key (a) : NULL;

  return key && g_strcmp0 (key, hl_binary_get_cache_key (b)) == 0;
}

gboolean
hl_edits_note_current (HlEdits *edits, HlBinary *binary, const char *file)
{
  if (g_hash_table_contains (edits->files, file))
    return FALSE;
  return g_hash_table_insert (edits->files, (gpointer) file,
                              g_memdup2 (&(File){ binary }, sizeof (File)));
}

static void
match (File *file, const char *name, HlBinary *baseline)
{
  g_free (file->partners);
  *file = (File){ file->current, baseline, hl_builds_are_same (file->current, baseline) };
  if (file->unchanged)
    return;

  const HlSource *before = hl_source_find (baseline, name);
  const HlSource *after = hl_source_find (file->current, name);
  if (before->status == HL_SOURCE_OK && after->status == HL_SOURCE_OK)
    {
      file->partners = hl_source_match_lines (before->text, after->text);
      file->n_lines = hl_source_text_get_n_lines (before->text);
    }
}

void
hl_edits_carry_over (HlEdits *edits, HlBinary *binary, HlPlace *place)
{
  File *file = g_hash_table_lookup (edits->files, place->file);

  if (file == NULL)
    return;
  if (file->baseline != binary)
    match (file, place->file, binary);
  if (file->unchanged)
    return;

  if (file->partners != NULL && place->line <= file->n_lines && file->partners[place->line] != 0)
    place->line = file->partners[place->line];
  else
    {
      g_autofree char *name = g_strconcat (place->file, " [before]", NULL);
      place->file = g_intern_string (name);
    }
}
