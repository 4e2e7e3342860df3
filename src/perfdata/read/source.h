/* Where a recording's bytes come from: mapped files, or a stream of chunks. */
#pragma once

#include "perfdata/read/mapping.h"
#include "perfdata/reader.h"

typedef struct
{
  GPtrArray *files; /* of HlMapping, the one with the header first; empty for a stream */
  gboolean is_cut;  /* it was compressed, and that broke off */
  char *folder;     /* where its other files would be; NULL if it can have none */
  gboolean is_folder; /* whether that is what the user named */

  HlChunkFunc next_chunk;
  gpointer data;
  GBytes *first_chunk;
  gboolean started;
  int fd;
} HlSource;

HlSource *hl_source_new_for_path (const char *path, GCancellable *cancellable, GError **error);
HlSource *hl_source_new_for_chunks (HlChunkFunc next_chunk, gpointer data);
void hl_source_free (HlSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSource, hl_source_free)

/* For the directory layouts: adds the files that `perf record --threads` wrote, and returns the
 * kernel symbols that `--kcore` saved, or NULL. */
gboolean hl_source_add_thread_files (HlSource *source, GError **error);
GBytes *hl_source_dup_kallsyms (const HlSource *source);

/* Blocks for a stream's next chunk, as an HlChunkFunc does. The first has at least the header of
 * the pipe layout, unless the stream ends before that. */
GBytes *hl_source_read (HlSource *source, GCancellable *cancellable, GError **error);

typedef enum
{
  HL_SOURCE_READY,
  HL_SOURCE_IDLE,
  HL_SOURCE_UNKNOWN, /* only reading can tell */
} HlSourceState;

HlSourceState hl_source_wait (const HlSource *source, int timeout_ms);
