#include "symbols/locate.h"

#include <errno.h>
#include <libdeflate.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define DELETED_SUFFIX " (deleted)"
#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct
{
  const HlMachine *machine;
  const HlProvenance *provenance;
  HlElfFile *found;
  HlFileState state;
} BinarySearch;

typedef struct
{
  const char *build_id; /* NULL to go by @crc */
  guint32 crc;
  HlElfFile *found;
} DebugSearch;

char *
hl_provenance_dup_cache_key (const HlProvenance *provenance)
{
  const HlFileIdentity *identity = &provenance->identity;

  if (provenance->build_id != NULL || identity->inode == 0)
    return g_strdup (provenance->build_id);
  return g_strdup_printf ("inode-%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT "-%" G_GINT64_FORMAT,
                          identity->inode, identity->generation, identity->mtime_ns);
}

char *
hl_locate_dup_perf_cache_path (const char *build_id, const char *member)
{
  return g_strdup_printf ("%s/.debug/.build-id/%.2s/%s/%s", g_get_home_dir (), build_id,
                          build_id + 2, member);
}

static char *
dup_own_cache_path (const HlProvenance *provenance, const char *suffix)
{
  g_autofree char *key = hl_provenance_dup_cache_key (provenance);

  return key != NULL
             ? g_strconcat (g_get_user_cache_dir (), "/hotline/binaries/", key, suffix, NULL)
             : NULL;
}

static char *
dup_process_root (gint32 pid)
{
  return g_strdup_printf ("/proc/%d/root", pid);
}

static char *
dup_path_before_deletion (const char *path)
{
  return g_strndup (path,
                    strlen (path)
                        - (g_str_has_suffix (path, DELETED_SUFFIX) ? strlen (DELETED_SUFFIX) : 0));
}

gboolean
hl_provenance_is_fleeting (const HlProvenance *provenance)
{
  g_autofree char *root = dup_process_root (provenance->pid);
  g_autofree char *inside_path = g_strconcat (root, provenance->path, NULL);
  struct stat outside, inside;

  if (!provenance->is_system || stat (provenance->path, &outside) != 0)
    return TRUE;
  if (provenance->identity.inode != 0 && provenance->identity.inode != outside.st_ino)
    return TRUE;
  return stat (inside_path, &inside) == 0
         && (inside.st_ino != outside.st_ino || inside.st_dev != outside.st_dev);
}

static gboolean
agree_if_known (guint64 a, guint64 b)
{
  return a == 0 || b == 0 || a == b;
}

/* Device numbers are left out: overlayfs and btrfs report other ones to stat() than to perf. */
gboolean
hl_provenance_matches_file (const HlProvenance *provenance, const HlElfFile *file)
{
  const HlFileIdentity *recorded = &provenance->identity, *actual = &file->identity;

  if (provenance->build_id != NULL)
    return hl_build_id_matches (provenance->build_id, file->build_id);
  return recorded->inode == actual->inode
         && agree_if_known (recorded->generation, actual->generation)
         && agree_if_known (recorded->size, actual->size)
         && agree_if_known ((guint64) recorded->mtime_ns, (guint64) actual->mtime_ns);
}

gboolean
hl_provenance_predates (const HlProvenance *provenance, const HlMachine *machine, gint64 mtime_ns)
{
  gint64 now_ns = g_get_real_time () * 1000;
  gint64 ran_ns = machine->written_ns;

  if (machine->live && provenance->time_ns != 0)
    ran_ns = now_ns - g_get_monotonic_time () * 1000 + (gint64) provenance->time_ns;
  /* A time in the future comes from another machine's clock. */
  return ran_ns != 0 && mtime_ns > ran_ns && mtime_ns <= now_ns;
}

static gboolean
is_recorded_file (const BinarySearch *search, const HlElfFile *file, gboolean is_copy)
{
  const HlProvenance *provenance = search->provenance;

  if (provenance->build_id == NULL && is_copy)
    return agree_if_known (provenance->identity.size, file->identity.size);
  if (provenance->build_id == NULL && provenance->identity.mtime_ns == 0 && !provenance->is_vdso
      && hl_provenance_predates (provenance, search->machine, file->identity.mtime_ns))
    return FALSE;
  if (provenance->build_id == NULL && (provenance->identity.inode == 0 || provenance->is_vdso))
    return search->machine->runs_our_kernel;
  return hl_provenance_matches_file (provenance, file);
}

/* Takes @path, which may be NULL. */
static void
try_binary (BinarySearch *search, char *path, gboolean is_copy)
{
  g_autofree char *owned = path;

  if (search->found != NULL || path == NULL)
    return;

  g_autoptr (HlElfFile) file = hl_elf_file_open (path, search->provenance->is_system);
  HlFileState state = file != NULL                          ? HL_FILE_CHANGED
                      : errno == ENOENT || errno == ENOTDIR ? HL_FILE_MISSING
                                                            : HL_FILE_UNREADABLE;

  if (file != NULL && is_recorded_file (search, file, is_copy))
    search->found = g_steal_pointer (&file);
  else if (search->state == HL_FILE_MISSING && !g_str_has_prefix (path, "/proc/"))
    search->state = state;
}

static void
try_running_process (BinarySearch *search)
{
  const HlProvenance *provenance = search->provenance;

  try_binary (search, g_strdup_printf ("/proc/%d/root%s", provenance->pid, provenance->path),
              FALSE);
  try_binary (search, g_strdup_printf ("/proc/%d/root%s", provenance->parent_pid, provenance->path),
              FALSE);
  try_binary (search,
              g_strdup_printf ("/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                               provenance->pid, provenance->start, provenance->end),
              FALSE);
  if (provenance->build_id != NULL || provenance->identity.inode != 0)
    try_binary (search, g_strdup_printf ("/proc/%d/exe", provenance->pid), FALSE);
}

static void
try_recorded_path (BinarySearch *search)
{
  const char *symfs = search->machine->symfs;
  g_autofree char *path = dup_path_before_deletion (search->provenance->path);

  if (!g_path_is_absolute (path))
    return;
  try_binary (search, g_strconcat (symfs, path, NULL), symfs[0] != '\0');
  if (symfs[0] != '\0')
    {
      try_binary (search, g_strconcat (symfs, strrchr (path, '/'), NULL), TRUE);
      try_binary (search, g_strdup (path), FALSE);
    }
  if (search->machine->live)
    try_running_process (search);
}

static void
try_own_vdso (BinarySearch *search)
{
  const ElfW (Ehdr) *header = (gconstpointer) getauxval (AT_SYSINFO_EHDR);

  /* A process with 32-bit addresses has another one. */
  if (header == NULL
      || (search->provenance->build_id == NULL && search->provenance->end <= G_MAXUINT32))
    return;

  g_autoptr (HlElfFile) file =
      hl_elf_file_new_from_memory (search->provenance->path, header,
                                   header->e_shoff + (gsize) header->e_shnum * header->e_shentsize);

  if (file != NULL && is_recorded_file (search, file, FALSE))
    search->found = g_steal_pointer (&file);
}

HlElfFile *
hl_locate_binary (const HlMachine *machine, const HlProvenance *provenance, HlFileState *state)
{
  BinarySearch search = { machine, provenance, .state = HL_FILE_MISSING };

  if (provenance->is_vdso)
    try_own_vdso (&search);
  else
    try_recorded_path (&search);
  try_binary (&search, dup_own_cache_path (provenance, ""), TRUE);
  if (provenance->build_id != NULL)
    try_binary (
        &search,
        hl_locate_dup_perf_cache_path (provenance->build_id, provenance->is_vdso ? "vdso" : "elf"),
        TRUE);
  *state = search.found != NULL ? HL_FILE_FOUND : search.state;
  return search.found;
}

static guint32
compute_crc (const HlElfFile *file)
{
  guint8 block[1 << 14];
  guint32 crc = 0;

  for (guint64 at = 0, n; (n = hl_elf_file_read (file, at, block, sizeof block)) > 0; at += n)
    crc = libdeflate_crc32 (crc, block, n);
  return crc;
}

/* Takes @path, which may be NULL. */
static void
try_debug_file (DebugSearch *search, char *path)
{
  g_autofree char *owned = path;

  if (search->found != NULL || path == NULL)
    return;

  g_autoptr (HlElfFile) file = hl_elf_file_open (path, strstr (path, SYSTEM_DEBUG_FOLDER) != NULL);

  if (file != NULL
      && (search->build_id != NULL ? g_strcmp0 (search->build_id, file->build_id) == 0
                                   : compute_crc (file) == search->crc))
    search->found = g_steal_pointer (&file);
}

static void
try_build_id_folder (DebugSearch *search, const char *root, const char *folder)
{
  if (search->build_id != NULL)
    try_debug_file (search, g_strdup_printf ("%s%s/.build-id/%.2s/%s.debug", root, folder,
                                             search->build_id, search->build_id + 2));
}

static void
try_debug_files_below (DebugSearch *search, const char *root, const char *path, const char *link)
{
  g_autofree char *folder = g_path_get_dirname (path);

  try_build_id_folder (search, root, SYSTEM_DEBUG_FOLDER);
  try_build_id_folder (search, root, "/app/lib/debug");
  if (link == NULL)
    return;
  /* A link may have its binary's name, which the folder of that binary then answers. */
  if (!g_str_has_suffix (path, link))
    try_debug_file (search, g_strconcat (root, folder, "/", link, NULL));
  try_debug_file (search, g_strconcat (root, folder, "/.debug/", link, NULL));
  try_debug_file (search, g_strconcat (root, SYSTEM_DEBUG_FOLDER, folder, "/", link, NULL));
}

HlElfFile *
hl_locate_debug_file (const HlMachine *machine, const HlProvenance *provenance,
                      const HlElfFile *binary)
{
  DebugSearch search = { binary->build_id, binary->debug_link_crc };
  g_autofree char *process_root = dup_process_root (provenance->pid);

  try_debug_files_below (&search, "", provenance->path, binary->debug_link);
  if (machine->symfs[0] != '\0')
    try_debug_files_below (&search, machine->symfs, provenance->path, binary->debug_link);
  if (machine->live)
    try_debug_files_below (&search, process_root, provenance->path, binary->debug_link);
  try_debug_file (&search, dup_own_cache_path (provenance, ".debug"));
  if (binary->build_id != NULL)
    try_debug_file (&search, hl_locate_dup_perf_cache_path (binary->build_id, "debug"));
  return search.found;
}

HlElfFile *
hl_locate_shared_debug_file (const HlMachine *machine, const HlElfFile *debug_file,
                             const char *link, const char *build_id)
{
  DebugSearch search = { build_id };
  g_autofree char *real_path = realpath (debug_file->path, NULL);
  g_autofree char *folder = g_path_get_dirname (real_path != NULL ? real_path : debug_file->path);

  try_debug_file (&search, g_path_is_absolute (link) ? g_strconcat (machine->symfs, link, NULL)
                                                     : g_build_filename (folder, link, NULL));
  try_build_id_folder (&search, machine->symfs, SYSTEM_DEBUG_FOLDER);
  try_debug_file (&search, dup_own_cache_path (&(HlProvenance){ .build_id = build_id }, ".debug"));
  return search.found;
}

gboolean
hl_path_is_system (const char *path)
{
  static const char *const folders[] = {
    "/usr/",       "/lib/",       "/lib32/",           "/lib64/",  "/bin/",  "/sbin/",  "/snap/",
    "/nix/store/", "/gnu/store/", "/var/lib/flatpak/", "/system/", "/apex/", "/vendor/"
  };

  if (g_str_has_prefix (path, "/usr/local/") || g_str_has_prefix (path, "/usr/src/"))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    if (g_str_has_prefix (path, folders[i]))
      return TRUE;
  return FALSE;
}
