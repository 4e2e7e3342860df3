/* A perf.data file in the file layout, written from front to back. */
#pragma once

#include "perfdata/write/encode.h"

#include <gio/gio.h>

typedef struct HlWriter HlWriter;

/* Borrows @fd, an empty file. */
HlWriter *hl_writer_new (int fd, gboolean compress);
void hl_writer_free (HlWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlWriter, hl_writer_free)

/* Comes first. The attrs precede the records so that a file that is cut short can still be read. */
gboolean hl_writer_begin (HlWriter *writer, const HlEncodedEvent *events, guint n_events,
                          GError **error);

/* Whole records, none older than an earlier one. About this many bytes at a time suit readers. */
#define HL_WRITER_BATCH_BYTES 49152
gboolean hl_writer_add (HlWriter *writer, const GByteArray *records, GError **error);

void hl_writer_set_feature (HlWriter *writer, guint8 number, GBytes *contents);

/* Adds the features that follow from @info and the events, and completes the file. */
gboolean hl_writer_finish (HlWriter *writer, const HlRecordingInfo *info, GError **error);
