/* Turns a file that was compressed as a whole, or one that comes through a pipe, into a temporary
 * file that can be mapped. */
#pragma once

#include "perfdata/reader.h"

/* Whether a file that starts so is in the gzip or the xz format. */
gboolean hl_unpack_recognizes (const guint8 *start, gsize size);

/* Unpacks or just copies @first and the chunks after it, and returns a descriptor or -1. If the
 * compressed data breaks off, the file has what came before, and @is_cut is set. */
int hl_unpack (GBytes *first, HlChunkFunc next_chunk, gpointer data, gboolean *is_cut,
               GCancellable *cancellable, GError **error);
