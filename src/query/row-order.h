/* The order of sibling rows. */
#pragma once

#include "query/table.h"

/* Returns the indexes of @rows in the order that @spec asks for. */
guint32 *hl_rows_dup_order (const HlRow *rows, guint n_rows, const HlTableSpec *spec);

/* What a row is called when sorting and searching by name. */
const char *hl_place_get_name (const HlPlace *place);
