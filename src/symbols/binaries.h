/* The binaries of one recording, and where to look for their files. */
#pragma once

#include "symbols/binary.h"

typedef struct HlBinaries HlBinaries;

/* @symfs, if given, is the root under which recorded paths are looked up. */
HlBinaries *hl_binaries_new (const char *symfs);
HlBinaries *hl_binaries_ref (HlBinaries *binaries);
void hl_binaries_unref (HlBinaries *binaries);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBinaries, hl_binaries_unref)

/* What the recording says of its machine; either may be NULL. While @live, its processes can be
 * reached through /proc. */
void hl_binaries_set_machine (HlBinaries *binaries, const char *architecture,
                              const char *kernel_release, gboolean live);

/* Text in the format of /proc/kallsyms, used in place of that file. */
void hl_binaries_set_kallsyms (HlBinaries *binaries, GBytes *kallsyms);

/* Rises whenever an answer that a binary gave may have become better (a debug file arrived, a JIT
 * map grew), so that caches of names can start again. */
guint hl_binaries_get_generation (HlBinaries *binaries);
