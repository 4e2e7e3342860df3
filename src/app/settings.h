/* The user's settings: data/org.hotline.Hotline.gschema.xml. */
#pragma once

#include <gio/gio.h>

GSettings *hl_settings_get (void);

/* Where the build folder has what an installation keeps under share/. */
char *hl_settings_dup_beside_program (const char *name);
