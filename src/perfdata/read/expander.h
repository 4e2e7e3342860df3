/* The records inside COMPRESSED records, which all continue one zstd stream. */
#pragma once

#include "perfdata/read/framer.h"

typedef struct HlExpander HlExpander;

HlExpander *hl_expander_new (gboolean swap);
void hl_expander_free (HlExpander *expander);

/* Only after hl_expander_next() has returned FALSE. @record's bytes must last until it next does.
 */
void hl_expander_feed (HlExpander *expander, const HlRawRecord *record);

/* Returns FALSE when it needs more, or has failed. @record lasts until the next call. */
gboolean hl_expander_next (HlExpander *expander, HlRawRecord *record);

/* Why it cannot go on, translated; else NULL. */
const char *hl_expander_get_failure (const HlExpander *expander);
gboolean hl_expander_is_cut (const HlExpander *expander);
