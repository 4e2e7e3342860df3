#include "symbols/binary-private.h"

#include "base/text.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

HlBinary *
hl_binary_new (HlSurroundings *surroundings, HlBinaryKind kind, HlKernelPart kernel_part,
               const char *name, const HlProvenance *provenance)
{
  HlBinary *binary = g_new0 (HlBinary, 1);

  binary->kind = kind;
  binary->kernel_part = kernel_part;
  binary->name = hl_text_intern_printable (name, -1);
  binary->provenance = *provenance;
  binary->provenance.path = g_intern_string (provenance->path);
  binary->provenance.build_id = g_intern_string (provenance->build_id);
  binary->provenance.is_vdso = kind == HL_BINARY_VDSO;
  binary->provenance.is_system =
      kind == HL_BINARY_FILE ? hl_path_is_system (provenance->path) : kind != HL_BINARY_JIT;
  binary->surroundings = surroundings;
  binary->keys = g_ptr_array_new_with_free_func (g_free);
  binary->known = hl_known_new ();
  if (kind == HL_BINARY_FILE || kind == HL_BINARY_VDSO)
    binary->image = hl_image_new (&binary->provenance, &surroundings->machine);
  else if (kind == HL_BINARY_JIT)
    binary->jit = hl_jit_new (provenance->pid, &surroundings->machine, &surroundings->generation);
  return binary;
}

void
hl_binary_free (HlBinary *binary)
{
  g_datalist_clear (&binary->datalist);
  g_clear_pointer (&binary->image, hl_image_free);
  g_clear_pointer (&binary->jit, hl_jit_free);
  hl_known_free (binary->known);
  g_ptr_array_unref (binary->keys);
  g_free (binary);
}

guint32
hl_binary_get_id (const HlBinary *binary)
{
  return binary->id;
}

HlBinaryKind
hl_binary_get_kind (const HlBinary *binary)
{
  return binary->kind;
}

const char *
hl_binary_get_name (const HlBinary *binary)
{
  return binary->name;
}

const char *
hl_binary_get_path (const HlBinary *binary)
{
  return binary->provenance.path;
}

gboolean
hl_binary_is_system (const HlBinary *binary)
{
  return binary->provenance.is_system;
}

GData **
hl_binary_get_datalist (HlBinary *binary)
{
  return &binary->datalist;
}

static const HlMachine *
get_machine (HlBinary *binary)
{
  return hl_surroundings_get_machine (binary->surroundings);
}

static gboolean
is_in_kallsyms (const HlBinary *binary)
{
  return binary->kernel_part == HL_KERNEL_PART_CORE || binary->kernel_part == HL_KERNEL_PART_MODULE;
}

void
hl_binary_preload_symbols (HlBinary *binary)
{
  if (hl_known_has_symbols (binary->known))
    return;
  if (binary->image != NULL)
    hl_image_load_symbols (binary->image);
  else if (is_in_kallsyms (binary))
    hl_kernel_load (binary->surroundings->kernel, get_machine (binary));
}

static gboolean
find_own_symbol (HlBinary *binary, guint64 address, HlSymbol *symbol)
{
  if (binary->image != NULL)
    return hl_image_find_symbol (binary->image, address, symbol);
  if (binary->jit != NULL)
    return hl_jit_find_symbol (binary->jit, address, symbol);
  if (is_in_kallsyms (binary))
    return hl_kernel_find_symbol (binary->surroundings->kernel, get_machine (binary),
                                  binary->kernel_part == HL_KERNEL_PART_MODULE ? binary->name
                                                                               : NULL,
                                  binary->provenance.start, address, symbol);
  if (binary->kernel_part == HL_KERNEL_PART_PROGRAM)
    *symbol = (HlSymbol){ 0, binary->provenance.end - binary->provenance.start, binary->name };
  return binary->kernel_part == HL_KERNEL_PART_PROGRAM;
}

gboolean
hl_binary_find_symbol (HlBinary *binary, guint64 address, HlSymbol *symbol)
{
  HlSymbol own;

  if (!hl_known_find_symbol (binary->known, address, symbol))
    return find_own_symbol (binary, address, symbol);
  /* Debug symbols may have been installed since it was recorded. */
  if (symbol->name == NULL && find_own_symbol (binary, address, &own) && own.name != NULL)
    *symbol = own;
  return TRUE;
}

void
hl_binary_find_source (HlBinary *binary, guint64 address, GArray *frames)
{
  const GArray *known = hl_known_find_source (binary->known, address);
  HlSourceFrame frame;

  if (known != NULL)
    g_array_append_vals (frames, known->data, known->len);
  else if (binary->image != NULL)
    hl_image_find_source (binary->image, address, frames);
  else if (hl_binary_find_line (binary, address, &frame))
    g_array_append_val (frames, frame);
}

gboolean
hl_binary_find_line (HlBinary *binary, guint64 address, HlSourceFrame *frame)
{
  const GArray *known = hl_known_find_source (binary->known, address);

  if (known != NULL && known->len > 0)
    {
      *frame = g_array_index (known, HlSourceFrame, 0);
      frame->function = NULL;
    }
  if (known != NULL)
    return known->len > 0 && frame->file != NULL;
  if (binary->image != NULL)
    return hl_image_find_line (binary->image, address, frame);
  return binary->jit != NULL && hl_jit_find_line (binary->jit, address, frame);
}

void
hl_binary_add_known_symbol (HlBinary *binary, const HlSymbol *symbol)
{
  hl_known_add_symbol (binary->known, symbol);
}

void
hl_binary_add_known_source (HlBinary *binary, guint64 address, const HlSourceFrame *frames,
                            guint n_frames)
{
  hl_known_add_source (binary->known, address, frames, n_frames);
}

HlFileState
hl_binary_query_file (HlBinary *binary, HlFileInfo *info)
{
  HlFileState state = HL_FILE_NONE;
  const HlElfFile *file = binary->image != NULL ? hl_image_get_file (binary->image, &state) : NULL;
  const HlArch *arch = hl_arch_for_name (get_machine (binary)->architecture);

  if (info != NULL && file != NULL)
    *info = (HlFileInfo){ file->path, file->identity.size, file->identity.mtime_ns, file->machine };
  else if (info != NULL)
    *info = (HlFileInfo){ .machine = arch != NULL ? arch->machine : EM_NONE };
  return state;
}

gint64
hl_binary_get_built_ns (HlBinary *binary)
{
  HlFileInfo info;

  if (binary->jit != NULL)
    return hl_jit_get_started_ns (binary->jit);
  return hl_binary_query_file (binary, &info) == HL_FILE_FOUND ? info.mtime_ns : 0;
}

static char *
dup_file_problem (HlBinary *binary)
{
  g_autofree char *path = hl_text_dup_printable (binary->provenance.path, -1);

  switch (hl_binary_query_file (binary, NULL))
    {
    case HL_FILE_MISSING:
      return g_strdup_printf (_ ("“%s” is not on this computer"), path);
    case HL_FILE_CHANGED:
      return g_strdup_printf (_ ("“%s” is not the build that was recorded"), path);
    case HL_FILE_UNREADABLE:
      return g_strdup_printf (_ ("“%s” cannot be read as a program or library"), path);
    default:
      return NULL;
    }
}

char *
hl_binary_dup_problem (HlBinary *binary)
{
  if (binary->image != NULL)
    return dup_file_problem (binary);
  if (hl_known_has_symbols (binary->known))
    return NULL;
  if (binary->jit != NULL && !hl_jit_has_names (binary->jit))
    return g_strdup (
        _ ("The runtime wrote neither a perf map nor a jitdump for its generated code"));
  if (is_in_kallsyms (binary)
      && !hl_kernel_load (binary->surroundings->kernel, get_machine (binary)))
    return g_strdup (_ ("The kernel’s names are hidden, or another kernel was recorded"));
  return NULL;
}

GBytes *
hl_binary_read (HlBinary *binary, guint64 start, guint64 end)
{
  const HlElfFile *file = binary->image != NULL ? hl_image_get_file (binary->image, NULL) : NULL;

  if (binary->jit != NULL && start < end)
    return hl_jit_read (binary->jit, start, end);
  if (file == NULL || start >= MIN (end, file->identity.size))
    return NULL;

  gsize size = MIN (end, file->identity.size) - start;
  g_autofree guint8 *bytes = g_try_malloc (size);

  if (bytes == NULL || hl_elf_file_read (file, start, bytes, size) != size
      || !hl_elf_file_is_intact (file))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&bytes), size);
}

static const HlElfFile *
get_layout (HlBinary *binary)
{
  return binary->image != NULL ? hl_image_get_layout (binary->image) : NULL;
}

gboolean
hl_binary_address_to_vaddr (HlBinary *binary, guint64 address, guint64 *elf_vaddr)
{
  const HlElfFile *layout = get_layout (binary);

  return layout != NULL && hl_elf_file_offset_to_vaddr (layout, address, elf_vaddr);
}

gboolean
hl_binary_vaddr_to_address (HlBinary *binary, guint64 elf_vaddr, guint64 *address)
{
  const HlElfFile *layout = get_layout (binary);

  return layout != NULL && hl_elf_file_vaddr_to_offset (layout, elf_vaddr, address);
}

static HlProvenance
get_full_provenance (HlBinary *binary)
{
  return get_layout (binary) != NULL ? hl_image_get_provenance (binary->image) : binary->provenance;
}

const char *
hl_binary_get_build_id (HlBinary *binary)
{
  return get_full_provenance (binary).build_id;
}

const char *
hl_binary_get_cache_key (HlBinary *binary)
{
  HlProvenance provenance = get_full_provenance (binary);
  g_autofree char *key = hl_provenance_dup_cache_key (&provenance);

  return g_intern_string (key);
}

gboolean
hl_binary_has_debug_info (HlBinary *binary)
{
  const HlElfFile *file = get_layout (binary);

  if (file != NULL && !file->has_debug_info)
    file = hl_image_get_debug_file (binary->image);
  return file != NULL && file->has_debug_info;
}

const char *
hl_binary_get_debug_path (HlBinary *binary)
{
  const HlElfFile *file = binary->image != NULL ? hl_image_get_debug_file (binary->image) : NULL;

  return file != NULL ? file->path : NULL;
}

gboolean
hl_binary_set_debug_file (HlBinary *binary, const char *path, GError **error)
{
  g_autoptr (HlElfFile) file = hl_elf_file_open (path, FALSE);

  if (binary->image == NULL || file == NULL
      || !hl_build_id_matches (hl_binary_get_build_id (binary), file->build_id))
    {
      g_autofree char *shown = hl_text_dup_printable (path, -1);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("“%s” is not the debug file of %s"), shown, binary->name);
      return FALSE;
    }
  hl_image_set_debug_file (binary->image, g_steal_pointer (&file));
  g_atomic_int_inc (&binary->surroundings->generation);
  return TRUE;
}
