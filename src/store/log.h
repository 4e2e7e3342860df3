/* A compressed file that only grows. What the disk will not take waits in memory, so nothing that
 * was appended is ever lost to a reader. Its owner provides the locking. */
#pragma once

#include <gio/gio.h>

typedef struct HlLog HlLog;

/* The file is made, mode 0600, when there is something to write. */
HlLog *hl_log_new (const char *path);
/* For reading only. */
HlLog *hl_log_open (const char *path, GError **error);
void hl_log_free (HlLog *log);

/* Takes the file out of its folder. The log stays usable, and never makes the file again. */
void hl_log_unlink (HlLog *log);

/* Whatever has been appended can be read back. */
void hl_log_append (HlLog *log, gconstpointer bytes, gsize size);
/* Lets go of the compressor's memory; nothing more may be appended. */
void hl_log_seal (HlLog *log);
/* Writes what waits in memory. */
gboolean hl_log_write (HlLog *log, GError **error);

/* Both in compressed bytes; the first includes the second. */
guint64 hl_log_get_size (const HlLog *log);
guint64 hl_log_get_waiting_size (const HlLog *log);

/* Reads back the first @size compressed bytes, whatever happens to the log afterwards. */
typedef struct HlLogReader HlLogReader;

HlLogReader *hl_log_reader_new (const HlLog *log, guint64 size);
void hl_log_reader_free (HlLogReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLogReader, hl_log_reader_free)

/* NULL at the end, with @error set if that was a failure. */
GBytes *hl_log_reader_next (HlLogReader *reader, GError **error);
