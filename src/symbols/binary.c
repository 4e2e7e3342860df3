#include "symbols/binary-private.h"

#include "base/text.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

HlBinary *
hl_binary_new (HlSurroundings *surroundings, HlBinaryKind kind, HlKernelPart kernel_part,
               const char *name, const HlProvenance *provenance)
{
  HlBinary *self = g_new0 (HlBinary, 1);

  self->kind = kind;
  self->kernel_part = kernel_part;
  self->name = hl_text_intern_printable (name, -1);
  self->provenance = *provenance;
  self->provenance.path = g_intern_string (provenance->path);
  self->provenance.build_id = g_intern_string (provenance->build_id);
  self->provenance.is_vdso = kind == HL_BINARY_VDSO;
  self->provenance.is_system =
      kind == HL_BINARY_FILE ? hl_path_is_system (provenance->path) : kind != HL_BINARY_JIT;
  self->surroundings = surroundings;
  self->keys = g_ptr_array_new_with_free_func (g_free);
  self->known = hl_known_new ();
  if (kind == HL_BINARY_FILE || kind == HL_BINARY_VDSO)
    self->image = hl_image_new (&self->provenance, &surroundings->machine);
  else if (kind == HL_BINARY_JIT)
    self->jit = hl_jit_new (provenance->pid, &surroundings->machine, &surroundings->generation);
  return self;
}

void
hl_binary_free (HlBinary *self)
{
  g_datalist_clear (&self->datalist);
  g_clear_pointer (&self->image, hl_image_free);
  g_clear_pointer (&self->jit, hl_jit_free);
  hl_known_free (self->known);
  g_ptr_array_unref (self->keys);
  g_free (self);
}

guint32
hl_binary_get_id (const HlBinary *self)
{
  return self->id;
}

HlBinaryKind
hl_binary_get_kind (const HlBinary *self)
{
  return self->kind;
}

const char *
hl_binary_get_name (const HlBinary *self)
{
  return self->name;
}

const char *
hl_binary_get_path (const HlBinary *self)
{
  return self->provenance.path;
}

gboolean
hl_binary_is_system (const HlBinary *self)
{
  return self->provenance.is_system;
}

GData **
hl_binary_get_datalist (HlBinary *self)
{
  return &self->datalist;
}

static const HlMachine *
get_machine (HlBinary *self)
{
  return hl_surroundings_get_machine (self->surroundings);
}

static gboolean
is_in_kallsyms (const HlBinary *self)
{
  return self->kernel_part == HL_KERNEL_PART_CORE || self->kernel_part == HL_KERNEL_PART_MODULE;
}

void
hl_binary_preload_symbols (HlBinary *self)
{
  if (hl_known_has_symbols (self->known))
    return;
  if (self->image != NULL)
    hl_image_load_symbols (self->image);
  else if (is_in_kallsyms (self))
    hl_kernel_load (self->surroundings->kernel, get_machine (self));
}

static gboolean
find_own_symbol (HlBinary *self, guint64 address, HlSymbol *symbol)
{
  if (self->image != NULL)
    return hl_image_find_symbol (self->image, address, symbol);
  if (self->jit != NULL)
    return hl_jit_find_symbol (self->jit, address, symbol);
  if (is_in_kallsyms (self))
    return hl_kernel_find_symbol (self->surroundings->kernel, get_machine (self),
                                  self->kernel_part == HL_KERNEL_PART_MODULE ? self->name : NULL,
                                  self->provenance.start, address, symbol);
  if (self->kernel_part == HL_KERNEL_PART_PROGRAM)
    *symbol = (HlSymbol){ 0, self->provenance.end - self->provenance.start, self->name };
  return self->kernel_part == HL_KERNEL_PART_PROGRAM;
}

gboolean
hl_binary_find_symbol (HlBinary *self, guint64 address, HlSymbol *symbol)
{
  HlSymbol own;

  if (!hl_known_find_symbol (self->known, address, symbol))
    return find_own_symbol (self, address, symbol);
  /* Debug symbols may have been installed since it was recorded. */
  if (symbol->name == NULL && find_own_symbol (self, address, &own) && own.name != NULL)
    *symbol = own;
  return TRUE;
}

void
hl_binary_find_source (HlBinary *self, guint64 address, GArray *frames)
{
  const GArray *known = hl_known_find_source (self->known, address);
  HlSourceFrame frame;

  if (known != NULL)
    g_array_append_vals (frames, known->data, known->len);
  else if (self->image != NULL)
    hl_image_find_source (self->image, address, frames);
  else if (hl_binary_find_line (self, address, &frame))
    g_array_append_val (frames, frame);
}

gboolean
hl_binary_find_line (HlBinary *self, guint64 address, HlSourceFrame *frame)
{
  const GArray *known = hl_known_find_source (self->known, address);

  if (known != NULL && known->len > 0)
    {
      *frame = g_array_index (known, HlSourceFrame, 0);
      frame->function = NULL;
    }
  if (known != NULL)
    return known->len > 0 && frame->file != NULL;
  if (self->image != NULL)
    return hl_image_find_line (self->image, address, frame);
  return self->jit != NULL && hl_jit_find_line (self->jit, address, frame);
}

void
hl_binary_add_known_symbol (HlBinary *self, const HlSymbol *symbol)
{
  hl_known_add_symbol (self->known, symbol);
}

void
hl_binary_add_known_source (HlBinary *self, guint64 address, const HlSourceFrame *frames,
                            guint n_frames)
{
  hl_known_add_source (self->known, address, frames, n_frames);
}

HlFileState
hl_binary_query_file (HlBinary *self, HlFileInfo *info)
{
  HlFileState state = HL_FILE_NONE;
  const HlElfFile *file = self->image != NULL ? hl_image_get_file (self->image, &state) : NULL;
  const HlArch *arch = hl_arch_for_name (get_machine (self)->architecture);

  if (info != NULL && file != NULL)
    *info = (HlFileInfo){ file->path, file->identity.size, file->identity.mtime_ns, file->machine };
  else if (info != NULL)
    *info = (HlFileInfo){ .machine = arch != NULL ? arch->machine : EM_NONE };
  return state;
}

static char *
dup_file_problem (HlBinary *self)
{
  g_autofree char *path = hl_text_dup_printable (self->provenance.path, -1);

  switch (hl_binary_query_file (self, NULL))
    {
    case HL_FILE_MISSING:
      return g_strdup_printf (_("“%s” is not on this computer"), path);
    case HL_FILE_CHANGED:
      return g_strdup_printf (_("“%s” is not the build that was recorded"), path);
    case HL_FILE_UNREADABLE:
      return g_strdup_printf (_("“%s” cannot be read as a program or library"), path);
    default:
      return NULL;
    }
}

char *
hl_binary_dup_problem (HlBinary *self)
{
  if (self->image != NULL)
    return dup_file_problem (self);
  if (hl_known_has_symbols (self->known))
    return NULL;
  if (self->jit != NULL && !hl_jit_has_names (self->jit))
    return g_strdup (
        _("The runtime wrote neither a perf map nor a jitdump for its generated code"));
  if (is_in_kallsyms (self) && !hl_kernel_load (self->surroundings->kernel, get_machine (self)))
    return g_strdup (_("The kernel’s names are hidden, or another kernel was recorded"));
  return NULL;
}

GBytes *
hl_binary_read (HlBinary *self, guint64 start, guint64 end)
{
  const HlElfFile *file = self->image != NULL ? hl_image_get_file (self->image, NULL) : NULL;

  if (self->jit != NULL && start < end)
    return hl_jit_read (self->jit, start, end);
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
get_layout (HlBinary *self)
{
  return self->image != NULL ? hl_image_get_layout (self->image) : NULL;
}

gboolean
hl_binary_address_to_vaddr (HlBinary *self, guint64 address, guint64 *elf_vaddr)
{
  const HlElfFile *layout = get_layout (self);

  return layout != NULL && hl_elf_file_offset_to_vaddr (layout, address, elf_vaddr);
}

gboolean
hl_binary_vaddr_to_address (HlBinary *self, guint64 elf_vaddr, guint64 *address)
{
  const HlElfFile *layout = get_layout (self);

  return layout != NULL && hl_elf_file_vaddr_to_offset (layout, elf_vaddr, address);
}

static HlProvenance
get_full_provenance (HlBinary *self)
{
  return get_layout (self) != NULL ? hl_image_get_provenance (self->image) : self->provenance;
}

const char *
hl_binary_get_build_id (HlBinary *self)
{
  return get_full_provenance (self).build_id;
}

const char *
hl_binary_get_cache_key (HlBinary *self)
{
  HlProvenance provenance = get_full_provenance (self);
  g_autofree char *key = hl_provenance_dup_cache_key (&provenance);

  return g_intern_string (key);
}

gboolean
hl_binary_has_debug_info (HlBinary *self)
{
  const HlElfFile *file = get_layout (self);

  if (file != NULL && !file->has_debug_info)
    file = hl_image_get_debug_file (self->image);
  return file != NULL && file->has_debug_info;
}

const char *
hl_binary_get_debug_path (HlBinary *self)
{
  const HlElfFile *file = self->image != NULL ? hl_image_get_debug_file (self->image) : NULL;

  return file != NULL ? file->path : NULL;
}

gboolean
hl_binary_set_debug_file (HlBinary *self, const char *path, GError **error)
{
  g_autoptr (HlElfFile) file = hl_elf_file_open (path, FALSE);

  if (self->image == NULL || file == NULL
      || !hl_build_id_matches (hl_binary_get_build_id (self), file->build_id))
    {
      g_autofree char *shown = hl_text_dup_printable (path, -1);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _("“%s” is not the debug file of %s"), shown, self->name);
      return FALSE;
    }
  hl_image_set_debug_file (self->image, g_steal_pointer (&file));
  g_atomic_int_inc (&self->surroundings->generation);
  return TRUE;
}
