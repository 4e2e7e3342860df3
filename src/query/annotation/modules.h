/* Which binaries' debug info would help most. */
#pragma once

#include "query/analysis.h"

/* The files on the analysed stacks that lack debug info and have a build id, hottest first. */
GPtrArray *hl_analysis_list_bare_binaries (HlAnalysis *analysis);
