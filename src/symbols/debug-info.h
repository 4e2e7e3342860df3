/* Lines and inlined functions from DWARF, each unit and scope read when an address first falls in
 * it. It uses the file's HL_ELF_FOR_LINES handle, and its addresses are ELF vaddrs. */
#pragma once

#include "symbols/binary.h"
#include "symbols/locate.h"

typedef struct HlDebugInfo HlDebugInfo;

/* @file, which may be NULL, must outlive the result, which never is. */
HlDebugInfo *hl_debug_info_new (HlElfFile *file, const HlMachine *machine);
void hl_debug_info_free (HlDebugInfo *info);

gboolean hl_debug_info_is_empty (const HlDebugInfo *info);
gboolean hl_debug_info_find_line (HlDebugInfo *info, guint64 vaddr, HlSourceFrame *frame);
void hl_debug_info_find_source (HlDebugInfo *info, guint64 vaddr, GArray *frames);
