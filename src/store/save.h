/* Writing a recording as a perf.data file with its stacks unwound and its names inside. */
#pragma once

#include "perfdata/reader.h"
#include "symbols/binaries.h"

/* Zeroed, it asks for everything, compressed, without source text. */
typedef struct
{
  guint64 from_ns, to_ns; /* as in a query: @to_ns excluded, both 0 for no range */
  gboolean with_source;   /* the text of the sampled source files goes in too */
  gboolean uncompressed;
  gboolean keep_old; /* a file that is in the way becomes PATH.old */
} HlSaveOptions;

static inline gboolean
hl_save_options_has_range (const HlSaveOptions *options)
{
  return options->from_ns != 0 || options->to_ns != 0;
}

/* Reads all of @reader, taking names from @binaries. A failure leaves @path as it was. */
gboolean hl_save_recording (HlReader *reader, HlBinaries *binaries, const char *path,
                            const HlSaveOptions *options, GCancellable *cancellable,
                            GError **error);

/* Whether saving to @path stands a chance, for asking before a long capture. */
gboolean hl_save_check_path (const char *path, GError **error);
