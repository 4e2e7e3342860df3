#include "symbols/mapped.h"

#include <string.h>
#include <sys/mman.h>

#define KERNEL_NAME "[kernel.kallsyms]"

static const char *
get_base_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL && slash[1] != '\0' ? slash + 1 : path;
}

static char *
dup_build_id (const HlMapRecord *map)
{
  static const guint8 none[HL_BUILD_ID_MAX];
  gsize size = MIN (map->build_id_size, HL_BUILD_ID_MAX);

  return memcmp (map->build_id, none, size) != 0 ? hl_build_id_dup_hex (map->build_id, size) : NULL;
}

HlBinary *
hl_mapped_get_unknown (HlBinaries *binaries)
{
  return hl_binaries_intern (binaries, HL_BINARY_UNKNOWN, HL_KERNEL_PART_NONE, "[unknown]",
                             &(HlProvenance){ .path = "[unknown]" });
}

HlBinary *
hl_mapped_get_jit (HlBinaries *binaries, gint32 pid)
{
  g_autofree char *name = g_strdup_printf ("[JIT] tid %d", pid);
  g_autofree char *path = g_strdup_printf ("/tmp/perf-%d.map", pid);

  return hl_binaries_intern (binaries, HL_BINARY_JIT, HL_KERNEL_PART_NONE, name,
                             &(HlProvenance){ .path = path, .pid = pid });
}

static gboolean
is_anonymous (const HlMapRecord *map)
{
  static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage",
                                          "[stack", "[heap]",    "/SYSV" };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (map->path, prefixes[i]))
      return TRUE;
  return (map->flags & MAP_HUGETLB) != 0;
}

HlBinary *
hl_mapped_get_user_code (HlBinaries *binaries, const HlMapRecord *map, gint32 parent_pid,
                         guint64 time_ns)
{
  if (is_anonymous (map))
    return hl_mapped_get_jit (binaries, map->pid);

  HlSurroundings *surroundings = hl_binaries_get_surroundings (binaries);
  g_autofree char *build_id = dup_build_id (map);
  HlProvenance provenance = {
    .path = map->path,
    .build_id = build_id,
    .identity = { map->inode, map->inode_generation },
    .pid = map->pid,
    .parent_pid = parent_pid,
    .time_ns = time_ns,
    .start = map->start,
    .end = map->start + map->length,
  };
  HlBinaryKind kind = g_str_equal (map->path, "[vdso]") ? HL_BINARY_VDSO : HL_BINARY_FILE;
  HlBinary *binary = hl_binaries_intern (binaries, kind, HL_KERNEL_PART_NONE,
                                         get_base_name (map->path), &provenance);

  if (kind == HL_BINARY_FILE && hl_surroundings_get_machine (surroundings)->live
      && hl_image_note_mapping (binary->image, &provenance))
    g_atomic_int_inc (&surroundings->generation);
  return binary;
}

HlBinary *
hl_mapped_get_kernel_program (HlBinaries *binaries, const HlKsymbolRecord *ksymbol)
{
  return hl_binaries_intern (binaries, HL_BINARY_KERNEL, HL_KERNEL_PART_PROGRAM, ksymbol->name,
                             &(HlProvenance){ .path = ksymbol->name, .end = ksymbol->length });
}

/* "/lib/modules/…/snd-hda.ko.xz" is "[snd_hda]". */
static char *
dup_module_name (const char *path)
{
  const char *base = get_base_name (path);
  const char *extension = g_strrstr (base, ".ko");

  if (base[0] == '[')
    return g_strdup (base);
  return g_strdelimit (extension != NULL
                           ? g_strdup_printf ("[%.*s]", (int) (extension - base), base)
                           : g_strdup (base),
                       "-", '_');
}

HlBinary *
hl_mapped_get_kernel_code (HlBinaries *binaries, const HlMapRecord *map)
{
  const char *path = map->path;
  gboolean is_core = g_str_has_prefix (path, "[kernel.");

  if (!is_core && (path[0] == '/' || path[0] == '['))
    {
      g_autofree char *name = dup_module_name (path);

      return hl_binaries_intern (binaries, HL_BINARY_KERNEL, HL_KERNEL_PART_MODULE, name,
                                 &(HlProvenance){ .path = path, .start = map->start });
    }
  if (is_core)
    hl_kernel_set_map (hl_binaries_get_surroundings (binaries)->kernel, map);

  const char *name = g_str_has_prefix (path, "[kernel.vmlinux]") ? "[kernel.vmlinux]" : KERNEL_NAME;

  return hl_binaries_intern (binaries, HL_BINARY_KERNEL, HL_KERNEL_PART_CORE, name,
                             &(HlProvenance){ .path = name });
}

gboolean
hl_mapped_is_jit_dump (const HlMapRecord *map)
{
  return g_str_has_suffix (map->path, ".dump")
         && g_str_has_prefix (get_base_name (map->path), "jit-");
}
