#include "source/source.h"

#include "source/cache.h"
#include "source/mappings.h"

#include <string.h>

/* How far above a binary its source tree may start: build/src/app/program. */
#define MAX_FOLDERS_UP 5

/* All that is known of one file of one binary. */
typedef struct
{
  char *digest;
  HlSourceText *carried;   /* by the recording */
  const HlSource *current; /* the last answer, unless something has been learned since */
  guint mappings_generation;
} Slot;

typedef struct
{
  GMutex lock;
  GHashTable *slots;  /* by file */
  GPtrArray *answers; /* every HlSource that was handed out */
} Sources;

static void
slot_free (gpointer data)
{
  Slot *slot = data;

  g_clear_pointer (&slot->carried, hl_source_text_unref);
  g_free (slot->digest);
  g_free (slot);
}

static void
source_free (gpointer data)
{
  HlSource *source = data;

  g_clear_pointer (&source->text, hl_source_text_unref);
  g_free (source);
}

static void
sources_free (gpointer data)
{
  Sources *sources = data;

  g_hash_table_unref (sources->slots);
  g_ptr_array_unref (sources->answers);
  g_mutex_clear (&sources->lock);
  g_free (sources);
}

static Sources *
get_sources (HlBinary *binary)
{
  static GMutex creation_lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&creation_lock);
  GData **list = hl_binary_get_datalist (binary);
  Sources *sources = g_datalist_get_data (list, "sources");

  if (!sources)
    {
      sources = g_new0 (Sources, 1);
      g_mutex_init (&sources->lock);
      sources->slots = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, slot_free);
      sources->answers = g_ptr_array_new_with_free_func (source_free);
      g_datalist_set_data_full (list, "sources", sources, sources_free);
    }
  return sources;
}

static Slot *
get_slot (Sources *sources, const char *file)
{
  Slot *slot = g_hash_table_lookup (sources->slots, file);

  if (!slot)
    g_hash_table_insert (sources->slots, g_strdup (file), slot = g_new0 (Slot, 1));
  return slot;
}

static GPtrArray *
list_candidates (HlBinary *binary, const char *file)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = g_path_get_dirname (hl_binary_get_path (binary));

  hl_source_mappings_apply (file, paths);
  if (g_path_is_absolute (file))
    g_ptr_array_add (paths, g_strdup (file));
  else if (g_path_is_absolute (folder) && !hl_binary_is_system (binary))
    for (guint i = 0; i < MAX_FOLDERS_UP; i++)
      {
        g_autofree char *child = g_steal_pointer (&folder);

        g_ptr_array_add (paths, g_canonicalize_filename (file, child));
        folder = g_path_get_dirname (child);
      }
  return paths;
}

/* The first candidate that fits, or else the first that exists. Without a digest, a file fits if it
 * has not been written since the binary was. */
static HlSource
search_disk (HlBinary *binary, const char *file, const char *digest)
{
  g_autoptr (GPtrArray) paths = list_candidates (binary, file);
  HlSource found = { HL_SOURCE_MISSING, g_intern_string (file) };

  for (guint i = 0; i < paths->len && found.status != HL_SOURCE_OK; i++)
    {
      gint64 written_ns = G_MAXINT64;
      g_autoptr (HlSourceText) text =
          hl_source_text_new_for_path (paths->pdata[i], &written_ns, NULL);
      gboolean fits = text
                      && (digest ? strcmp (digest, hl_source_text_get_digest (text)) == 0
                                 : written_ns <= hl_binary_get_built_ns (binary));

      if (fits || (text && !found.text))
        {
          g_clear_pointer (&found.text, hl_source_text_unref);
          found = (HlSource){ .status = fits ? HL_SOURCE_OK : HL_SOURCE_CHANGED,
                              .path = g_intern_string (paths->pdata[i]),
                              .text = g_steal_pointer (&text) };
        }
    }
  return found;
}

static HlSource
resolve (HlBinary *binary, const char *file, const Slot *slot)
{
  gint64 kept_for_ns = 0;
  g_autoptr (HlSourceText) copy = slot->carried ? hl_source_text_ref (slot->carried)
                                                : hl_cache_dup_source (binary, file, &kept_for_ns);
  const char *digest = slot->carried ? hl_source_text_get_digest (copy) : slot->digest;
  HlSource source;

  /* A copy settles what was compiled, unless the binary has been linked again since: an edit that
   * changes neither code nor lines leaves the build id as it was. */
  if (copy && !digest && kept_for_ns >= hl_binary_get_built_ns (binary))
    digest = hl_source_text_get_digest (copy);

  source = search_disk (binary, file, digest);
  if (source.status != HL_SOURCE_OK && copy
      && (!digest || strcmp (digest, hl_source_text_get_digest (copy)) == 0))
    {
      source.is_copy =
          !source.text
          || strcmp (hl_source_text_get_digest (source.text), hl_source_text_get_digest (copy))
                 != 0;
      source.status = HL_SOURCE_OK;
      g_clear_pointer (&source.text, hl_source_text_unref);
      source.text = g_steal_pointer (&copy);
    }
  return source;
}

const HlSource *
hl_source_find (HlBinary *binary, const char *file)
{
  Sources *sources = get_sources (binary);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sources->lock);
  guint generation = hl_source_mappings_get_generation ();
  Slot *slot = get_slot (sources, file);

  if (!slot->current
      || (slot->current->status != HL_SOURCE_OK && slot->mappings_generation != generation))
    {
      HlSource source = resolve (binary, file, slot);

      slot->current = g_memdup2 (&source, sizeof source);
      slot->mappings_generation = generation;
      g_ptr_array_add (sources->answers, (gpointer) slot->current);
    }
  return slot->current;
}

char *
hl_source_dup_line (HlBinary *binary, const char *file, guint32 line)
{
  const HlSource *source = hl_source_find (binary, file);

  return source->status == HL_SOURCE_OK ? hl_source_text_dup_line (source->text, line) : NULL;
}

void
hl_source_add_known (HlBinary *binary, const char *file, const char *digest, GBytes *bytes)
{
  Sources *sources = get_sources (binary);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sources->lock);
  Slot *slot = get_slot (sources, file);

  if (digest && !slot->digest)
    slot->digest = g_strdup (digest);
  if (bytes && !slot->carried)
    slot->carried = hl_source_text_new (bytes);
  slot->current = NULL;
}
