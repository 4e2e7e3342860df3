/* Starting libdw on only the sections that a job needs, since it unpacks all that it sees. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef enum
{
  HL_DWARF_LINES,
  HL_DWARF_FRAMES,
} HlDwarfJob;

/* An @elf serves one job for good. Memory that it comes to refer to is added to @buffers, whose
 * items are for g_free(). NULL where there is no such DWARF. */
Dwarf *hl_dwarf_begin (Elf *elf, HlDwarfJob job, GPtrArray *buffers);
