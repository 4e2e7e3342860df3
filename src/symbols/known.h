/* The names and lines that a recording carries for one binary. Any thread may call these. */
#pragma once

#include "symbols/binary.h"

typedef struct HlKnown HlKnown;

HlKnown *hl_known_new (void);
void hl_known_free (HlKnown *known);

void hl_known_add_symbol (HlKnown *known, const HlSymbol *symbol);
void hl_known_add_source (HlKnown *known, guint64 address, const HlSourceFrame *frames,
                          guint n_frames);

gboolean hl_known_has_symbols (HlKnown *known);
gboolean hl_known_find_symbol (HlKnown *known, guint64 address, HlSymbol *symbol);
/* The frames last as long as @known; there may be none. NULL for an address that is not known. */
const GArray *hl_known_find_source (HlKnown *known, guint64 address);
