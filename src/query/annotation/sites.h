/* The sampled instructions of one side that belong to the annotated function. */
#pragma once

#include "query/analysis.h"
#include "source/listing.h"

typedef struct
{
  guint64 address;
  HlChain chain;
} HlSite;

typedef struct
{
  HlBinary *binary;    /* NULL if there are no sites */
  const char *inlined; /* the function's name in the debug info, if it is inlined */
  GArray *symbols;     /* those that hold the sites, sorted */
  GArray *sites;
  guint32 *by_frame; /* a site's index plus one; 0 for other frames */
  GArray *levels;
} HlSites;

HlSites *hl_sites_new (HlAnalysis *analysis, HlSide side, const HlFunction *function);
void hl_sites_free (HlSites *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSites, hl_sites_free)

/* The levels of @chain that are charged: the function's own and those inlined into it, but under My
 * Code none that is in a system header. */
HlChain hl_chain_trim (HlChain chain, const HlQuery *query);
