/* Named ranges, with perf's choice among the names of one address. A range's data is its name. */
#pragma once

#include "symbols/ranges.h"

/* A range's tag. */
typedef enum
{
  HL_SYMBOL_WEAK,
  HL_SYMBOL_LOCAL,
  HL_SYMBOL_GLOBAL,
  HL_SYMBOL_BINDING_MASK,
  HL_SYMBOL_SIZELESS = 1 << 2, /* its end is only a limit: it stops at the next symbol */
} HlSymbolFlags;

/* Call it once, after the last symbol was added. */
void hl_symbol_table_finish (HlRanges *symbols);
const HlRange *hl_symbol_table_find (HlRanges *symbols, guint64 address);
