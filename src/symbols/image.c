#include "symbols/image.h"

#include "symbols/debug-info.h"
#include "symbols/elf-symbols.h"

struct HlImage
{
  const HlMachine *const *machine;

  GMutex file_lock;
  HlProvenance provenance;
  gboolean searched, noted;
  HlFileState state;
  HlElfFile *file;
  HlElfFile *layout; /* atomic */

  GMutex debug_file_lock;
  gboolean searched_debug_file;
  HlElfFile *debug_file;

  /* Names that were lent out must last, so nothing that is replaced is freed before the image. */
  GMutex names_lock;
  HlElfSymbols *symbols;
  GSList *all_symbols;

  GMutex lines_lock;
  HlDebugInfo *debug_info;
  GSList *all_debug_infos;

  GMutex unwind_lock;
  HlCfi *cfi, *debug_file_cfi;

  GSList *all_files, *all_debug_files;
};

static const HlMachine *
get_machine (HlImage *self)
{
  return g_atomic_pointer_get (self->machine);
}

HlImage *
hl_image_new (const HlProvenance *provenance, const HlMachine *const *machine)
{
  HlImage *self = g_new0 (HlImage, 1);

  self->machine = machine;
  self->provenance = *provenance;
  g_mutex_init (&self->file_lock);
  g_mutex_init (&self->debug_file_lock);
  g_mutex_init (&self->names_lock);
  g_mutex_init (&self->lines_lock);
  g_mutex_init (&self->unwind_lock);
  return self;
}

void
hl_image_free (HlImage *self)
{
  g_clear_pointer (&self->cfi, hl_cfi_free);
  g_clear_pointer (&self->debug_file_cfi, hl_cfi_free);
  g_slist_free_full (self->all_symbols, (GDestroyNotify) hl_elf_symbols_free);
  g_slist_free_full (self->all_debug_infos, (GDestroyNotify) hl_debug_info_free);
  g_slist_free_full (self->all_files, (GDestroyNotify) hl_elf_file_free);
  g_slist_free_full (self->all_debug_files, (GDestroyNotify) hl_elf_file_free);
  g_mutex_clear (&self->file_lock);
  g_mutex_clear (&self->debug_file_lock);
  g_mutex_clear (&self->names_lock);
  g_mutex_clear (&self->lines_lock);
  g_mutex_clear (&self->unwind_lock);
  g_free (self);
}

HlProvenance
hl_image_get_provenance (HlImage *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->file_lock);

  return self->provenance;
}

static void
search_file (HlImage *self)
{
  self->searched = TRUE;
  self->file = hl_locate_binary (get_machine (self), &self->provenance, &self->state);
  if (self->file == NULL)
    return;
  self->all_files = g_slist_prepend (self->all_files, self->file);
  if (self->layout != NULL)
    return;

  /* From now on, only this very build will do. */
  self->provenance.build_id = g_intern_string (self->file->build_id);
  if (self->provenance.identity.size == 0)
    self->provenance.identity = self->file->identity;
  g_atomic_pointer_set (&self->layout, self->file);
}

HlElfFile *
hl_image_get_file (HlImage *self, HlFileState *state)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->file_lock);

  if (!self->searched || (self->file != NULL && !hl_elf_file_is_intact (self->file)))
    search_file (self);
  if (state != NULL)
    *state = self->state;
  return self->file;
}

const HlElfFile *
hl_image_get_layout (HlImage *self)
{
  const HlElfFile *layout = g_atomic_pointer_get (&self->layout);

  return layout != NULL ? layout : hl_image_get_file (self, NULL);
}

gboolean
hl_image_was_rewritten_before (HlImage *self, const HlProvenance *mapping)
{
  const HlElfFile *layout = g_atomic_pointer_get (&self->layout);

  return layout != NULL && !hl_elf_file_is_intact (layout)
         && !hl_provenance_predates (mapping, get_machine (self),
                                     hl_elf_file_identify_again (layout).mtime_ns);
}

gboolean
hl_image_note_mapping (HlImage *self, const HlProvenance *mapping)
{
  g_mutex_lock (&self->file_lock);

  gboolean given_up = self->searched && self->file == NULL;

  self->provenance.pid = mapping->pid;
  self->provenance.parent_pid = mapping->parent_pid;
  self->provenance.start = mapping->start;
  self->provenance.end = mapping->end;

  gboolean wanted = given_up || (!self->noted && hl_provenance_is_fleeting (&self->provenance));

  self->noted = TRUE;
  if (wanted && self->file == NULL)
    search_file (self);

  gboolean opened = wanted && self->file != NULL;

  g_mutex_unlock (&self->file_lock);
  if (opened)
    hl_image_get_debug_file (self);
  return opened && given_up;
}

static void
take_debug_file (HlImage *self, HlElfFile *file)
{
  self->searched_debug_file = TRUE;
  self->debug_file = file;
  if (file != NULL)
    self->all_debug_files = g_slist_prepend (self->all_debug_files, file);
}

HlElfFile *
hl_image_get_debug_file (HlImage *self)
{
  const HlElfFile *file = hl_image_get_layout (self);
  HlProvenance provenance = hl_image_get_provenance (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->debug_file_lock);

  if (file != NULL && !(file->has_debug_info && file->has_symtab)
      && (!self->searched_debug_file
          || (self->debug_file != NULL && !hl_elf_file_is_intact (self->debug_file))))
    take_debug_file (self, hl_locate_debug_file (get_machine (self), &provenance, file));
  return self->debug_file;
}

void
hl_image_set_debug_file (HlImage *self, HlElfFile *file)
{
  g_mutex_lock (&self->debug_file_lock);
  take_debug_file (self, file);
  g_mutex_unlock (&self->debug_file_lock);

  g_mutex_lock (&self->names_lock);
  self->symbols = NULL;
  g_mutex_unlock (&self->names_lock);

  g_mutex_lock (&self->lines_lock);
  if (self->debug_info != NULL && hl_debug_info_is_empty (self->debug_info))
    self->debug_info = NULL;
  g_mutex_unlock (&self->lines_lock);
}

static gboolean
to_vaddr (HlImage *self, guint64 address, guint64 *vaddr)
{
  const HlElfFile *layout = hl_image_get_layout (self);

  return layout != NULL && hl_elf_file_offset_to_vaddr (layout, address, vaddr);
}

static HlElfSymbols *
get_symbols (HlImage *self)
{
  HlElfFile *file = self->symbols == NULL ? hl_image_get_file (self, NULL) : NULL;

  if (file != NULL)
    {
      self->symbols = hl_elf_symbols_new (file, hl_image_get_debug_file (self));
      self->all_symbols = g_slist_prepend (self->all_symbols, self->symbols);
    }
  return self->symbols;
}

void
hl_image_load_symbols (HlImage *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->names_lock);

  get_symbols (self);
}

gboolean
hl_image_find_symbol (HlImage *self, guint64 address, HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->names_lock);
  guint64 vaddr;

  if (!to_vaddr (self, address, &vaddr) || get_symbols (self) == NULL
      || !hl_elf_symbols_find (self->symbols, vaddr, symbol))
    return FALSE;
  symbol->start += address - vaddr;
  symbol->end += address - vaddr;
  return TRUE;
}

static HlDebugInfo *
get_debug_info (HlImage *self)
{
  if (self->debug_info != NULL)
    return self->debug_info;

  HlElfFile *file = hl_image_get_file (self, NULL);

  if (file == NULL || !file->has_debug_info)
    file = hl_image_get_debug_file (self);
  self->debug_info = hl_debug_info_new (file, get_machine (self));
  self->all_debug_infos = g_slist_prepend (self->all_debug_infos, self->debug_info);
  return self->debug_info;
}

gboolean
hl_image_find_line (HlImage *self, guint64 address, HlSourceFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lines_lock);
  guint64 vaddr;

  return to_vaddr (self, address, &vaddr)
         && hl_debug_info_find_line (get_debug_info (self), vaddr, frame);
}

void
hl_image_find_source (HlImage *self, guint64 address, GArray *frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lines_lock);
  guint64 vaddr;

  if (to_vaddr (self, address, &vaddr))
    hl_debug_info_find_source (get_debug_info (self), vaddr, frames);
}

gboolean
hl_image_find_rule (HlImage *self, guint64 address, HlRule *rule, HlCfiRow **row)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->unwind_lock);
  HlElfFile *file;
  guint64 vaddr;

  if (self->cfi == NULL && (file = hl_image_get_file (self, NULL)) != NULL)
    self->cfi = hl_cfi_new (file);
  if (self->cfi == NULL || !to_vaddr (self, address, &vaddr))
    return FALSE;
  if (hl_cfi_find_rule (self->cfi, vaddr, rule, row))
    return TRUE;

  /* Stripping moves .debug_frame away. */
  if (self->debug_file_cfi == NULL && (file = hl_image_get_debug_file (self)) != NULL
      && file->has_debug_frame)
    self->debug_file_cfi = hl_cfi_new (file);
  return self->debug_file_cfi != NULL && hl_cfi_find_rule (self->debug_file_cfi, vaddr, rule, row);
}
