/* What perf calls each type of record. */
#pragma once

#include <glib.h>

/* "MMAP2"; NULL for a type that is unknown. */
const char *hl_record_type_get_name (guint32 type);
