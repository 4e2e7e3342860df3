/* Which binary a mapping record stands for, and what perf calls it. */
#pragma once

#include "perfdata/record.h"
#include "symbols/binary-private.h"

HlBinary *hl_mapped_get_unknown (HlBinaries *binaries);
HlBinary *hl_mapped_get_jit (HlBinaries *binaries, gint32 pid);
HlBinary *hl_mapped_get_user_code (HlBinaries *binaries, const HlMapRecord *map, gint32 parent_pid,
                                   guint64 time_ns);
HlBinary *hl_mapped_get_kernel_program (HlBinaries *binaries, const HlKsymbolRecord *ksymbol);
/* The kernel where @map is not a module's. */
HlBinary *hl_mapped_get_kernel_code (HlBinaries *binaries, const HlMapRecord *map);

/* A runtime maps this file only to make it known. */
gboolean hl_mapped_is_jit_dump (const HlMapRecord *map);
