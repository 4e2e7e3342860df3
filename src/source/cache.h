/* The private cache of binaries and source files: $XDG_CACHE_HOME/hotline/{binaries,sources}. */
#pragma once

#include "source/text.h"
#include "symbols/binary.h"

#define HL_CACHE_BOUND_BYTES (G_GUINT64_CONSTANT (2) << 30)

/* A binary that would fill more than half of the cache is not kept. */
gboolean hl_cache_keep_binary (HlBinary *binary, GError **error);
gboolean hl_cache_keep_source (HlBinary *binary, const char *file, HlSourceText *text,
                               GError **error);

/* NULL if there is no copy. @built_ns is the time of the binary that it was kept for. */
HlSourceText *hl_cache_dup_source (HlBinary *binary, const char *file, gint64 *built_ns);

/* Removes the files that were used longest ago, until the rest fit in @bound_bytes. */
void hl_cache_trim (guint64 bound_bytes);
