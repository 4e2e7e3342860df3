/* Writing a recording as a perf.data file with its stacks unwound and its names inside. */
#pragma once

#include <gio/gio.h>

/* Zeroed, it asks for everything, compressed, without source text. */
typedef struct
{
  guint64 from_ns, to_ns; /* as in a query: @to_ns excluded, both 0 for no range */
  gboolean with_source;   /* the text of the sampled source files goes in too */
  gboolean uncompressed;
  gboolean keep_old; /* a file that is in the way becomes PATH.old */
} HlSaveOptions;
