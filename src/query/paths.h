/* The shape of a call tree, for one choice of keys and names. It only grows, so that the next query
 * pays only for the traces that it is the first to weigh. */
#pragma once

#include "query/frames.h"
#include "query/places.h"

typedef struct
{
  HlKeys keys;
  HlShowFlags show;
  gboolean fold_recursion;
} HlPathsStyle;

typedef struct HlPaths HlPaths;

HlPaths *hl_paths_new (HlPathsStyle style, HlPlaces *places, HlFunctions *functions);
void hl_paths_free (HlPaths *paths);

gboolean hl_paths_has_style (const HlPaths *paths, HlPathsStyle style);

/* Returns the node of each trace of that side, right for those that have weight. */
const guint32 *hl_paths_add_traces (HlPaths *paths, HlAnalysis *analysis, HlSide side,
                                    HlFrames *frames);

/* HlNode, by id. */
HlColumn *hl_paths_get_nodes (HlPaths *paths);
