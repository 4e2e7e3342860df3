/* Where the user said that source trees are now, kept in $XDG_CONFIG_HOME/hotline/source-paths. */
#pragma once

#include <glib.h>

/* Remembers that @file, as debug info names it, is at @path, and so for the tree around it. */
gboolean hl_source_mappings_learn (const char *file, const char *path, GError **error);

/* Appends to @paths where @file would be under each mapping that covers it, the newest first. */
void hl_source_mappings_apply (const char *file, GPtrArray *paths);

/* Rises with everything that this process learns. */
guint hl_source_mappings_get_generation (void);
