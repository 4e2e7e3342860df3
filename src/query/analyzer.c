#include "query/analyzer.h"

/* Enough for the visible views, and for going back after a switch. */
#define MAX_CACHED_PATHS 8

struct HlAnalyzer
{
  HlFunctions *functions; /* made on first use, which tells whether this is a comparison */
  HlFrames *frames[HL_N_SIDES];
  HlPlaces *places;
  GPtrArray *paths; /* the most recently used last */
};

HlAnalyzer *
hl_analyzer_new (void)
{
  HlAnalyzer *analyzer = g_atomic_rc_box_new0 (HlAnalyzer);

  analyzer->places = hl_places_new ();
  analyzer->paths = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_paths_free);
  return analyzer;
}

HlAnalyzer *
hl_analyzer_ref (HlAnalyzer *analyzer)
{
  return g_atomic_rc_box_acquire (analyzer);
}

static void
clear_analyzer (gpointer data)
{
  HlAnalyzer *analyzer = data;

  g_ptr_array_unref (analyzer->paths);
  hl_places_free (analyzer->places);
  g_clear_pointer (&analyzer->functions, hl_functions_free);
  for (HlSide side = 0; side < HL_N_SIDES; side++)
    g_clear_pointer (&analyzer->frames[side], hl_frames_free);
}

void
hl_analyzer_unref (HlAnalyzer *analyzer)
{
  g_atomic_rc_box_release_full (analyzer, clear_analyzer);
}

void
hl_analyzer_prepare (HlAnalysis *analysis)
{
  HlAnalyzer *analyzer = analysis->analyzer;
  guint n_sides = hl_analysis_count_sides (analysis);

  if (analyzer->functions == NULL)
    analyzer->functions = hl_functions_new (n_sides > 1);
  for (HlSide side = 0; side < n_sides; side++)
    {
      if (analyzer->frames[side] == NULL)
        analyzer->frames[side] = hl_frames_new (analyzer->functions);
      if (hl_frames_update (analyzer->frames[side], analysis->sides[side].snapshot))
        g_ptr_array_set_size (analyzer->paths, 0);
    }
}

HlFrames *
hl_analyzer_get_frames (HlAnalyzer *analyzer, HlSide side)
{
  return analyzer->frames[side];
}

HlPlaces *
hl_analyzer_get_places (HlAnalyzer *analyzer)
{
  return analyzer->places;
}

HlPaths *
hl_analyzer_get_paths (HlAnalyzer *analyzer, HlPathsStyle style)
{
  HlPaths *paths = NULL;

  for (guint i = 0; i < analyzer->paths->len && paths == NULL; i++)
    if (hl_paths_has_style (analyzer->paths->pdata[i], style))
      paths = g_ptr_array_steal_index (analyzer->paths, i);
  if (paths == NULL)
    paths = hl_paths_new (style, analyzer->places, analyzer->functions);
  if (analyzer->paths->len == MAX_CACHED_PATHS)
    g_ptr_array_remove_index (analyzer->paths, 0);
  g_ptr_array_add (analyzer->paths, paths);
  return paths;
}
