#include "perfdata/read/build-ids.h"

#include "perfdata/read/framer.h"

#define KERNEL_NAME "[kernel.kallsyms]"

typedef struct
{
  guint8 bytes[HL_BUILD_ID_MAX];
  guint8 size;
} BuildId;

void
hl_build_ids_clear (HlBuildIds *ids)
{
  g_clear_pointer (&ids->by_path, g_hash_table_unref);
}

/* Older writers give no size, and pad a shorter id with zeros. */
static BuildId
read_id (const guint8 *field, guint16 misc)
{
  BuildId id = { .size = HL_BUILD_ID_MAX };
  guint8 stated_size = field[HL_BUILD_ID_MAX];

  memcpy (id.bytes, field, HL_BUILD_ID_MAX);
  if (misc & HL_MISC_BUILD_ID_SIZE)
    id.size = MIN (stated_size, HL_BUILD_ID_MAX);
  else
    while (id.size > 0 && hl_load_u32 (id.bytes + id.size - 4, FALSE) == 0)
      id.size -= 4;
  return id;
}

static void
insert (HlBuildIds *ids, const char *path, const BuildId *id)
{
  if (ids->by_path == NULL)
    ids->by_path = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  BuildId *known = g_hash_table_lookup (ids->by_path, path);
  if (known == NULL)
    g_hash_table_insert (ids->by_path, g_strdup (path), g_memdup2 (id, sizeof *id));
  else if (known->size != id->size || memcmp (known->bytes, id->bytes, id->size) != 0)
    known->size = 0; /* Two files had this path, and nothing says which map is of which. */
}

static void
add_entry (HlBuildIds *ids, guint16 misc, HlCursor entry)
{
  guint mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

  hl_cursor_u32 (&entry);
  const guint8 *field = hl_cursor_take (&entry, HL_BUILD_ID_MAX + 4, 1);
  if (field == NULL || (mode != PERF_RECORD_MISC_KERNEL && mode != PERF_RECORD_MISC_USER))
    return;

  BuildId id = read_id (field, misc);
  g_autofree char *path = hl_cursor_dup_rest (&entry);
  g_autofree char *name = g_path_get_basename (path);

  if (mode == PERF_RECORD_MISC_KERNEL && strstr (name, "vmlinux") && !strstr (name, ".ko"))
    {
      insert (ids, KERNEL_NAME, &id);
      ids->has_vmlinux = TRUE;
    }
  else
    insert (ids, path, &id);
}

void
hl_build_ids_add (HlBuildIds *ids, HlCursor entries)
{
  const guint8 *header;

  while ((header = hl_cursor_take (&entries, 1, HL_RECORD_HEADER_SIZE)) != NULL)
    {
      HlRawRecord entry;

      hl_raw_record_load_header (&entry, header, entries.swap);
      add_entry (ids, entry.misc, hl_cursor_part (&entries, entry.size - HL_RECORD_HEADER_SIZE));
    }
}

void
hl_build_ids_apply (const HlBuildIds *ids, HlMapRecord *map)
{
  gboolean is_kernel = g_str_has_prefix (map->path, KERNEL_NAME);

  if (is_kernel && ids->has_vmlinux)
    {
      g_autofree char *path =
          g_strconcat ("[kernel.vmlinux]", map->path + strlen (KERNEL_NAME), NULL);

      map->path = g_intern_string (path);
    }
  if (map->build_id_size > 0 || ids->by_path == NULL)
    return;

  const BuildId *id = g_hash_table_lookup (ids->by_path, is_kernel ? KERNEL_NAME : map->path);
  if (id != NULL)
    {
      memcpy (map->build_id, id->bytes, id->size);
      map->build_id_size = id->size;
    }
}
