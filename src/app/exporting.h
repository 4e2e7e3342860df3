/* Writing what a window shows, filters applied, for other tools. */
#pragma once

#include "app/window.h"
#include "query/export/export.h"

/* Asks where. */
void hl_exporting_export (HlWindow *window, HlExportFormat format);
