/* The address spaces of a recording's processes, replayed in time order on one thread. */
#pragma once

#include "perfdata/record.h"
#include "symbols/binaries.h"

typedef struct HlSpaces HlSpaces;
typedef struct HlSpace HlSpace;

typedef struct
{
  HlBinary *binary; /* never NULL */
  guint64 address;  /* the binary's own */
} HlLocation;

HlSpaces *hl_spaces_new (HlBinaries *binaries);
void hl_spaces_free (HlSpaces *spaces);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSpaces, hl_spaces_free)

/* Takes in an MMAP, COMM, FORK, EXIT or KSYMBOL record, and ignores any other. */
void hl_spaces_apply (HlSpaces *spaces, const HlRecord *record);

/* Never NULL; valid until the next hl_spaces_apply(). */
HlSpace *hl_spaces_get_process (HlSpaces *spaces, gint32 pid);
HlSpace *hl_spaces_get_kernel (HlSpaces *spaces);

HlLocation hl_space_resolve (HlSpace *space, guint64 ip, guint64 time_ns);

/* While two stamps are equal, even of different spaces, so is what they resolve an ip to. A space
 * whose answers depend on time (JIT code) changes its stamp as @time_ns passes such a change. */
guint64 hl_space_get_stamp (HlSpace *space, guint64 time_ns);

/* Interned, and as uname gives it. */
const char *hl_space_get_architecture (HlSpace *space);
gboolean hl_space_generates_code (HlSpace *space);
