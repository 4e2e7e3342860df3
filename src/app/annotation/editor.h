/* Opening a source line in the user's editor. */
#pragma once

#include <gtk/gtk.h>

/* The editor is the desktop's choice for C source, whatever the file: a path from a recording must
 * not get to pick the program that opens it. A failure is shown over @widget's window. */
void hl_editor_open (GtkWidget *widget, const char *path, guint32 line);
