/* A file that takes its place only once it is whole and on the disk. */
#pragma once

#include <gio/gio.h>

typedef struct HlSaveTarget HlSaveTarget;

/* Fails at once where @path cannot be written. A symbolic link is followed. */
HlSaveTarget *hl_save_target_new (const char *path, GError **error);
/* Leaves no trace unless it was committed. */
void hl_save_target_free (HlSaveTarget *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSaveTarget, hl_save_target_free)

/* Of an empty file with mode 0600. */
int hl_save_target_get_fd (HlSaveTarget *target);

gboolean hl_save_target_commit (HlSaveTarget *target, gboolean keep_old, GError **error);
