#include "symbols/cfi.h"

#include "symbols/dwarf-sections.h"

#include <dwarf.h>
#include <stdlib.h>

struct HlCfi
{
  HlElfFile *file;
  const HlArch *arch;
  Dwarf_CFI *eh_frame;

  /* Loaded for the first address that .eh_frame lacks. */
  Dwarf *debug_frame;
  GPtrArray *buffers;
};

/* Where libdw says that a register is: nowhere, unchanged, or where some operations lead. */
typedef struct
{
  Dwarf_Op storage[3];
  Dwarf_Op *ops;
  size_t n_ops;
} Place;

HlCfi *
hl_cfi_new (HlElfFile *file)
{
  HlCfi *cfi = g_new0 (HlCfi, 1);
  Elf *elf = file->handles[HL_ELF_FOR_UNWINDING];
  GElf_Shdr header;

  cfi->file = file;
  cfi->arch = hl_arch_for_machine (file->machine);
  /* Missing the section among others, libdw would read in the whole file to look by its segments,
   * and libelf then lose track of what it had read before. */
  if (elf_nextscn (elf, NULL) == NULL || hl_elf_find_section (elf, ".eh_frame", &header) != NULL)
    cfi->eh_frame = dwarf_getcfi_elf (elf);
  return cfi;
}

void
hl_cfi_free (HlCfi *cfi)
{
  dwarf_cfi_end (cfi->eh_frame);
  dwarf_end (cfi->debug_frame);
  g_clear_pointer (&cfi->buffers, g_ptr_array_unref);
  g_free (cfi);
}

static Dwarf_Frame *
find_frame (HlCfi *cfi, guint64 vaddr)
{
  Dwarf_Frame *frame;

  if (dwarf_cfi_addrframe (cfi->eh_frame, vaddr, &frame) == 0)
    return frame;
  if (cfi->buffers == NULL && cfi->file->has_debug_frame && hl_elf_file_is_intact (cfi->file))
    {
      cfi->buffers = g_ptr_array_new_with_free_func (g_free);
      cfi->debug_frame =
          hl_dwarf_begin (cfi->file->handles[HL_ELF_FOR_UNWINDING], HL_DWARF_FRAMES, cfi->buffers);
    }
  return dwarf_cfi_addrframe (dwarf_getcfi (cfi->debug_frame), vaddr, &frame) == 0 ? frame : NULL;
}

static void
find_place (Dwarf_Frame *frame, int number, Place *place)
{
  if (dwarf_frame_register (frame, number, place->storage, &place->ops, &place->n_ops) != 0)
    *place = (Place){ 0 };
}

static gboolean
is_undefined (Dwarf_Frame *frame, int number)
{
  Place place;

  find_place (frame, number, &place);
  return place.n_ops == 0 && place.ops != NULL;
}

static gboolean
reduce_to_offset (Dwarf_Frame *frame, int number, gint32 *offset)
{
  Place place;

  find_place (frame, number, &place);
  *offset = 0;
  if (place.n_ops == 0)
    return TRUE;
  if (place.n_ops != 2 || place.ops[0].atom != DW_OP_call_frame_cfa
      || place.ops[1].atom != DW_OP_plus_uconst)
    return FALSE;
  *offset = (gint32) place.ops[1].number;
  return *offset != 0 && *offset == (gint64) place.ops[1].number;
}

static gboolean
caller_sp_is_cfa (Dwarf_Frame *frame, const HlArch *arch)
{
  Place place;

  find_place (frame, arch->sp, &place);
  return place.n_ops == 0
         || (place.n_ops == 2 && place.ops[0].atom == DW_OP_call_frame_cfa
             && place.ops[1].atom == DW_OP_stack_value);
}

static gboolean
reduce_to_offsets (Dwarf_Frame *frame, const HlArch *arch, HlRule *rule)
{
  Dwarf_Op *cfa;
  size_t n_ops;
  gint32 base_offset;

  if (dwarf_frame_cfa (frame, &cfa, &n_ops) != 0 || n_ops != 1 || cfa->atom != DW_OP_bregx
      || cfa->number >= arch->n_registers || (gint32) cfa->number2 != (gint64) cfa->number2)
    return FALSE;
  *rule = (HlRule){ HL_RULE_OFFSETS, (guint8) cfa->number, .cfa_offset = (gint32) cfa->number2 };
  if (!reduce_to_offset (frame, arch->base, &base_offset) || base_offset != (gint16) base_offset)
    return FALSE;
  rule->base_offset = (gint16) base_offset;
  return reduce_to_offset (frame, arch->fp, &rule->fp_offset)
         && reduce_to_offset (frame, arch->return_address, &rule->return_offset)
         && caller_sp_is_cfa (frame, arch);
}

static HlExpression
copy_expression (const Dwarf_Op *ops, gsize n_ops)
{
  return (HlExpression){ g_memdup2 (ops, n_ops * sizeof *ops), n_ops };
}

static HlCfiRow *
copy_row (Dwarf_Frame *frame, const HlArch *arch, int return_address, gboolean is_signal_frame)
{
  HlCfiRow *row = g_new0 (HlCfiRow, 1);
  Place place;

  row->is_signal_frame = is_signal_frame;
  row->return_address = (guint) return_address;
  if (dwarf_frame_cfa (frame, &place.ops, &place.n_ops) == 0)
    row->cfa = copy_expression (place.ops, place.n_ops);
  for (int number = 0; number < arch->n_registers; number++)
    {
      find_place (frame, number, &place);
      row->registers[number] = copy_expression (place.ops, place.n_ops);
    }
  return row;
}

HlCfiRow *
hl_cfi_row_new_for_signal (const HlArch *arch, guint context_offset)
{
  HlCfiRow *row = g_new0 (HlCfiRow, 1);

  row->is_signal_frame = TRUE;
  row->return_address = arch->ip;
  row->cfa = copy_expression (&(Dwarf_Op){ DW_OP_bregx, arch->sp }, 1);
  for (guint number = 0; number < arch->n_registers; number++)
    row->registers[number] =
        copy_expression (&(Dwarf_Op){ DW_OP_bregx, arch->sp, context_offset + number * 8 }, 1);
  return row;
}

void
hl_cfi_row_free (HlCfiRow *row)
{
  g_free (row->cfa.ops);
  for (guint number = 0; number < HL_MAX_REGISTERS; number++)
    g_free (row->registers[number].ops);
  g_free (row);
}

gboolean
hl_cfi_find_rule (HlCfi *cfi, guint64 vaddr, HlRule *rule, HlCfiRow **row)
{
  const HlArch *arch = cfi->arch;
  g_autofree Dwarf_Frame *frame = arch != NULL ? find_frame (cfi, vaddr) : NULL;
  bool is_signal_frame = false;
  int return_address = frame != NULL ? dwarf_frame_info (frame, NULL, NULL, &is_signal_frame) : -1;

  if (return_address < 0 || return_address >= arch->n_registers)
    return FALSE;
  if (is_undefined (frame, return_address))
    *rule = (HlRule){ HL_RULE_OUTERMOST };
  else if (is_signal_frame || return_address != arch->return_address
           || !reduce_to_offsets (frame, arch, rule))
    {
      *rule = (HlRule){ HL_RULE_ROW };
      *row = copy_row (frame, arch, return_address, is_signal_frame);
    }
  return TRUE;
}
