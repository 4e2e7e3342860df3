/* Opening a source line in the user's editor. */
#pragma once

#include <gio/gio.h>

/* The editor is the desktop's choice for C source, whatever the file: a path from a recording must
 * not get to pick the program that opens it. */
gboolean hl_editor_open (const char *path, guint32 line, GAppLaunchContext *context,
                         GError **error);
