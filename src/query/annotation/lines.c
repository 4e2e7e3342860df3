#include "query/annotation/lines.h"

#include "base/id-map.h"
#include "query/edits.h"
#include "source/match.h"

#include <string.h>

/* A file of the baseline. */
typedef struct
{
  guint32 file;
  guint32 *partners; /* by line; NULL where the text is the same or not at hand */
  guint32 n_lines;
} Pairing;

struct HlLineIndex
{
  const HlQuery *query;
  GArray *files, *lines;
  GHashTable *current_files; /* by name: the index plus one */
  GHashTable *pairings;      /* by the baseline's name */
  GHashTable *paired_files;  /* the names of current files that have a counterpart */
  HlIdMap ids;               /* by get_key(): the index plus one */
};

static HlAnnotatedFile *
get_file (const HlLineIndex *self, guint32 file)
{
  return &g_array_index (self->files, HlAnnotatedFile, file);
}

static guint64
get_key (const HlAnnotatedLine *line)
{
  return hl_id_pair (line->file << 1 | line->is_removed,
                     line->is_removed ? line->number_before : line->number);
}

static gboolean
has_line (const HlSourceFrame *level)
{
  return level->file && level->line > 0;
}

static guint32
append_file (HlLineIndex *self, HlBinary *binary, const char *name)
{
  HlAnnotatedFile file = { name, hl_source_find (binary, name) };

  file.status = file.source->status;
  g_array_append_val (self->files, file);
  return self->files->len - 1;
}

static void
add_line (HlLineIndex *self, HlAnnotatedLine line)
{
  guint32 id = hl_id_map_intern (&self->ids, get_key (&line), self->lines->len + 1);

  if (id > self->lines->len)
    g_array_append_val (self->lines, line);
  else if (line.number_before != 0)
    g_array_index (self->lines, HlAnnotatedLine, id - 1).number_before = line.number_before;
}

static void
add_current_level (HlLineIndex *self, HlBinary *binary, const HlSourceFrame *level)
{
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (self->current_files, level->file));
  HlAnnotatedFile *file;

  if (id == 0)
    {
      id = append_file (self, binary, level->file) + 1;
      g_hash_table_insert (self->current_files, (gpointer) level->file, GUINT_TO_POINTER (id));
    }

  file = get_file (self, id - 1);
  if (file->status == HL_SOURCE_OK && level->line > hl_source_text_get_n_lines (file->source->text))
    file->status = HL_SOURCE_CHANGED;
  add_line (self, (HlAnnotatedLine){ .file = id - 1, .number = level->line });
}

static const char *
get_base_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash ? slash + 1 : path;
}

/* By path, else by name in another tree; the function's own file also if it was renamed. */
static guint32
find_counterpart (const HlLineIndex *self, const char *name)
{
  guint32 n_current = g_hash_table_size (self->current_files);
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (self->current_files, name));

  if (id != 0)
    return id - 1;
  for (guint32 i = 0; i < n_current; i++)
    if (strcmp (get_base_name (get_file (self, i)->name), get_base_name (name)) == 0)
      return i;
  return n_current > 0 && g_hash_table_size (self->pairings) == 0 ? 0 : HL_NO_INDEX;
}

static Pairing *
pair_file (HlLineIndex *self, HlSites *const sites[HL_N_SIDES], const char *name)
{
  HlBinary *current = sites[HL_SIDE_CURRENT]->binary, *baseline = sites[HL_SIDE_BASELINE]->binary;
  const HlSource *before = hl_source_find (baseline, name);
  Pairing *pairing = g_new0 (Pairing, 1);
  HlAnnotatedFile *file;

  pairing->file = find_counterpart (self, name);
  g_hash_table_insert (self->pairings, (gpointer) name, pairing);
  if (pairing->file == HL_NO_INDEX
      || !g_hash_table_add (self->paired_files, (gpointer) get_file (self, pairing->file)->name))
    {
      /* Only the baseline has code in it, so its text is the one to show. */
      pairing->file = append_file (self, baseline, name);
      get_file (self, pairing->file)->is_comparable = TRUE;
      return pairing;
    }

  file = get_file (self, pairing->file);
  file->is_comparable = hl_builds_are_same (current, baseline) && file->name == name;
  if (file->is_comparable || before->status != HL_SOURCE_OK || file->status != HL_SOURCE_OK)
    return pairing;

  file->is_comparable = TRUE;
  file->text_before = before->text;
  if (strcmp (hl_source_text_get_digest (before->text),
              hl_source_text_get_digest (file->source->text))
      != 0)
    {
      pairing->partners = hl_source_match_lines (before->text, file->source->text);
      pairing->n_lines = hl_source_text_get_n_lines (before->text);
    }
  return pairing;
}

static HlAnnotatedLine
translate (const Pairing *pairing, guint32 number)
{
  HlAnnotatedLine line = { pairing->file, number, number };

  if (pairing->partners)
    {
      guint32 anchor = MIN (number, pairing->n_lines);

      while (anchor > 0 && pairing->partners[anchor] == 0)
        anchor--;
      line.number = pairing->partners[anchor];
      line.is_removed = anchor != number;
    }
  return line;
}

static void
add_baseline_level (HlLineIndex *self, HlSites *const sites[HL_N_SIDES], const HlSourceFrame *level)
{
  Pairing *pairing = g_hash_table_lookup (self->pairings, level->file);

  if (!pairing)
    pairing = pair_file (self, sites, level->file);
  if (get_file (self, pairing->file)->is_comparable)
    add_line (self, translate (pairing, level->line));
}

/* From the outside in, so that the function's own file comes first. */
static void
add_chain (HlLineIndex *self, HlSites *const sites[HL_N_SIDES], HlSide side, HlChain whole)
{
  HlChain chain = hl_chain_trim (whole, self->query);

  for (guint i = chain.n_levels; i-- > 0;)
    {
      if (!has_line (&chain.levels[i]))
        continue;
      if (side == HL_SIDE_CURRENT)
        add_current_level (self, sites[side]->binary, &chain.levels[i]);
      else
        add_baseline_level (self, sites, &chain.levels[i]);
    }
}

static void
add_sites (HlLineIndex *self, HlSites *const sites[HL_N_SIDES], HlSide side)
{
  for (guint i = 0; i < sites[side]->sites->len; i++)
    add_chain (self, sites, side, g_array_index (sites[side]->sites, HlSite, i).chain);
}

static void
add_baseline (HlLineIndex *self, HlSites *const sites[HL_N_SIDES])
{
  const HlSites *baseline = sites[HL_SIDE_BASELINE];

  /* A file that the baseline never ran cost nothing, but only if its lines are known at all. */
  for (guint i = 0; i < self->files->len; i++)
    get_file (self, i)->is_comparable = baseline->sites->len == 0 || baseline->levels->len > 0;
  add_sites (self, sites, HL_SIDE_BASELINE);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  const HlAnnotatedLine *x = a, *y = b;

  if (x->file != y->file)
    return x->file < y->file ? -1 : 1;
  if (x->number != y->number)
    return x->number < y->number ? -1 : 1;
  return (get_key (x) > get_key (y)) - (get_key (x) < get_key (y));
}

static void
sort_lines (HlLineIndex *self)
{
  g_array_sort (self->lines, compare_lines);
  for (guint32 i = 0; i < self->lines->len; i++)
    {
      const HlAnnotatedLine *line = &g_array_index (self->lines, HlAnnotatedLine, i);
      HlAnnotatedFile *file = get_file (self, line->file);

      hl_id_map_probe (&self->ids, get_key (line))->id = i + 1;
      if (file->n_lines++ == 0)
        file->first_line = i;
    }
}

static void
publish (const HlLineIndex *self, HlAnnotation *annotation)
{
  const HlListing *listing = annotation->listing;

  annotation->n_files = self->files->len;
  annotation->files = g_memdup2 (self->files->data, self->files->len * sizeof (HlAnnotatedFile));
  annotation->n_lines = self->lines->len;
  annotation->lines = g_memdup2 (self->lines->data, self->lines->len * sizeof (HlAnnotatedLine));
  annotation->instruction_lines = g_new (guint32, listing->n_instructions);
  for (guint32 i = 0; i < listing->n_instructions; i++)
    {
      HlChain chain = hl_chain_trim (listing->instructions[i].chain, self->query);

      annotation->instruction_lines[i] =
          chain.n_levels > 0 ? hl_line_index_find (self, HL_SIDE_CURRENT, chain.levels)
                             : HL_NO_INDEX;
    }
}

static void
pairing_free (gpointer data)
{
  Pairing *pairing = data;

  g_free (pairing->partners);
  g_free (pairing);
}

HlLineIndex *
hl_line_index_new (HlAnnotation *annotation, HlSites *const sites[HL_N_SIDES])
{
  HlLineIndex *self = g_new0 (HlLineIndex, 1);

  self->query = &annotation->analysis->query;
  self->files = g_array_new (FALSE, FALSE, sizeof (HlAnnotatedFile));
  self->lines = g_array_new (FALSE, FALSE, sizeof (HlAnnotatedLine));
  self->current_files = g_hash_table_new (NULL, NULL);
  self->paired_files = g_hash_table_new (NULL, NULL);
  self->pairings = g_hash_table_new_full (NULL, NULL, NULL, pairing_free);

  for (guint32 i = 0; i < annotation->listing->n_instructions; i++)
    add_chain (self, sites, HL_SIDE_CURRENT, annotation->listing->instructions[i].chain);
  add_sites (self, sites, HL_SIDE_CURRENT);
  if (sites[HL_SIDE_BASELINE])
    add_baseline (self, sites);
  sort_lines (self);
  publish (self, annotation);
  return self;
}

void
hl_line_index_free (HlLineIndex *self)
{
  g_array_unref (self->files);
  g_array_unref (self->lines);
  g_hash_table_unref (self->current_files);
  g_hash_table_unref (self->pairings);
  g_hash_table_unref (self->paired_files);
  hl_id_map_clear (&self->ids);
  g_free (self);
}

guint32
hl_line_index_find (const HlLineIndex *self, HlSide side, const HlSourceFrame *level)
{
  HlAnnotatedLine line = { .number = level->line };

  if (!has_line (level))
    return HL_NO_INDEX;

  if (side == HL_SIDE_CURRENT)
    line.file = GPOINTER_TO_UINT (g_hash_table_lookup (self->current_files, level->file)) - 1;
  else
    {
      const Pairing *pairing = g_hash_table_lookup (self->pairings, level->file);

      if (!get_file (self, pairing->file)->is_comparable)
        return HL_NO_INDEX;
      line = translate (pairing, level->line);
    }
  return hl_id_map_lookup (&self->ids, get_key (&line)) - 1;
}
