/* The symbols that simpleperf puts into its recordings, so that they open away from the device. */
#pragma once

#include "perfdata/reader.h"

typedef struct HlCarriedSymbols HlCarriedSymbols;

/* Returns NULL if the recording has none. */
HlCarriedSymbols *hl_carried_symbols_new (HlReader *reader);
void hl_carried_symbols_free (HlCarriedSymbols *symbols);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCarriedSymbols, hl_carried_symbols_free)

typedef void (*HlCarriedSymbolFunc) (guint64 ip, guint64 size, const char *name, gpointer data);

/* Hands out the symbols that start inside @map, unless an earlier map has had them. */
void hl_carried_symbols_take (HlCarriedSymbols *symbols, const HlMapRecord *map,
                              HlCarriedSymbolFunc func, gpointer data);
