/* The build ids that a recording lists apart from its maps. A zeroed HlBuildIds is ready. */
#pragma once

#include "perfdata/read/cursor.h"
#include "perfdata/record.h"

typedef struct
{
  GHashTable *by_path;
  gboolean has_vmlinux;
} HlBuildIds;

void hl_build_ids_clear (HlBuildIds *ids);

/* @entries is a BUILD_ID feature or record. */
void hl_build_ids_add (HlBuildIds *ids, HlCursor entries);

/* Gives @map its build id, unless it has its own. Like perf, it renames the kernel to
 * [kernel.vmlinux] if such a file is listed. */
void hl_build_ids_apply (const HlBuildIds *ids, HlMapRecord *map);
