/* The recordings that the start page offers: unsaved ones, then those used lately. */
#pragma once

#include <adwaita.h>

void hl_recordings_add_recent (const char *path);

/* What to call the recording at @path, which may be "-" or a leftover's. */
char *hl_recordings_dup_title (const char *path);

/* Replaces the rows of @list, and hides it if there are none. Rows activate "win.open-path". */
void hl_recordings_fill_list (GtkListBox *list);
