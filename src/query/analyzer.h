/* The caches inside an HlAnalyzer, for this folder's use. */
#pragma once

#include "query/paths.h"

/* Readies the caches for @analysis, which may be older or newer than the one before. */
void hl_analyzer_prepare (HlAnalysis *analysis);

HlFrames *hl_analyzer_get_frames (HlAnalyzer *analyzer, HlSide side);
HlPlaces *hl_analyzer_get_places (HlAnalyzer *analyzer);

/* Valid until the next call. */
HlPaths *hl_analyzer_get_paths (HlAnalyzer *analyzer, HlPathsStyle style);
