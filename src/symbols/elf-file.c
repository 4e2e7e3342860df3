#include "symbols/elf-file.h"

#include "perfdata/record.h"
#include "symbols/regular-file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Touching the mapping of a file that has shrunk is fatal, so files that a build may rewrite are
 * read through a descriptor. Past this many, they are mapped like the stable ones. */
#define MAX_HELD_DESCRIPTORS 128

static int n_held_descriptors;

typedef struct
{
  guint64 file_offset, vaddr, size;
} Segment;

char *
hl_build_id_dup_hex (const guint8 *bytes, gsize size)
{
  char *hex = g_malloc0 (size * 2 + 1);

  for (gsize i = 0; i < size; i++)
    {
      hex[i * 2] = "0123456789abcdef"[bytes[i] >> 4];
      hex[i * 2 + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
  return hex;
}

gboolean
hl_build_id_matches (const char *recorded, const char *actual)
{
  if (recorded == NULL || actual == NULL)
    return FALSE;

  gsize length = MIN (strlen (actual), HL_BUILD_ID_MAX * 2);

  return g_str_equal (recorded, actual)
         || (strncmp (recorded, actual, length) == 0
             && recorded[length + strspn (recorded + length, "0")] == '\0');
}

const char *
hl_elf_get_section_name (Elf *elf, const GElf_Shdr *header)
{
  size_t names;
  const char *name =
      elf_getshdrstrndx (elf, &names) == 0 ? elf_strptr (elf, names, header->sh_name) : NULL;

  return name != NULL ? name : "";
}

Elf_Scn *
hl_elf_find_section (Elf *elf, const char *name, GElf_Shdr *header)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, header) != NULL && header->sh_type != SHT_NOBITS
        && g_str_equal (hl_elf_get_section_name (elf, header), name))
      return section;
  return NULL;
}

static void
add_segment (HlElfFile *file, guint64 file_offset, guint64 vaddr, guint64 size)
{
  Segment segment = { file_offset, vaddr, size };

  g_array_append_val (file->segments, segment);
}

static void
read_segments (HlElfFile *file, Elf *elf)
{
  GElf_Phdr header;

  for (int i = 0; gelf_getphdr (elf, i, &header) != NULL; i++)
    if (header.p_type == PT_LOAD)
      add_segment (file, header.p_offset, header.p_vaddr, header.p_filesz);
}

static void
read_sections (HlElfFile *file, Elf *elf)
{
  gboolean has_segments = file->segments->len > 0; /* the objects of perf inject may have none */
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      if (gelf_getshdr (section, &header) == NULL || header.sh_type == SHT_NOBITS)
        continue;

      const char *name = hl_elf_get_section_name (elf, &header);

      file->has_symtab |= header.sh_type == SHT_SYMTAB;
      file->has_debug_info |= g_str_has_suffix (name, "debug_info") && name[0] == '.';
      file->has_debug_frame |= g_str_has_suffix (name, "debug_frame");
      if (g_str_has_prefix (name, ".plt") || g_str_equal (name, ".iplt"))
        g_array_append_val (file->stub_sections, header);
      if (!has_segments && (header.sh_flags & SHF_EXECINSTR))
        add_segment (file, header.sh_offset, header.sh_addr, header.sh_size);
    }
}

static gboolean
read_headers (HlElfFile *file)
{
  Elf *elf = file->handles[HL_ELF_FOR_NAMES];
  const void *build_id;
  GElf_Ehdr header;

  if (elf_kind (elf) != ELF_K_ELF || gelf_getehdr (elf, &header) == NULL)
    return FALSE;
  file->machine = header.e_machine;
  file->entry_vaddr = header.e_entry;
  read_segments (file, elf);
  read_sections (file, elf);
  file->debug_link = g_strdup (dwelf_elf_gnu_debuglink (elf, &file->debug_link_crc));

  ssize_t size = dwelf_elf_gnu_build_id (elf, &build_id);

  if (size > 0)
    file->build_id = hl_build_id_dup_hex (build_id, (gsize) size);
  return TRUE;
}

HlFileIdentity
hl_file_identity_from_status (const struct stat *status)
{
  return (HlFileIdentity){
    .inode = status->st_ino,
    .size = (guint64) status->st_size,
    .mtime_ns = status->st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) + status->st_mtim.tv_nsec,
  };
}

static HlFileIdentity
identify (int fd)
{
  struct stat status = { 0 };

  fstat (fd, &status);
  return hl_file_identity_from_status (&status);
}

static HlElfFile *
take_descriptor (int fd, const char *path, gboolean stable)
{
  gboolean mapped = stable || g_atomic_int_get (&n_held_descriptors) >= MAX_HELD_DESCRIPTORS;
  HlElfFile *file = g_new0 (HlElfFile, 1);
  gboolean valid = TRUE;
  long generation = 0;

  file->path = g_strdup (path);
  file->fd = mapped ? -1 : fd;
  file->segments = g_array_new (FALSE, FALSE, sizeof (Segment));
  file->stub_sections = g_array_new (FALSE, FALSE, sizeof (GElf_Shdr));
  file->identity = identify (fd);
  if (ioctl (fd, FS_IOC_GETVERSION, &generation) == 0)
    file->identity.generation = (guint32) generation;

  elf_version (EV_CURRENT);
  for (int use = 0; use < HL_N_ELF_USES; use++)
    {
      file->handles[use] = elf_begin (fd, mapped ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
      valid &= file->handles[use] != NULL
               && (!mapped || elf_cntl (file->handles[use], ELF_C_FDREAD) == 0);
    }
  if (mapped)
    close (fd);
  else
    g_atomic_int_inc (&n_held_descriptors);

  if (valid && read_headers (file))
    return file;
  hl_elf_file_free (file);
  errno = ENOEXEC;
  return NULL;
}

HlElfFile *
hl_elf_file_open (const char *path, gboolean stable)
{
  int fd = hl_regular_file_open (path);

  return fd < 0 ? NULL : take_descriptor (fd, path, stable);
}

HlElfFile *
hl_elf_file_new_from_memory (const char *name, gconstpointer image, gsize size)
{
  int fd = memfd_create ("elf", MFD_CLOEXEC);

  if (fd < 0)
    return NULL;
  if (write (fd, image, size) == (gssize) size)
    return take_descriptor (fd, name, TRUE);
  close (fd);
  return NULL;
}

void
hl_elf_file_free (HlElfFile *file)
{
  for (int use = 0; use < HL_N_ELF_USES; use++)
    elf_end (file->handles[use]);
  if (file->fd >= 0)
    {
      close (file->fd);
      g_atomic_int_add (&n_held_descriptors, -1);
    }
  g_array_unref (file->segments);
  g_array_unref (file->stub_sections);
  g_free (file->debug_link);
  g_free (file->build_id);
  g_free (file->path);
  g_free (file);
}

HlFileIdentity
hl_elf_file_identify_again (const HlElfFile *file)
{
  return file->fd < 0 ? file->identity : identify (file->fd);
}

gboolean
hl_elf_file_is_intact (const HlElfFile *file)
{
  HlFileIdentity now = hl_elf_file_identify_again (file);

  return now.size == file->identity.size && now.mtime_ns == file->identity.mtime_ns;
}

gsize
hl_elf_file_read (const HlElfFile *file, guint64 file_offset, gpointer buffer, gsize size)
{
  if (file_offset >= file->identity.size)
    return 0;
  size = MIN (size, file->identity.size - file_offset);
  if (file->fd < 0)
    {
      memcpy (buffer, elf_rawfile (file->handles[HL_ELF_FOR_NAMES], NULL) + file_offset, size);
      return size;
    }

  gsize done = 0;

  for (gssize n = 1; done < size && n > 0; done += (gsize) MAX (n, 0))
    n = pread (file->fd, (char *) buffer + done, size - done, (off_t) (file_offset + done));
  return done;
}

gboolean
hl_elf_file_offset_to_vaddr (const HlElfFile *file, guint64 file_offset, guint64 *vaddr)
{
  for (guint i = 0; i < file->segments->len; i++)
    {
      const Segment *segment = &g_array_index (file->segments, Segment, i);

      if (file_offset - segment->file_offset < segment->size)
        {
          *vaddr = file_offset - segment->file_offset + segment->vaddr;
          return TRUE;
        }
    }
  return FALSE;
}

gboolean
hl_elf_file_vaddr_to_offset (const HlElfFile *file, guint64 vaddr, guint64 *file_offset)
{
  for (guint i = 0; i < file->segments->len; i++)
    {
      const Segment *segment = &g_array_index (file->segments, Segment, i);

      if (vaddr - segment->vaddr < segment->size)
        {
          *file_offset = vaddr - segment->vaddr + segment->file_offset;
          return TRUE;
        }
    }
  return FALSE;
}

const GElf_Shdr *
hl_elf_file_find_stub_section (const HlElfFile *file, guint64 vaddr)
{
  for (guint i = 0; i < file->stub_sections->len; i++)
    {
      const GElf_Shdr *header = &g_array_index (file->stub_sections, GElf_Shdr, i);

      if (vaddr - header->sh_addr < header->sh_size)
        return header;
    }
  return NULL;
}
