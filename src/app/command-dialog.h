/* Asks for a command, its folder and its environment, and remembers the answers. */
#pragma once

#include <gtk/gtk.h>

/* Emits "run" with an HlCaptureSpec that the handler may change, then closes. */
GtkWindow *hl_command_dialog_new (GtkWindow *parent);
