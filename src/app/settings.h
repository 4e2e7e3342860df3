/* The user's settings: data/org.hotline.Hotline.gschema.xml. */
#pragma once

#include <gio/gio.h>

GSettings *hl_settings_get (void);

/* In the build folder, the links "help" and "locale" beside the program stand in for what an
 * installation has under share/. Returns NULL when installed. */
char *hl_settings_dup_linked_folder (const char *name);
