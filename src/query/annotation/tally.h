/* Sharing out the weights of stacks among a function's files, lines, instructions and calls. */
#pragma once

#include "query/annotation/lines.h"

/* Appends a series to @annotation for one side of @analysis. The first series also brings the calls
 * and the skids. */
void hl_annotation_tally (HlAnnotation *annotation, HlAnalysis *analysis, HlSide side,
                          const HlSites *sites, const HlLineIndex *lines);
