/* Asking for a file, and saying what went wrong. */
#pragma once

#include <adwaita.h>

/* Shows nothing for a cancellation. */
void hl_dialogs_show_error (GtkWindow *parent, const char *heading, const GError *error);

typedef void (*HlFileChosenFunc) (GtkWindow *parent, const char *path, gconstpointer data);

/* @name is what to suggest when saving. @chosen is not called if the user cancels. */
void hl_dialogs_choose_file (GtkWindow *parent, const char *title, GtkFileChooserAction action,
                             const char *name, HlFileChosenFunc chosen, gconstpointer data);
