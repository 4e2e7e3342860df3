#include "base/id-map.h"

#include "base/memory.h"

#define FIRST_CAPACITY 16

void
hl_id_map_clear (HlIdMap *map)
{
  g_free (map->entries);
  *map = (HlIdMap){ 0 };
}

void
hl_id_map_grow (HlIdMap *map)
{
  HlIdMap old = *map;

  map->capacity = MAX (old.capacity * 2, FIRST_CAPACITY);
  map->entries = hl_new_table (HlIdMapEntry, map->capacity);
  for (guint32 i = 0; i < old.capacity; i++)
    if (old.entries[i].id != 0)
      *hl_id_map_probe (map, old.entries[i].key) = old.entries[i];
  g_free (old.entries);
}
