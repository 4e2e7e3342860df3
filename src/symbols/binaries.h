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

/* A binary that has no build id and is newer than the recording at @path is not the one that ran.
 * Call it before hl_binaries_set_machine(). */
void hl_binaries_note_recording_file (HlBinaries *binaries, const char *path);

/* Text in the format of /proc/kallsyms, used in place of that file. */
void hl_binaries_set_kallsyms (HlBinaries *binaries, GBytes *kallsyms);

/* The same, asked for when a kernel name is first needed, on the thread that needs it. @func may
 * return NULL; @destroy may be NULL. */
typedef GBytes *(*HlKallsymsFunc) (gpointer data);

void hl_binaries_set_kallsyms_func (HlBinaries *binaries, HlKallsymsFunc func, gpointer data,
                                    GDestroyNotify destroy);

/* Rises whenever an answer that a binary gave may have become better (a debug file arrived, a JIT
 * map grew), so that caches of names can start again. */
guint hl_binaries_get_generation (HlBinaries *binaries);

/* What a saved recording must keep of @binary so that its records lead to the same binary and the
 * same addresses on any machine. The layout is described in README.md. */
GBytes *hl_binaries_dup_description (HlBinaries *binaries, HlBinary *binary);
/* Makes the described binary, to which known symbols and sources can then be added. Call it before
 * any record is applied. Returns NULL for a description that is not valid. */
HlBinary *hl_binaries_restore (HlBinaries *binaries, GBytes *bytes);
