/* The folder of one unsaved capture, locked for as long as a Hotline has it open. */
#pragma once

#include <gio/gio.h>

/* Its files, which README.md describes. */
#define HL_SPOOL_TITLE "title"
#define HL_SPOOL_HEADER "header"
#define HL_SPOOL_NAMES "names"
#define HL_SPOOL_TASKS "tasks"
#define HL_SPOOL_SEGMENT_PREFIX "segment-"

typedef struct HlSpoolFolder HlSpoolFolder;

/* Where they all are. */
char *hl_spool_folder_dup_parent (void);
gboolean hl_spool_folder_is_at (const char *path);

/* A new one, which is not made on disk until hl_spool_folder_make(). */
HlSpoolFolder *hl_spool_folder_new (void);
gboolean hl_spool_folder_make (HlSpoolFolder *folder, GError **error);
/* Without the lock, and so only for reading. */
HlSpoolFolder *hl_spool_folder_peek (const char *path);
gboolean hl_spool_folder_try_lock (HlSpoolFolder *folder);
/* Fails with G_IO_ERROR_BUSY while another has it open. */
HlSpoolFolder *hl_spool_folder_open (const char *path, GError **error);
void hl_spool_folder_free (HlSpoolFolder *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSpoolFolder, hl_spool_folder_free)

char *hl_spool_folder_dup_path (HlSpoolFolder *folder, const char *name);
/* The names of its files, sorted. */
GPtrArray *hl_spool_folder_list (HlSpoolFolder *folder);

/* Whole small files; reading gives NULL for one that is absent. */
GBytes *hl_spool_folder_read (HlSpoolFolder *folder, const char *name);
gboolean hl_spool_folder_replace (HlSpoolFolder *folder, const char *name, GBytes *contents,
                                  GError **error);

gboolean hl_spool_folder_remove (HlSpoolFolder *folder, GError **error);
