#include "symbols/elf-symbols.h"

#include "base/id-map.h"
#include "symbols/arch.h"
#include "symbols/function-bounds.h"
#include "symbols/symbol-table.h"

#include <lzma.h>
#include <string.h>

#define MAX_MINI_DEBUG_INFO_SIZE (256 << 20)

struct HlElfSymbols
{
  HlElfFile *file;
  HlElfFile *mini_debug_info;
  HlRanges symbols;

  /* Loaded for the first address that needs them. */
  HlRanges bounds, stubs;
  gboolean has_bounds;
  GStringChunk *stub_names;
};

typedef struct
{
  Elf_Data *entries;
  const char *names;
  gsize names_size;
} SymbolSection;

static SymbolSection
open_symbol_section (Elf *elf, Elf_Scn *section)
{
  GElf_Shdr header;
  Elf_Data *names = gelf_getshdr (section, &header) != NULL
                        ? elf_getdata (elf_getscn (elf, header.sh_link), NULL)
                        : NULL;

  if (names == NULL || names->d_buf == NULL || names->d_size == 0
      || ((const char *) names->d_buf)[names->d_size - 1] != '\0')
    return (SymbolSection){ 0 };
  return (SymbolSection){ elf_getdata (section, NULL), names->d_buf, names->d_size };
}

static const char *
get_symbol_name (const SymbolSection *section, const GElf_Sym *symbol)
{
  return symbol->st_name != 0 && symbol->st_name < section->names_size
             ? section->names + symbol->st_name
             : NULL;
}

static gboolean
names_code (const GElf_Sym *symbol, const char *name)
{
  switch (GELF_ST_TYPE (symbol->st_info))
    {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
      return TRUE;
    case STT_NOTYPE: /* labels, but not Arm's marks of code and data */
      return name[0] != '$' && GELF_ST_VISIBILITY (symbol->st_other) != STV_HIDDEN
             && GELF_ST_VISIBILITY (symbol->st_other) != STV_INTERNAL;
    default:
      return FALSE;
    }
}

/* By section index: where it ends if it holds code, else 0. */
static GArray *
list_code_ends (Elf *elf)
{
  GArray *ends = g_array_new (FALSE, FALSE, sizeof (guint64));
  GElf_Shdr header;

  while (gelf_getshdr (elf_getscn (elf, ends->len), &header) != NULL)
    {
      guint64 end = header.sh_flags & SHF_EXECINSTR ? header.sh_addr + header.sh_size : 0;

      g_array_append_val (ends, end);
    }
  return ends;
}

static void
add_symbol (HlRanges *symbols, const GElf_Sym *symbol, const char *name, guint64 section_end)
{
  int binding = GELF_ST_BIND (symbol->st_info);
  guint32 flags = binding == STB_GLOBAL ? HL_SYMBOL_GLOBAL
                  : binding == STB_WEAK ? HL_SYMBOL_WEAK
                                        : HL_SYMBOL_LOCAL;

  if (symbol->st_size > 0)
    hl_ranges_add (symbols, symbol->st_value, symbol->st_value + symbol->st_size, name, flags);
  else
    hl_ranges_add (symbols, symbol->st_value, section_end, name, flags | HL_SYMBOL_SIZELESS);
}

static Elf_Scn *
find_section_by_type (Elf *elf, GElf_Word type, GElf_Shdr *header)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, header) != NULL && header->sh_type == type)
      return section;
  *header = (GElf_Shdr){ 0 };
  return NULL;
}

/* Passes over a table of less than @min_size bytes. Returns the table's size. */
static guint64
add_table (HlRanges *symbols, HlElfFile *file, GElf_Word type, guint64 min_size)
{
  Elf *elf = file->handles[HL_ELF_FOR_NAMES];
  GElf_Shdr header;
  Elf_Scn *table = find_section_by_type (elf, type, &header);

  if (table == NULL || header.sh_size < min_size)
    return header.sh_size;

  SymbolSection section = open_symbol_section (elf, table);
  g_autoptr (GArray) code_ends = list_code_ends (elf);
  GElf_Sym symbol;

  for (int i = 1; gelf_getsym (section.entries, i, &symbol) != NULL; i++)
    {
      const char *name = get_symbol_name (&section, &symbol);
      guint64 section_end = symbol.st_shndx < code_ends->len
                                ? g_array_index (code_ends, guint64, symbol.st_shndx)
                                : 0;

      if (file->machine == EM_ARM && GELF_ST_TYPE (symbol.st_info) == STT_FUNC)
        symbol.st_value &= ~(GElf_Addr) 1; /* the mark of Thumb code */
      if (name != NULL && symbol.st_value < section_end && names_code (&symbol, name))
        add_symbol (symbols, &symbol, name, section_end);
    }
  return header.sh_size;
}

static HlElfFile *
unpack_mini_debug_info (HlElfFile *file)
{
  GElf_Shdr header;
  Elf_Data *packed = elf_rawdata (
      hl_elf_find_section (file->handles[HL_ELF_FOR_NAMES], ".gnu_debugdata", &header), NULL);
  lzma_stream stream = LZMA_STREAM_INIT;

  if (packed == NULL || lzma_stream_decoder (&stream, MAX_MINI_DEBUG_INFO_SIZE, 0) != LZMA_OK)
    return NULL;

  g_autoptr (GByteArray) image = g_byte_array_new ();
  lzma_ret status = LZMA_OK;

  stream.next_in = packed->d_buf;
  stream.avail_in = packed->d_size;
  while (status == LZMA_OK && image->len < MAX_MINI_DEBUG_INFO_SIZE)
    {
      g_byte_array_set_size (image, MAX (image->len * 2, 1 << 16));
      stream.next_out = image->data + stream.total_out;
      stream.avail_out = image->len - stream.total_out;
      status = lzma_code (&stream, LZMA_FINISH);
    }

  gsize size = stream.total_out;

  lzma_end (&stream);
  return status == LZMA_STREAM_END ? hl_elf_file_new_from_memory (file->path, image->data, size)
                                   : NULL;
}

/* Each of these sections is one function, which has no CFI to give its bounds. */
static void
add_section_function (HlRanges *symbols, HlElfFile *file, const char *section, const char *name)
{
  GElf_Shdr header;

  if (hl_elf_find_section (file->handles[HL_ELF_FOR_NAMES], section, &header) != NULL)
    hl_ranges_add (symbols, header.sh_addr, header.sh_addr + header.sh_size, name, HL_SYMBOL_WEAK);
}

HlElfSymbols *
hl_elf_symbols_new (HlElfFile *file, HlElfFile *debug_file)
{
  HlElfSymbols *functions = g_new0 (HlElfSymbols, 1);
  HlElfFile *full = debug_file != NULL && debug_file->has_symtab ? debug_file : file;
  guint64 full_size = add_table (&functions->symbols, full, SHT_SYMTAB, 0);

  functions->file = file;
  /* The exported names add nothing to a table that was not stripped. */
  add_table (&functions->symbols, file, SHT_DYNSYM, full_size);
  if (!full->has_symtab && (functions->mini_debug_info = unpack_mini_debug_info (file)) != NULL)
    add_table (&functions->symbols, functions->mini_debug_info, SHT_SYMTAB, 0);
  add_section_function (&functions->symbols, file, ".init", "_init");
  add_section_function (&functions->symbols, file, ".fini", "_fini");
  hl_symbol_table_finish (&functions->symbols);
  return functions;
}

void
hl_elf_symbols_free (HlElfSymbols *functions)
{
  hl_ranges_clear (&functions->symbols);
  hl_ranges_clear (&functions->bounds);
  hl_ranges_clear (&functions->stubs);
  g_clear_pointer (&functions->stub_names, g_string_chunk_free);
  g_clear_pointer (&functions->mini_debug_info, hl_elf_file_free);
  g_free (functions);
}

/* Adds the stubs without names, and fills @by_slot with one more than their indices. */
static void
decode_stubs (HlElfSymbols *functions, const HlArch *arch, HlIdMap *by_slot)
{
  Elf *elf = functions->file->handles[HL_ELF_FOR_NAMES];
  GElf_Shdr header;
  Elf_Data *data;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      if (gelf_getshdr (section, &header) == NULL || !(header.sh_flags & SHF_EXECINSTR)
          || hl_elf_file_find_stub_section (functions->file, header.sh_addr) == NULL
          || (data = elf_rawdata (section, NULL)) == NULL || data->d_buf == NULL)
        continue;
      for (gsize at = 0, length; at < data->d_size; at += length)
        {
          guint64 vaddr = header.sh_addr + at, slot;

          length = arch->decode_stub ((guint8 *) data->d_buf + at, data->d_size - at, vaddr, &slot);
          if (slot == 0)
            continue;
          hl_ranges_add (&functions->stubs, vaddr, vaddr + length, NULL, 0);
          hl_id_map_intern (by_slot, slot, hl_ranges_get_count (&functions->stubs));
        }
    }
}

/* A relocation without a symbol is an indirect function's, and its addend is the resolver. */
static const char *
find_relocation_target (HlElfSymbols *functions, const SymbolSection *section,
                        const GElf_Rela *relocation)
{
  int index = (int) GELF_R_SYM (relocation->r_info);
  GElf_Sym symbol;

  if (index != 0)
    return gelf_getsym (section->entries, index, &symbol) != NULL
               ? get_symbol_name (section, &symbol)
               : NULL;

  const HlRange *resolver =
      hl_symbol_table_find (&functions->symbols, (guint64) relocation->r_addend);

  return resolver != NULL ? resolver->data : NULL;
}

static void
name_stubs (HlElfSymbols *functions, Elf_Data *relocations, const SymbolSection *section,
            const HlIdMap *by_slot)
{
  GElf_Rela relocation;

  for (int i = 0; gelf_getrela (relocations, i, &relocation) != NULL; i++)
    {
      guint32 stub = hl_id_map_lookup (by_slot, relocation.r_offset);
      const char *target =
          stub != 0 ? find_relocation_target (functions, section, &relocation) : NULL;

      if (target == NULL)
        continue;

      g_autofree char *name = g_strdup_printf ("%.*s@plt", (int) strcspn (target, "@"), target);

      hl_ranges_begin (&functions->stubs)[stub - 1].data =
          g_string_chunk_insert (functions->stub_names, name);
    }
}

static void
load_stubs (HlElfSymbols *functions)
{
  const HlArch *arch = hl_arch_for_machine (functions->file->machine);
  Elf *elf = functions->file->handles[HL_ELF_FOR_NAMES];
  g_auto (HlIdMap) by_slot = { 0 };
  GElf_Shdr header;

  functions->stub_names = g_string_chunk_new (4096);
  if (arch == NULL || !hl_elf_file_is_intact (functions->file))
    return;
  decode_stubs (functions, arch, &by_slot);
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && header.sh_type == SHT_RELA
        && (header.sh_flags & SHF_ALLOC))
      {
        SymbolSection symbols = open_symbol_section (elf, elf_getscn (elf, header.sh_link));

        name_stubs (functions, elf_getdata (section, NULL), &symbols, &by_slot);
      }
}

static HlRanges *
get_bounds (HlElfSymbols *functions)
{
  if (!functions->has_bounds && hl_elf_file_is_intact (functions->file))
    hl_function_bounds_load (&functions->bounds, functions->file->handles[HL_ELF_FOR_NAMES]);
  functions->has_bounds = TRUE;
  return &functions->bounds;
}

static gboolean
take_range (const HlRange *range, HlSymbol *symbol)
{
  if (range != NULL)
    *symbol = (HlSymbol){ range->start, range->end, range->data };
  return range != NULL;
}

static gboolean
find_named (HlElfSymbols *functions, guint64 vaddr, HlSymbol *symbol)
{
  const HlRange *range = hl_symbol_table_find (&functions->symbols, vaddr);

  if (!take_range (range, symbol))
    return FALSE;
  if (range->tag & HL_SYMBOL_SIZELESS)
    {
      /* What follows may be a function whose name was stripped. */
      const HlRange *next = hl_ranges_find_next (get_bounds (functions), range->start);

      if (next != NULL)
        symbol->end = MIN (symbol->end, next->start);
    }
  return vaddr < symbol->end;
}

gboolean
hl_elf_symbols_find (HlElfSymbols *functions, guint64 vaddr, HlSymbol *symbol)
{
  if (hl_elf_file_find_stub_section (functions->file, vaddr) != NULL)
    {
      if (functions->stub_names == NULL)
        load_stubs (functions);
      if (take_range (hl_ranges_find (&functions->stubs, vaddr), symbol))
        return TRUE;
    }
  return find_named (functions, vaddr, symbol)
         || take_range (hl_ranges_find (get_bounds (functions), vaddr), symbol);
}
