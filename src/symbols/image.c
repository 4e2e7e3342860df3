#include "symbols/image.h"

#include "symbols/debug-info.h"
#include "symbols/elf-symbols.h"

struct HlImage
{
  const HlMachine **machine;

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
get_machine (HlImage *image)
{
  return g_atomic_pointer_get (image->machine);
}

HlImage *
hl_image_new (const HlProvenance *provenance, const HlMachine **machine)
{
  HlImage *image = g_new0 (HlImage, 1);

  image->machine = machine;
  image->provenance = *provenance;
  g_mutex_init (&image->file_lock);
  g_mutex_init (&image->debug_file_lock);
  g_mutex_init (&image->names_lock);
  g_mutex_init (&image->lines_lock);
  g_mutex_init (&image->unwind_lock);
  return image;
}

void
hl_image_free (HlImage *image)
{
  g_clear_pointer (&image->cfi, hl_cfi_free);
  g_clear_pointer (&image->debug_file_cfi, hl_cfi_free);
  g_slist_free_full (image->all_symbols, (GDestroyNotify) hl_elf_symbols_free);
  g_slist_free_full (image->all_debug_infos, (GDestroyNotify) hl_debug_info_free);
  g_slist_free_full (image->all_files, (GDestroyNotify) hl_elf_file_free);
  g_slist_free_full (image->all_debug_files, (GDestroyNotify) hl_elf_file_free);
  g_mutex_clear (&image->file_lock);
  g_mutex_clear (&image->debug_file_lock);
  g_mutex_clear (&image->names_lock);
  g_mutex_clear (&image->lines_lock);
  g_mutex_clear (&image->unwind_lock);
  g_free (image);
}

HlProvenance
hl_image_get_provenance (HlImage *image)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->file_lock);

  return image->provenance;
}

static void
search_file (HlImage *image)
{
  image->searched = TRUE;
  image->file = hl_locate_binary (get_machine (image), &image->provenance, &image->state);
  if (image->file == NULL)
    return;
  image->all_files = g_slist_prepend (image->all_files, image->file);
  if (image->layout != NULL)
    return;

  /* From now on, only this very build will do. */
  image->provenance.build_id = g_intern_string (image->file->build_id);
  if (image->provenance.identity.size == 0)
    image->provenance.identity = image->file->identity;
  g_atomic_pointer_set (&image->layout, image->file);
}

HlElfFile *
hl_image_get_file (HlImage *image, HlFileState *state)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->file_lock);

  if (!image->searched || (image->file != NULL && !hl_elf_file_is_intact (image->file)))
    search_file (image);
  if (state != NULL)
    *state = image->state;
  return image->file;
}

const HlElfFile *
hl_image_get_layout (HlImage *image)
{
  const HlElfFile *layout = g_atomic_pointer_get (&image->layout);

  return layout != NULL ? layout : hl_image_get_file (image, NULL);
}

gboolean
hl_image_was_rewritten_before (HlImage *image, const HlProvenance *mapping)
{
  const HlElfFile *layout = g_atomic_pointer_get (&image->layout);

  return layout != NULL && !hl_elf_file_is_intact (layout)
         && !hl_provenance_predates (mapping, get_machine (image),
                                     hl_elf_file_identify_again (layout).mtime_ns);
}

gboolean
hl_image_note_mapping (HlImage *image, const HlProvenance *mapping)
{
  g_mutex_lock (&image->file_lock);

  gboolean given_up = image->searched && image->file == NULL;

  image->provenance.pid = mapping->pid;
  image->provenance.parent_pid = mapping->parent_pid;
  image->provenance.start = mapping->start;
  image->provenance.end = mapping->end;

  gboolean wanted = given_up || (!image->noted && hl_provenance_is_fleeting (&image->provenance));

  image->noted = TRUE;
  if (wanted && image->file == NULL)
    search_file (image);

  gboolean opened = wanted && image->file != NULL;

  g_mutex_unlock (&image->file_lock);
  if (opened)
    hl_image_get_debug_file (image);
  return opened && given_up;
}

static void
take_debug_file (HlImage *image, HlElfFile *file)
{
  image->searched_debug_file = TRUE;
  image->debug_file = file;
  if (file != NULL)
    image->all_debug_files = g_slist_prepend (image->all_debug_files, file);
}

HlElfFile *
hl_image_get_debug_file (HlImage *image)
{
  const HlElfFile *file = hl_image_get_layout (image);
  HlProvenance provenance = hl_image_get_provenance (image);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->debug_file_lock);

  if (file != NULL && !(file->has_debug_info && file->has_symtab)
      && (!image->searched_debug_file
          || (image->debug_file != NULL && !hl_elf_file_is_intact (image->debug_file))))
    take_debug_file (image, hl_locate_debug_file (get_machine (image), &provenance, file));
  return image->debug_file;
}

void
hl_image_set_debug_file (HlImage *image, HlElfFile *file)
{
  g_mutex_lock (&image->debug_file_lock);
  take_debug_file (image, file);
  g_mutex_unlock (&image->debug_file_lock);

  g_mutex_lock (&image->names_lock);
  image->symbols = NULL;
  g_mutex_unlock (&image->names_lock);

  g_mutex_lock (&image->lines_lock);
  if (image->debug_info != NULL && hl_debug_info_is_empty (image->debug_info))
    image->debug_info = NULL;
  g_mutex_unlock (&image->lines_lock);
}

static gboolean
to_vaddr (HlImage *image, guint64 address, guint64 *vaddr)
{
  const HlElfFile *layout = hl_image_get_layout (image);

  return layout != NULL && hl_elf_file_offset_to_vaddr (layout, address, vaddr);
}

static HlElfSymbols *
get_symbols (HlImage *image)
{
  HlElfFile *file = image->symbols == NULL ? hl_image_get_file (image, NULL) : NULL;

  if (file != NULL)
    {
      image->symbols = hl_elf_symbols_new (file, hl_image_get_debug_file (image));
      image->all_symbols = g_slist_prepend (image->all_symbols, image->symbols);
    }
  return image->symbols;
}

void
hl_image_load_symbols (HlImage *image)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->names_lock);

  get_symbols (image);
}

gboolean
hl_image_find_symbol (HlImage *image, guint64 address, HlSymbol *symbol)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->names_lock);
  guint64 vaddr;

  if (!to_vaddr (image, address, &vaddr) || get_symbols (image) == NULL
      || !hl_elf_symbols_find (image->symbols, vaddr, symbol))
    return FALSE;
  symbol->start += address - vaddr;
  symbol->end += address - vaddr;
  return TRUE;
}

static HlDebugInfo *
get_debug_info (HlImage *image)
{
  if (image->debug_info != NULL)
    return image->debug_info;

  HlElfFile *file = hl_image_get_file (image, NULL);

  if (file == NULL || !file->has_debug_info)
    file = hl_image_get_debug_file (image);
  image->debug_info = hl_debug_info_new (file, get_machine (image));
  image->all_debug_infos = g_slist_prepend (image->all_debug_infos, image->debug_info);
  return image->debug_info;
}

gboolean
hl_image_find_line (HlImage *image, guint64 address, HlSourceFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->lines_lock);
  guint64 vaddr;

  return to_vaddr (image, address, &vaddr)
         && hl_debug_info_find_line (get_debug_info (image), vaddr, frame);
}

void
hl_image_find_source (HlImage *image, guint64 address, GArray *frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->lines_lock);
  guint64 vaddr;

  if (to_vaddr (image, address, &vaddr))
    hl_debug_info_find_source (get_debug_info (image), vaddr, frames);
}

gboolean
hl_image_find_rule (HlImage *image, guint64 address, HlRule *rule, HlCfiRow **row)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&image->unwind_lock);
  HlElfFile *file;
  guint64 vaddr;

  if (image->cfi == NULL && (file = hl_image_get_file (image, NULL)) != NULL)
    image->cfi = hl_cfi_new (file);
  if (image->cfi == NULL || !to_vaddr (image, address, &vaddr))
    return FALSE;
  if (hl_cfi_find_rule (image->cfi, vaddr, rule, row))
    return TRUE;

  /* Stripping moves .debug_frame away. */
  if (image->debug_file_cfi == NULL && (file = hl_image_get_debug_file (image)) != NULL
      && file->has_debug_frame)
    image->debug_file_cfi = hl_cfi_new (file);
  return image->debug_file_cfi != NULL
         && hl_cfi_find_rule (image->debug_file_cfi, vaddr, rule, row);
}
