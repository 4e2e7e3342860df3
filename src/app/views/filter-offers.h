/* The filters that fit a search: the busiest modules, functions, commands, processes and threads
 * whose name or id holds its text. */
#pragma once

#include "query/analysis.h"

#include <gio/gio.h>

/* It looks at all samples, filtered out or not. Call it on the worker thread. */
GMenu *hl_filter_offers_new (HlAnalysis *analysis, const char *search);
