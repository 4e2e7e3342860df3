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
  HlKnown *self = g_new0 (HlKnown, 1);

  g_mutex_init (&self->lock);
  self->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return self;
}

void
hl_known_free (HlKnown *self)
{
  g_clear_pointer (&self->names, g_string_chunk_free);
  hl_ranges_clear (&self->symbols);
  hl_id_map_clear (&self->source_ids);
  g_ptr_array_unref (self->sources);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static const char *
keep_name (HlKnown *self, const char *name)
{
  if (self->names == NULL)
    self->names = g_string_chunk_new (256);
  return name != NULL ? g_string_chunk_insert_const (self->names, name) : NULL;
}

void
hl_known_add_symbol (HlKnown *self, const HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  hl_ranges_add (&self->symbols, symbol->start, symbol->end, keep_name (self, symbol->name), 0);
}

void
hl_known_add_source (HlKnown *self, guint64 address, const HlSourceFrame *frames, guint n_frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (hl_id_map_intern (&self->source_ids, address, self->sources->len + 1) <= self->sources->len)
    return;

  GArray *copy = g_array_sized_new (FALSE, FALSE, sizeof *frames, n_frames);

  for (guint i = 0; i < n_frames; i++)
    {
      HlSourceFrame frame = { keep_name (self, frames[i].function),
                              g_intern_string (frames[i].file), frames[i].line };

      g_array_append_val (copy, frame);
    }
  g_ptr_array_add (self->sources, copy);
}

gboolean
hl_known_has_symbols (HlKnown *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return hl_ranges_get_count (&self->symbols) > 0;
}

gboolean
hl_known_find_symbol (HlKnown *self, guint64 address, HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const HlRange *range = hl_ranges_find (&self->symbols, address);

  if (range != NULL)
    *symbol = (HlSymbol){ range->start, range->end, range->data };
  return range != NULL;
}

const GArray *
hl_known_find_source (HlKnown *self, guint64 address)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint32 id = hl_id_map_lookup (&self->source_ids, address);

  return id != 0 ? self->sources->pdata[id - 1] : NULL;
}
