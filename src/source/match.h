/* Which line of an edited file is which line of the file as it was. */
#pragma once

#include "source/text.h"

/* For each line of @before, at its number, the line of @after that it became, or 0 if it was
 * removed. A line that was edited in place or moved within the file still matches. */
guint32 *hl_source_match_lines (const HlSourceText *before, const HlSourceText *after);
