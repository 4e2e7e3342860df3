/* Downloads from the debuginfod servers that the user has named in DEBUGINFOD_URLS. They block. */
#pragma once

#include "symbols/binary.h"

#include <gio/gio.h>

gboolean hl_debuginfod_is_configured (void);

/* On success the binary has its debug info. A server that lacks it is G_IO_ERROR_NOT_FOUND. */
gboolean hl_debuginfod_fetch_debug_info (HlBinary *binary, GCancellable *cancellable,
                                         GError **error);

/* On success hl_source_find() has the text of @file. */
gboolean hl_debuginfod_fetch_source (HlBinary *binary, const char *file, GCancellable *cancellable,
                                     GError **error);
