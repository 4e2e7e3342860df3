#include "symbols/dwarf-sections.h"

#include "symbols/elf-file.h"

#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* The most that deflate can achieve, and far more than debug info allows any method. */
#define MAX_COMPRESSION_RATIO 1032

static gboolean
is_needed (const char *name, HlDwarfJob job)
{
  static const char *const for_lines[] = { "info",        "abbrev",   "line", "line_str",
                                           "str_offsets", "str",      "addr", "ranges",
                                           "rnglists",    "cu_index", NULL };

  return job == HL_DWARF_FRAMES ? g_str_equal (name, "frame") : g_strv_contains (for_lines, name);
}

static gboolean
decompress (GElf_Word method, const char *packed, gsize packed_size, char *plain, gsize size)
{
  if (method == ELFCOMPRESS_ZSTD)
    return ZSTD_decompress (plain, size, packed, packed_size) == size;

  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor ();
  gboolean done =
      decompressor != NULL
      && libdeflate_zlib_decompress (decompressor, packed, packed_size, plain, size, NULL)
             == LIBDEFLATE_SUCCESS;

  libdeflate_free_decompressor (decompressor);
  return done;
}

/* libelf lacks zstd before 0.189, and its zlib takes three times as long. */
static gboolean
unpack_section (Elf *elf, Elf_Scn *section, GPtrArray *buffers)
{
  gsize header_size = gelf_fsize (elf, ELF_T_CHDR, 1, EV_CURRENT);
  Elf_Data *data = elf_getdata (section, NULL);
  GElf_Chdr header;

  if (data == NULL || gelf_getchdr (section, &header) == NULL
      || header.ch_size / MAX_COMPRESSION_RATIO > data->d_size)
    return FALSE;

  g_autofree char *plain = g_try_malloc (header.ch_size);

  if (plain == NULL
      || !decompress (header.ch_type, (const char *) data->d_buf + header_size,
                      data->d_size - header_size, plain, header.ch_size))
    return FALSE;
  data->d_buf = plain;
  data->d_size = header.ch_size;
  data->d_type = ELF_T_BYTE;
  g_ptr_array_add (buffers, g_steal_pointer (&plain));
  return TRUE;
}

Dwarf *
hl_dwarf_begin (Elf *elf, HlDwarfJob job, GPtrArray *buffers)
{
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      if (gelf_getshdr (section, &header) == NULL || header.sh_type == SHT_NOBITS)
        continue;

      const char *name = strstr (hl_elf_get_section_name (elf, &header), "debug_");

      if (name == NULL)
        continue;
      if (!is_needed (name + strlen ("debug_"), job)
          || ((header.sh_flags & SHF_COMPRESSED) && !unpack_section (elf, section, buffers)))
        header.sh_type = SHT_NOBITS;
      header.sh_flags &= ~(GElf_Xword) SHF_COMPRESSED;
      gelf_update_shdr (section, &header);
    }
  return dwarf_begin_elf (elf, DWARF_C_READ, NULL);
}
