#include "symbols/binary-private.h"

#include <sys/utsname.h>

/* Kind, kernel part, pid, start, end, identity, name, path, build id, keys and generated code. */
#define DESCRIPTION_TYPE "(yyitt(tttx)ayayayaay" HL_JIT_SAVED_TYPE ")"
#define DESCRIPTION_FORMAT "(yyitt(tttx)^ay^ay^ay^aay@" HL_JIT_SAVED_TYPE ")"

struct HlBinaries
{
  HlSurroundings surroundings;

  GMutex lock;
  gint64 written_ns;
  GPtrArray *machines;
  GPtrArray *all;
  GHashTable *by_key;
  GHashTable *latest_by_path;
};

HlBinaries *
hl_binaries_new (const char *symfs)
{
  HlBinaries *binaries = g_atomic_rc_box_new0 (HlBinaries);
  HlMachine machine = { .symfs = g_intern_string (symfs != NULL ? symfs : "") };

  g_mutex_init (&binaries->lock);
  binaries->machines = g_ptr_array_new_with_free_func (g_free);
  binaries->all = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_binary_free);
  binaries->by_key = g_hash_table_new (g_str_hash, g_str_equal);
  binaries->latest_by_path = g_hash_table_new (g_str_hash, g_str_equal);
  binaries->surroundings = (HlSurroundings){ &machine, .kernel = hl_kernel_new () };
  hl_binaries_set_machine (binaries, NULL, NULL, FALSE);
  return binaries;
}

HlBinaries *
hl_binaries_ref (HlBinaries *binaries)
{
  return g_atomic_rc_box_acquire (binaries);
}

static void
clear (gpointer data)
{
  HlBinaries *binaries = data;

  g_hash_table_unref (binaries->by_key);
  g_hash_table_unref (binaries->latest_by_path);
  g_ptr_array_unref (binaries->all);
  g_ptr_array_unref (binaries->machines);
  hl_kernel_free (binaries->surroundings.kernel);
  g_mutex_clear (&binaries->lock);
}

void
hl_binaries_unref (HlBinaries *binaries)
{
  g_atomic_rc_box_release_full (binaries, clear);
}

void
hl_binaries_note_recording_file (HlBinaries *binaries, const char *path)
{
  struct stat status;

  if (stat (path, &status) == 0)
    binaries->written_ns = hl_file_identity_from_status (&status).mtime_ns;
}

void
hl_binaries_set_machine (HlBinaries *binaries, const char *architecture, const char *kernel_release,
                         gboolean live)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&binaries->lock);
  HlMachine *machine = g_new (HlMachine, 1);
  struct utsname host = { 0 };

  uname (&host);
  *machine = (HlMachine){
    .symfs = binaries->surroundings.machine->symfs,
    .architecture = g_intern_string (architecture != NULL ? architecture : host.machine),
    .kernel_release = g_intern_string (kernel_release != NULL ? kernel_release : ""),
    .live = live,
    .written_ns = binaries->written_ns,
    .runs_our_kernel = kernel_release == NULL || g_str_equal (kernel_release, host.release),
  };
  g_ptr_array_add (binaries->machines, machine);
  g_atomic_pointer_set (&binaries->surroundings.machine, machine);
}

static GBytes *
dup_given_kallsyms (gpointer data)
{
  return g_bytes_ref (data);
}

void
hl_binaries_set_kallsyms (HlBinaries *binaries, GBytes *kallsyms)
{
  hl_binaries_set_kallsyms_func (binaries, dup_given_kallsyms, g_bytes_ref (kallsyms),
                                 (GDestroyNotify) g_bytes_unref);
}

void
hl_binaries_set_kallsyms_func (HlBinaries *binaries, HlKallsymsFunc func, gpointer data,
                               GDestroyNotify destroy)
{
  hl_kernel_set_source (binaries->surroundings.kernel, func, data, destroy);
  g_atomic_int_inc (&binaries->surroundings.generation);
}

guint
hl_binaries_get_generation (HlBinaries *binaries)
{
  return g_atomic_int_get (&binaries->surroundings.generation);
}

HlSurroundings *
hl_binaries_get_surroundings (HlBinaries *binaries)
{
  return &binaries->surroundings;
}

static HlBinary *
add_binary (HlBinaries *binaries, HlBinaryKind kind, HlKernelPart kernel_part, const char *name,
            const HlProvenance *provenance)
{
  HlBinary *binary = hl_binary_new (&binaries->surroundings, kind, kernel_part, name, provenance);

  binary->id = binaries->all->len;
  g_ptr_array_add (binaries->all, binary);
  g_hash_table_insert (binaries->latest_by_path, (gpointer) binary->provenance.path, binary);
  return binary;
}

/* Takes @key. */
static void
add_key (HlBinaries *binaries, HlBinary *binary, char *key)
{
  g_ptr_array_add (binary->keys, key);
  g_hash_table_insert (binaries->by_key, key, binary);
}

/* It follows from the records alone, so that it is the same on every machine. */
static char *
dup_key (HlBinaryKind kind, HlKernelPart kernel_part, const HlProvenance *provenance)
{
  guint64 first = provenance->build_id == NULL ? provenance->identity.inode : 0;
  guint64 second = provenance->build_id == NULL ? provenance->identity.generation : 0;

  if (kernel_part == HL_KERNEL_PART_MODULE)
    first = provenance->start;
  else if (kernel_part == HL_KERNEL_PART_PROGRAM)
    first = provenance->end - provenance->start;
  else if (kind == HL_BINARY_VDSO)
    first = provenance->end <= G_MAXUINT32;
  return g_strdup_printf ("%d %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s %s", kind, first,
                          second, provenance->build_id != NULL ? provenance->build_id : "-",
                          provenance->path);
}

/* Mappings listed in /proc have only an inode, and the kernel's own records a build id or an inode
 * with its generation. The file tells whether two such are one. */
static HlBinary *
find_same_file (HlBinaries *binaries, const HlProvenance *provenance)
{
  HlBinary *other = g_hash_table_lookup (binaries->latest_by_path, provenance->path);
  const HlElfFile *file = other != NULL && other->kind == HL_BINARY_FILE
                              ? hl_image_get_file (other->image, NULL)
                              : NULL;

  if (file == NULL)
    return NULL;
  return hl_provenance_matches_file (provenance, file) ? other : NULL;
}

/* A file without a build id that is rewritten in place keeps its key, so time tells its builds
 * apart. The key of each later one is "KIND@TIME KEY". */
static HlBinary *
find_build (HlBinaries *binaries, HlBinary *binary, const char *key, const HlProvenance *mapping)
{
  while (binary->successor != NULL && binary->successor->provenance.time_ns <= mapping->time_ns)
    binary = binary->successor;
  if (!binaries->surroundings.machine->live || binary->successor != NULL || mapping->time_ns == 0
      || !hl_image_was_rewritten_before (binary->image, mapping))
    return binary;
  binary->successor =
      add_binary (binaries, binary->kind, binary->kernel_part, binary->name, mapping);
  add_key (binaries, binary->successor,
           g_strdup_printf ("%d@%" G_GUINT64_FORMAT " %s", binary->kind, mapping->time_ns, key));
  return binary->successor;
}

HlBinary *
hl_binaries_intern (HlBinaries *binaries, HlBinaryKind kind, HlKernelPart kernel_part,
                    const char *name, const HlProvenance *provenance)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&binaries->lock);
  g_autofree char *key = dup_key (kind, kernel_part, provenance);
  HlBinary *binary = g_hash_table_lookup (binaries->by_key, key);

  if (binary != NULL && kind == HL_BINARY_FILE && provenance->build_id == NULL)
    return find_build (binaries, binary, key, provenance);
  if (binary != NULL)
    return binary;
  if (kind == HL_BINARY_FILE)
    binary = find_same_file (binaries, provenance);
  if (binary == NULL)
    binary = add_binary (binaries, kind, kernel_part, name, provenance);
  add_key (binaries, binary, g_steal_pointer (&key));
  return binary;
}

/* Takes @value, and turns it between this machine's byte order and little-endian. */
static GVariant *
convert_byte_order (GVariant *value)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (value);

  return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap (owned) : g_steal_pointer (&owned);
}

GBytes *
hl_binaries_dup_description (HlBinaries *binaries, HlBinary *binary)
{
  HlProvenance provenance =
      binary->image != NULL ? hl_image_get_provenance (binary->image) : binary->provenance;
  GVariant *code =
      binary->jit != NULL ? hl_jit_save (binary->jit) : g_variant_new (HL_JIT_SAVED_TYPE, NULL);

  if (binary->jit != NULL)
    provenance.identity.mtime_ns = hl_jit_get_started_ns (binary->jit);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&binaries->lock);
  g_autofree const char **keys = g_new0 (const char *, binary->keys->len + 1);

  for (guint i = 0; i < binary->keys->len; i++)
    keys[i] = binary->keys->pdata[i];

  g_autoptr (GVariant) description = convert_byte_order (g_variant_new (
      DESCRIPTION_FORMAT, binary->kind, binary->kernel_part, provenance.pid, provenance.start,
      provenance.end, provenance.identity.inode, provenance.identity.generation,
      provenance.identity.size, provenance.identity.mtime_ns, binary->name, provenance.path,
      provenance.build_id != NULL ? provenance.build_id : "", keys, code));

  return g_variant_get_data_as_bytes (description);
}

static gboolean
is_build_id (const char *text)
{
  return strlen (text) >= 2 && text[strspn (text, "0123456789abcdef")] == '\0';
}

/* Earlier builds have been restored already, as their ids are lower, unless they had no samples. */
static void
restore_succession (HlBinaries *binaries, HlBinary *binary, const char *key)
{
  char *rest;

  binary->provenance.time_ns = g_ascii_strtoull (key + 2, &rest, 10);

  if (rest[0] != ' ' || rest[1] != key[0])
    return;

  HlBinary *last = g_hash_table_lookup (binaries->by_key, rest + 1);

  if (last == NULL)
    {
      last = add_binary (binaries, binary->kind, binary->kernel_part, binary->name,
                         &binary->provenance);
      add_key (binaries, last, g_strdup (rest + 1));
    }
  while (last->successor != NULL)
    last = last->successor;
  last->successor = binary;
}

HlBinary *
hl_binaries_restore (HlBinaries *binaries, GBytes *bytes)
{
  g_autoptr (GVariant) description = convert_byte_order (
      g_variant_new_from_bytes (G_VARIANT_TYPE (DESCRIPTION_TYPE), bytes, FALSE));
  g_autofree char *name = NULL, *path = NULL, *build_id = NULL;
  g_auto (GStrv) keys = NULL;
  g_autoptr (GVariant) code = NULL;
  guint8 kind, kernel_part;
  HlProvenance provenance = { 0 };

  if (!g_variant_is_normal_form (description))
    return NULL;
  g_variant_get (description, DESCRIPTION_FORMAT, &kind, &kernel_part, &provenance.pid,
                 &provenance.start, &provenance.end, &provenance.identity.inode,
                 &provenance.identity.generation, &provenance.identity.size,
                 &provenance.identity.mtime_ns, &name, &path, &build_id, &keys, &code);
  if (kind > HL_BINARY_KERNEL || kernel_part > HL_KERNEL_PART_PROGRAM || keys[0] == NULL
      || (kind == HL_BINARY_KERNEL) == (kernel_part == HL_KERNEL_PART_NONE))
    return NULL;
  /* A key begins with its kind, which those who look it up rely on. */
  for (char **key = keys; *key != NULL; key++)
    if ((*key)[0] != '0' + kind)
      return NULL;
  provenance.path = path;
  provenance.build_id = is_build_id (build_id) ? build_id : NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&binaries->lock);
  HlBinary *binary = g_hash_table_lookup (binaries->by_key, keys[0]);

  if (binary == NULL)
    {
      binary = add_binary (binaries, kind, kernel_part, name, &provenance);
      if (keys[0][1] == '@')
        restore_succession (binaries, binary, keys[0]);
    }
  for (char **key = keys; *key != NULL; key++)
    add_key (binaries, binary, g_strdup (*key));
  if (binary->jit != NULL)
    hl_jit_restore (binary->jit, code, provenance.identity.mtime_ns);
  return binary;
}
