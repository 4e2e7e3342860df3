/* The functions of an ELF file: its symbols, its PLT stubs, and bare bounds for the rest.
 * It uses the files' HL_ELF_FOR_NAMES handles, and its addresses are ELF vaddrs. */
#pragma once

#include "symbols/binary.h"
#include "symbols/elf-file.h"

typedef struct HlElfSymbols HlElfSymbols;

/* The files must outlive the result; @debug_file may be NULL. */
HlElfSymbols *hl_elf_symbols_new (HlElfFile *file, HlElfFile *debug_file);
void hl_elf_symbols_free (HlElfSymbols *functions);

gboolean hl_elf_symbols_find (HlElfSymbols *functions, guint64 vaddr, HlSymbol *symbol);
