/* Installed applications: what starts them, and who takes over when that exits at once. */
#pragma once

#include <gio/gdesktopappinfo.h>

/* Its command with no files to open; NULL if it has none. */
GStrv hl_application_dup_command (GDesktopAppInfo *application);

/* The graphical application that @command starts, or NULL. */
GDesktopAppInfo *hl_application_find (char *const *command);

/* The user's process that serves @application, given the name of one that has exited; else 0. */
GPid hl_application_find_instance (GDesktopAppInfo *application, const char *launcher_name);
