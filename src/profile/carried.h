/* Hands the names that another recorder has put into a recording to its binaries. A zeroed
 * HlCarried is ready. */
#pragma once

#include "perfdata/carried-symbols.h"
#include "symbols/spaces.h"

typedef struct
{
  gboolean looked, has_kallsyms;
  HlCarriedSymbols *symbols;
} HlCarried;

void hl_carried_clear (HlCarried *carried);

/* Call it with each MMAP record, after @spaces has had it. */
void hl_carried_add_map (HlCarried *carried, HlReader *reader, HlBinaries *binaries,
                         HlSpaces *spaces, const HlRecord *record);
