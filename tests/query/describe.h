/* Tables as text that a test can state in full. */
#pragma once

#include "query/table.h"

#define FUNCTIONS (&(HlTableSpec){ .keys = HL_KEY_DSO | HL_KEY_SYMBOL })

/* These last until the test ends. @baseline may be NULL. */
HlAnalysis *analyze_snapshots (HlSnapshot *snapshot, HlSnapshot *baseline, const HlQuery *query);
HlAnalysis *analyze (const char *made_up, const HlQuery *query);
const HlTable *make_table (HlAnalysis *analysis, const HlTableSpec *spec);

/* A line "NAME SELF/TOTAL" in samples for each row, indented by its depth. */
const char *describe (HlAnalysis *analysis, const HlTableSpec *spec);
