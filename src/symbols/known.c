#include "symbols/known.h"

#include "base/id-map.h"
#include "symbols/ranges.h"

struct HlKnown
{
  GMutex lock;
  GStringChunk *names; /* made with the first name: most binaries have none */
  HlRanges symbols;
  HlIdMap source_ids;
  GPtrArray *sources; /* of GArray, by id less one */
};

HlKnown *
hl_known_new (void)
{
  HlKnown *known = g_new0 (HlKnown, 1);

  g_mutex_init (&known->lock);
  known->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return known;
}

void
hl_known_free (HlKnown *known)
{
  g_clear_pointer (&known->names, g_string_chunk_free);
  hl_ranges_clear (&known->symbols);
  hl_id_map_clear (&known->source_ids);
  g_ptr_array_unref (known->sources);
  g_mutex_clear (&known->lock);
  g_free (known);
}

static const char *
keep_name (HlKnown *known, const char *name)
{
  if (known->names == NULL)
    known->names = g_string_chunk_new (256);
  return name != NULL ? g_string_chunk_insert_const (known->names, name) : NULL;
}

void
hl_known_add_symbol (HlKnown *known, const HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&known->lock);

  hl_ranges_add (&known->symbols, symbol->start, symbol->end, keep_name (known, symbol->name), 0);
}

void
hl_known_add_source (HlKnown *known, guint64 address, const HlSourceFrame *frames, guint n_frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&known->lock);

  if (hl_id_map_intern (&known->source_ids, address, known->sources->len + 1)
      <= known->sources->len)
    return;

  GArray *copy = g_array_sized_new (FALSE, FALSE, sizeof *frames, n_frames);

  for (guint i = 0; i < n_frames; i++)
    {
      HlSourceFrame frame = { keep_name (known, frames[i].function),
                              g_intern_string (frames[i].file), frames[i].line };

      g_array_append_val (copy, frame);
    }
  g_ptr_array_add (known->sources, copy);
}

gboolean
hl_known_has_symbols (HlKnown *known)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&known->lock);

  return hl_ranges_get_count (&known->symbols) > 0;
}

gboolean
hl_known_find_symbol (HlKnown *known, guint64 address, HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&known->lock);
  const HlRange *range = hl_ranges_find (&known->symbols, address);

  if (range != NULL)
    *symbol = (HlSymbol){ range->start, range->end, range->data };
  return range != NULL;
}

const GArray *
hl_known_find_source (HlKnown *known, guint64 address)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&known->lock);
  guint32 id = hl_id_map_lookup (&known->source_ids, address);

  return id != 0 ? known->sources->pdata[id - 1] : NULL;
}
