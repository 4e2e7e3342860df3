/* Names from the profiled program, with their share, as labels and menu items. */
#pragma once

#include <gio/gio.h>

char *hl_label_dup_share (const char *name, double percent);

/* Takes over a floating @target. */
void hl_menu_append_share (GMenu *menu, const char *name, double percent, const char *action,
                           GVariant *target);
