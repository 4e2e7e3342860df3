/* A file in memory that stays small in the resident set, and survives the file's shrinking: what
 * is gone reads as zeros. Its bytes can change at any moment, so check only what you have loaded.
 */
#pragma once

#include <glib.h>

typedef struct
{
  const guint8 *data;
  gsize size;

  /* private */
  int fd, guard;
  gint64 modified_ns;
  gsize budget, n_used;
  const guint8 *used_start, *used_end;
  gsize kept_start, kept_end;
} HlMapping;

/* Takes over @fd, even on failure. */
HlMapping *hl_mapping_new (int fd, GError **error);
void hl_mapping_free (HlMapping *mapping);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMapping, hl_mapping_free)

/* Shares one budget of resident bytes among @n_mappings that are read side by side. */
void hl_mapping_share_budget (HlMapping *mapping, guint n_mappings);

gboolean hl_mapping_has_changed (const HlMapping *mapping);

/* Spares a stretch from @start onwards, which is going to be read twice, in place of the one spared
 * so far; NULL spares none. Mapping a page costs more than all else that the reader does with it.
 */
void hl_mapping_keep (HlMapping *mapping, const guint8 *start);

/* Lets go of the pages used so far. They come back if they are read again. */
void hl_mapping_release (HlMapping *mapping);

/* Says that these bytes are about to be read. */
static inline void
hl_mapping_use (HlMapping *mapping, const guint8 *start, gsize size)
{
  if (G_UNLIKELY (mapping->n_used > mapping->budget))
    hl_mapping_release (mapping);
  mapping->n_used += size;
  mapping->used_start = MIN (mapping->used_start, start);
  mapping->used_end = MAX (mapping->used_end, start + size);
}
