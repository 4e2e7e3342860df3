/* Any perf.data, a pipe or a live capture, as one series of records in time order. */
#pragma once

#include "perfdata/info.h"
#include "perfdata/record.h"

#include <gio/gio.h>

typedef struct HlReader HlReader;

/* Blocks for the next piece of a stream in perf's pipe layout. Pieces may end anywhere. Returns
 * NULL at the end, with @error set if the end was a failure. */
typedef GBytes *(*HlChunkFunc) (gpointer data, GCancellable *cancellable, GError **error);

/* @path is a file, a directory, a FIFO or "-" for standard input. */
HlReader *hl_reader_new_for_path (const char *path, GCancellable *cancellable, GError **error);
HlReader *hl_reader_new_for_chunks (HlChunkFunc next_chunk, gpointer data);
void hl_reader_free (HlReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlReader, hl_reader_free)

/* Before a stream's reader waits for more input it returns this record: a moment to publish. */
#define HL_RECORD_CAUGHT_UP G_MAXUINT32

/* The next SAMPLE (one for each member of a group read), MMAP, COMM, FORK, EXIT, KSYMBOL, SWITCH
 * or SWITCH_CPU_WIDE; all else goes into the info. Returns NULL at the end, with @error set on
 * cancellation or failure. Damage after a good start is no failure: see HlRecordingInfo. */
const HlRecord *hl_reader_next (HlReader *reader, GCancellable *cancellable, GError **error);

/* Whether records arrive as they happen. */
gboolean hl_reader_is_stream (const HlReader *reader);
double hl_reader_get_progress (const HlReader *reader);

/* In a stream these grow as records are read. */
const HlRecordingInfo *hl_reader_get_info (const HlReader *reader);
const HlEventInfo *hl_reader_get_events (const HlReader *reader, guint *n_events);

/* The raw contents of a feature section, or NULL. A file has them all from the start. Tracing data
 * is here even where it came as a record. */
GBytes *hl_reader_get_feature (HlReader *reader, guint number);

/* The kernel's symbols, as /proc/kallsyms had them, if the recording has brought them so far. */
GBytes *hl_reader_get_kallsyms (const HlReader *reader);
