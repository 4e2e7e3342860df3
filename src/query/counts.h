/* Counter values as people read them, with the rates that follow from them. */
#pragma once

#include "capture/counters.h"
#include "events/sources.h"

typedef struct
{
  const char *name;
  char *value; /* "1,204", "243 ms", or why there is none */
  char *rate;  /* "0.98 CPUs in use", "1.52 per cycle"; may be empty */
  char *note;  /* why a value is not exact; may be empty */
  gboolean exact;
} HlCountRow;

/* An array of HlCountRow, one for each of the @counts that were made for @spec. */
GArray *hl_count_rows_new (const HlCaptureSpec *spec, HlEventSources *sources, GArray *counts,
                           double seconds);
