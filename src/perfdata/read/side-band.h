/* Decodes the kernel's records other than samples. */
#pragma once

#include "perfdata/read/event-table.h"

typedef struct
{
  HlRecord record;
  char text[G_MAXUINT16 + 1]; /* a copy of its name, which no change to the file can unterminate */
} HlSideBand;

/* Fills in what all of them have, and the rest of an MMAP, MMAP2, COMM, FORK, EXIT or KSYMBOL.
 * Returns FALSE if it is malformed. */
gboolean hl_side_band_decode (HlSideBand *out, const HlEventTable *events, const HlRawRecord *raw);
