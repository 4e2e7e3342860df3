/* The section of a saved recording that carries names, inline frames, lines and source text. Its
 * layout is in README.md. */
#pragma once

#include "profile/snapshot.h"

#include <gio/gio.h>

typedef enum
{
  HL_NAMES_WITHOUT_SOURCES,
  HL_NAMES_WITH_DIGESTS, /* enough to tell whether a source file is the one that was compiled */
  HL_NAMES_WITH_TEXT,
} HlNamesDetail;

/* Looks up everything about @frames, an array of HlFrame that it sorts. */
GBytes *hl_names_encode (HlBinaries *binaries, GArray *frames, HlNamesDetail detail,
                         GCancellable *cancellable, GError **error);

/* Makes what @section knows known to @binaries. Call it before any record is taken in. */
gboolean hl_names_restore (HlBinaries *binaries, GBytes *section, GError **error);
