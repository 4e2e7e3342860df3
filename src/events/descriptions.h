/* Plain, translated words for events whose names are the kernel's jargon. */
#pragma once

#include <glib.h>

char *hl_describe_cache_event (guint64 config);
char *hl_describe_tracepoint (const char *name);
