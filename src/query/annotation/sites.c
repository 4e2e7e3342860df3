#include "query/annotation/sites.h"

#include "query/frames.h"

/* The name that this side's debug info has for an inlined function, if the frame is inside it. */
static const char *
find_inlined_name (HlAnalysis *analysis, HlSide side, guint32 frame_id, const HlFunction *function,
                   const char *known)
{
  const HlFrame *frame = hl_snapshot_frame (analysis->sides[side].snapshot, frame_id);
  g_autoptr (GArray) frames = NULL;
  guint n_levels, depth = 1;
  const HlLevel *levels = hl_analysis_get_levels (analysis, side, frame_id, &n_levels);

  while (depth < n_levels && levels[depth].function != function)
    depth++;
  if (depth == n_levels)
    return NULL;
  if (known)
    return known;

  frames = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  hl_binary_find_source (frame->binary, frame->address, frames);
  return depth < frames->len
             ? g_array_index (frames, HlSourceFrame, frames->len - 1 - depth).function
             : NULL;
}

static gboolean
claim_frame (HlSites *self, HlAnalysis *analysis, HlSide side, guint32 frame,
             const HlFunction *function)
{
  const char *name;

  if (!function->inlined)
    return hl_analysis_get_function (analysis, side, frame) == function;

  name = find_inlined_name (analysis, side, frame, function, self->inlined);
  if (name)
    self->inlined = name;
  return name != NULL;
}

static void
add_symbol (HlSites *self, guint64 address)
{
  HlSymbol symbol;

  for (guint i = self->symbols->len; i-- > 0;)
    {
      const HlSymbol *known = &g_array_index (self->symbols, HlSymbol, i);

      if (address >= known->start && address < known->end)
        return;
    }
  if (hl_binary_find_symbol (self->binary, address, &symbol) && symbol.end > address)
    g_array_append_val (self->symbols, symbol);
}

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const HlSymbol *x = a, *y = b;

  return (x->start > y->start) - (x->start < y->start);
}

HlSites *
hl_sites_new (HlAnalysis *analysis, HlSide side, const HlFunction *function)
{
  const HlSnapshot *snapshot = analysis->sides[side].snapshot;
  HlSites *self = g_new0 (HlSites, 1);
  /* In a comparison the function's binary may be the other side's. */
  HlBinary *only = analysis->sides[HL_SIDE_BASELINE].snapshot ? NULL : function->binary;

  self->symbols = g_array_new (FALSE, FALSE, sizeof (HlSymbol));
  self->sites = g_array_new (FALSE, FALSE, sizeof (HlSite));
  self->levels = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  self->by_frame = g_new0 (guint32, snapshot->frames.length + 1);

  for (guint32 id = 1; id < snapshot->frames.length && function->binary; id++)
    {
      const HlFrame *frame = hl_snapshot_frame (snapshot, id);
      HlSite site = { frame->address };

      if ((only && frame->binary != only) || !claim_frame (self, analysis, side, id, function))
        continue;

      only = self->binary = frame->binary;
      site.chain = hl_chain_collect (self->binary, site.address, self->inlined, self->levels);
      g_array_append_val (self->sites, site);
      self->by_frame[id] = self->sites->len;
      add_symbol (self, site.address);
    }

  for (guint i = 0, position = 0; i < self->sites->len; i++)
    hl_chain_settle (&g_array_index (self->sites, HlSite, i).chain, self->levels, &position);
  g_array_sort (self->symbols, compare_symbols);
  return self;
}

void
hl_sites_free (HlSites *self)
{
  g_array_unref (self->symbols);
  g_array_unref (self->sites);
  g_array_unref (self->levels);
  g_free (self->by_frame);
  g_free (self);
}

HlChain
hl_chain_trim (HlChain chain, const HlQuery *query)
{
  HlChain own = { chain.levels, chain.n_own_levels, chain.n_own_levels };
  guint n_hidden = 0;

  while (query->my_code && n_hidden < own.n_levels
         && hl_file_is_library_source (own.levels[n_hidden].file))
    n_hidden++;
  if (n_hidden == own.n_levels)
    return own;
  return (HlChain){ own.levels + n_hidden, own.n_levels - n_hidden, own.n_levels - n_hidden };
}
