/* Where a recording's bytes come from: mapped files, or a stream of chunks. */
#pragma once

#include "perfdata/read/mapping.h"
#include "perfdata/reader.h"

typedef struct
{
  GPtrArray *files;   /* of HlMapping, the one with the header first; empty for a stream */
  gboolean is_cut;    /* it was compressed, and that broke off */
  char *folder;       /* where its other files would be; NULL if it can have none */
  gboolean is_folder; /* whether that is what the user named */

  HlChunkFunc next_chunk;
  gpointer data;
  GBytes *first_chunk;
  gboolean started;
  int fd;
} HlInput;

HlInput *hl_input_new_for_path (const char *path, GCancellable *cancellable, GError **error);
HlInput *hl_input_new_for_chunks (HlChunkFunc next_chunk, gpointer data);
void hl_input_free (HlInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlInput, hl_input_free)

/* For the directory layouts: adds the files that `perf record --threads` wrote, and returns the
 * kernel symbols that `--kcore` saved, or NULL. */
gboolean hl_input_add_thread_files (HlInput *input, GError **error);
GBytes *hl_input_dup_kallsyms (const HlInput *input);

/* Blocks for a stream's next chunk, as an HlChunkFunc does. The first has at least the header of
 * the pipe layout, unless the stream ends before that. */
GBytes *hl_input_read (HlInput *input, GCancellable *cancellable, GError **error);

typedef enum
{
  HL_INPUT_READY,
  HL_INPUT_IDLE,
  HL_INPUT_UNKNOWN, /* only reading can tell */
} HlInputState;

HlInputState hl_input_wait (const HlInput *input, int timeout_ms);
