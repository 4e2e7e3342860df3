#include "symbols/function-bounds.h"

#include "base/id-map.h"
#include "symbols/elf-file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

/* 0 for the variable-length forms, which no toolchain uses for addresses. */
static gsize
get_pointer_size (guint8 encoding, gsize word_size)
{
  switch (encoding & 7)
    {
    case DW_EH_PE_absptr:
      return word_size;
    case DW_EH_PE_udata4:
      return 4;
    case DW_EH_PE_udata8:
      return 8;
    default:
      return 0;
    }
}

static guint8
find_address_encoding (const Dwarf_CIE *cie, gsize word_size)
{
  gsize at = 0;

  if (cie->augmentation[0] != 'z')
    return DW_EH_PE_absptr;
  for (const char *letter = cie->augmentation + 1;
       *letter != '\0' && at < cie->augmentation_data_size; letter++)
    if (*letter == 'R')
      return cie->augmentation_data[at];
    else if (*letter == 'P')
      at += 1 + get_pointer_size (cie->augmentation_data[at], word_size);
    else if (*letter == 'L')
      at++;
  return DW_EH_PE_absptr;
}

static guint64
read_pointer (const guint8 *bytes, gsize size, gboolean is_signed)
{
  guint64 value = 0;

  memcpy (&value, bytes, size);
  value = GUINT64_FROM_LE (value);
  return size == 4 && is_signed ? (guint64) (gint32) value : value;
}

static void
add_bounds (HlRanges *bounds, const Dwarf_FDE *fde, guint64 fde_vaddr, guint8 encoding,
            gsize word_size)
{
  gsize size = get_pointer_size (encoding, word_size);

  if (size == 0 || fde->end - fde->start < (gssize) size * 2)
    return;

  guint64 start = read_pointer (fde->start, size, encoding & DW_EH_PE_signed);

  if ((encoding & 0x70) == DW_EH_PE_pcrel)
    start += fde_vaddr;
  hl_ranges_add (bounds, start, start + read_pointer (fde->start + size, size, FALSE), NULL, 0);
}

void
hl_function_bounds_load (HlRanges *bounds, Elf *elf)
{
  const guint8 *ident = (const guint8 *) elf_getident (elf, NULL);
  gsize word_size = ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  g_auto (HlIdMap) encodings = { 0 }; /* by the offset of a CIE, plus one */
  GElf_Shdr header;
  Elf_Data *data = elf_rawdata (hl_elf_find_section (elf, ".eh_frame", &header), NULL);
  Dwarf_CFI_Entry entry;

  if (data == NULL || data->d_buf == NULL || ident[EI_DATA] != ELFDATA2LSB)
    return;
  for (Dwarf_Off offset = 0, next; dwarf_next_cfi (ident, data, true, offset, &next, &entry) == 0;
       offset = next)
    {
      guint32 encoding;

      if (dwarf_cfi_cie_p (&entry))
        hl_id_map_intern (&encodings, offset, find_address_encoding (&entry.cie, word_size) + 1);
      else if ((encoding = hl_id_map_lookup (&encodings, entry.fde.CIE_pointer)) != 0)
        add_bounds (bounds, &entry.fde,
                    header.sh_addr + (guint64) (entry.fde.start - (const guint8 *) data->d_buf),
                    (guint8) (encoding - 1), word_size);
    }
}
