/* An open ELF file, which stays readable after it is deleted. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>

/* libelf has no locks, so each of these jobs has a handle of its own, and guards it itself. */
typedef enum
{
  HL_ELF_FOR_NAMES,
  HL_ELF_FOR_UNWINDING,
  HL_ELF_FOR_LINES,
  HL_N_ELF_USES
} HlElfUse;

typedef struct
{
  guint64 inode, generation; /* the generation is 0 where the file system has none */
  guint64 size;
  gint64 mtime_ns;
} HlFileIdentity;

HlFileIdentity hl_file_identity_from_status (const struct stat *status);

/* These members never change, so any thread may read them. */
typedef struct
{
  char *path;
  HlFileIdentity identity;
  char *build_id; /* in hex; NULL without */
  guint16 machine;
  guint64 entry_vaddr;
  gboolean has_symtab, has_debug_info, has_debug_frame;
  char *debug_link; /* NULL without */
  guint32 debug_link_crc;
  Elf *handles[HL_N_ELF_USES];

  /* private */
  int fd;
  GArray *segments, *stub_sections;
} HlElfFile;

/* NULL with errno set on failure. A @stable file is one that nobody rewrites in place. */
HlElfFile *hl_elf_file_open (const char *path, gboolean stable);
HlElfFile *hl_elf_file_new_from_memory (const char *name, gconstpointer image, gsize size);
void hl_elf_file_free (HlElfFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlElfFile, hl_elf_file_free)

HlFileIdentity hl_elf_file_identify_again (const HlElfFile *file);
/* FALSE once it was rewritten in place: only what has been loaded from it is still good. */
gboolean hl_elf_file_is_intact (const HlElfFile *file);
/* Returns the number of bytes read. */
gsize hl_elf_file_read (const HlElfFile *file, guint64 file_offset, gpointer buffer, gsize size);

gboolean hl_elf_file_offset_to_vaddr (const HlElfFile *file, guint64 file_offset, guint64 *vaddr);
gboolean hl_elf_file_vaddr_to_offset (const HlElfFile *file, guint64 vaddr, guint64 *file_offset);
/* The header of the PLT section that holds @vaddr, or NULL. */
const GElf_Shdr *hl_elf_file_find_stub_section (const HlElfFile *file, guint64 vaddr);

/* Never NULL. */
const char *hl_elf_get_section_name (Elf *elf, const GElf_Shdr *header);
/* The first section called @name that has contents, or NULL. */
Elf_Scn *hl_elf_find_section (Elf *elf, const char *name, GElf_Shdr *header);

char *hl_build_id_dup_hex (const guint8 *bytes, gsize size);
/* Recordings cut ids to 20 bytes, and older ones pad them to that with zeros. */
gboolean hl_build_id_matches (const char *recorded, const char *actual);
