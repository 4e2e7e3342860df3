/* A hash table from 64-bit keys to small ids, for the per-sample paths where GHashTable's
 * indirect calls would dominate. A zeroed HlIdMap is empty and ready. */
#pragma once

#include <glib.h>

typedef struct __attribute__ ((packed, aligned (4)))
{
  guint64 key;
  guint32 id; /* 0 marks a free entry */
} HlIdMapEntry;

typedef struct
{
  HlIdMapEntry *entries;
  guint32 capacity;
  guint32 n_used;
} HlIdMap;

void hl_id_map_clear (HlIdMap *map);
void hl_id_map_grow (HlIdMap *map);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlIdMap, hl_id_map_clear)

static inline guint64
hl_id_pair (guint32 high, guint32 low)
{
  return (guint64) high << 32 | low;
}

static inline guint64
hl_id_mix (guint64 key)
{
  key *= G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  key ^= key >> 32;
  return key * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
}

/* Indexing by the high bits keeps entries in order as the table doubles, so growing is sequential.
 */
static inline HlIdMapEntry *
hl_id_map_probe (const HlIdMap *map, guint64 key)
{
  guint32 mask = map->capacity - 1;
  guint32 index = (guint32) ((hl_id_mix (key) >> 32) * map->capacity >> 32);

  while (map->entries[index].id != 0 && map->entries[index].key != key)
    index = (index + 1) & mask;
  return &map->entries[index];
}

/* Returns 0 for a key that is absent. */
static inline guint32
hl_id_map_lookup (const HlIdMap *map, guint64 key)
{
  return map->capacity == 0 ? 0 : hl_id_map_probe (map, key)->id;
}

/* Returns the key's id, first giving it @new_id (never 0) if it has none. */
static inline guint32
hl_id_map_intern (HlIdMap *map, guint64 key, guint32 new_id)
{
  if (G_UNLIKELY (map->n_used >= map->capacity / 3 * 2))
    hl_id_map_grow (map);

  HlIdMapEntry *entry = hl_id_map_probe (map, key);
  if (entry->id == 0)
    {
      *entry = (HlIdMapEntry){ key, new_id };
      map->n_used++;
    }
  return entry->id;
}
