/* Decodes SAMPLE records. */
#pragma once

#include "perfdata/read/event-table.h"

/* Room for the parts of one sample that cannot be used where they lie. */
typedef struct
{
  HlCursor counters; /* the READ part of the latest sample that had one */
  guint64 regs[64];
  guint64 callchain[G_MAXUINT16 / sizeof (guint64) + 2];
  guint64 branches[G_MAXUINT16 / sizeof (guint64)];
} HlSampleScratch;

/* Returns the event's own record, filled in; NULL if the sample is malformed or nobody's. */
HlRecord *hl_sample_decode (HlEventTable *events, const HlRawRecord *raw, HlSampleScratch *scratch);
