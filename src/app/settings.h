/* The user's settings: data/org.hotline.Hotline.gschema.xml. */
#pragma once

#include <gio/gio.h>

GSettings *hl_settings_get (void);
