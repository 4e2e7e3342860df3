/* The names of a recording's kernel and its modules, from kallsyms. Addresses are as recorded.
 * Any thread may call these. */
#pragma once

#include "perfdata/record.h"
#include "symbols/binaries.h"
#include "symbols/locate.h"

typedef struct HlKernel HlKernel;

HlKernel *hl_kernel_new (void);
void hl_kernel_free (HlKernel *kernel);

void hl_kernel_set_source (HlKernel *kernel, HlKallsymsFunc func, gpointer data,
                           GDestroyNotify destroy);
/* @map is the kernel's own, which tells which kernel it was and where it lay. */
void hl_kernel_set_map (HlKernel *kernel, const HlMapRecord *map);

/* Returns whether there are any names. */
gboolean hl_kernel_load (HlKernel *kernel, const HlMachine *machine);

/* @module is a bracketed name, loaded at @module_start, or NULL for the kernel itself. */
gboolean hl_kernel_find_symbol (HlKernel *kernel, const HlMachine *machine, const char *module,
                                guint64 module_start, guint64 address, HlSymbol *symbol);
