/* The text of one source file, by line. It never changes, so any thread may read it. */
#pragma once

#include <gio/gio.h>

#define HL_MAX_SOURCE_BYTES (32 << 20)

typedef struct HlSourceText HlSourceText;

HlSourceText *hl_source_text_new (GBytes *bytes);
/* Only a regular file of at most HL_MAX_SOURCE_BYTES is opened. @mtime_ns may be NULL. */
HlSourceText *hl_source_text_new_for_path (const char *path, gint64 *mtime_ns, GError **error);
HlSourceText *hl_source_text_ref (HlSourceText *text);
void hl_source_text_unref (HlSourceText *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSourceText, hl_source_text_unref)

GBytes *hl_source_text_get_bytes (const HlSourceText *text);

/* A checksum in hexadecimal that a byte order mark and the kind of line ending do not affect. */
const char *hl_source_text_get_digest (HlSourceText *text);

guint32 hl_source_text_get_n_lines (const HlSourceText *text);
/* Printable, without its ending. Lines count from 1; NULL for one that the file lacks. */
char *hl_source_text_dup_line (const HlSourceText *text, guint32 line);
