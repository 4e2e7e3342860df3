#include "query/annotation/annotation.h"

#include "base/id-map.h"
#include "query/annotation/tally.h"

static gboolean
has_same_code (const HlAnnotation *a, const HlAnnotation *b)
{
  if (a->spec.function != b->spec.function || a->binary != b->binary
      || a->generation != b->generation || a->symbols->len != b->symbols->len)
    return FALSE;
  for (guint i = 0; i < a->symbols->len; i++)
    if (g_array_index (a->symbols, HlSymbol, i).start
        != g_array_index (b->symbols, HlSymbol, i).start)
      return FALSE;
  return TRUE;
}

static void
tally_other_events (HlAnnotation *annotation, const HlSites *sites, const HlLineIndex *lines)
{
  const HlAnalysisSide *current = &annotation->analysis->sides[HL_SIDE_CURRENT];
  HlQuery query = annotation->analysis->query;

  for (query.event = 0; query.event < current->snapshot->n_events; query.event++)
    if (query.event != current->event && current->snapshot->totals[query.event].n_samples > 0
        && annotation->n_series < HL_MAX_SERIES)
      {
        g_autoptr (HlAnalysis) other =
            hl_analysis_new (annotation->analysis->analyzer, current->snapshot,
                             annotation->analysis->sides[HL_SIDE_BASELINE].snapshot, &query);

        hl_annotation_tally (annotation, other, HL_SIDE_CURRENT, sites, lines);
      }
}

/* An inlined call leads to the hottest line of the inlined function that it ran. */
static void
aim_inlined_calls (HlAnnotation *annotation, const HlSites *sites, const HlLineIndex *lines)
{
  const HlCost *costs = annotation->series[0].lines;

  for (guint i = 0; i < sites->sites->len; i++)
    {
      HlChain chain = hl_chain_trim (g_array_index (sites->sites, HlSite, i).chain,
                                     &annotation->analysis->query);

      for (guint level = 1; level < chain.n_levels; level++)
        {
          const HlSourceFrame *inner = &chain.levels[level - 1];
          HlSpot from = { HL_SPOT_LINE, hl_line_index_find (lines, HL_SIDE_CURRENT, inner + 1) };
          guint32 line = hl_line_index_find (lines, HL_SIDE_CURRENT, inner);
          guint n_calls;
          HlCallee *calls = (HlCallee *) hl_annotation_get_calls (annotation, from, &n_calls);

          for (guint c = 0; c < n_calls && line != HL_NO_INDEX; c++)
            if (calls[c].inlined && g_strcmp0 (calls[c].inlined, inner->function) == 0
                && (calls[c].line == HL_NO_INDEX
                    || costs[line].total.period > costs[calls[c].line].total.period))
              calls[c].line = line;
        }
    }
}

/* Nameless code becomes another function when debug info names it. */
static const HlFunction *
find_successor (HlAnalysis *analysis, const HlFunction *function)
{
  const HlSnapshot *snapshot = analysis->sides[HL_SIDE_CURRENT].snapshot;

  for (guint32 id = 1; id < snapshot->frames.length && !function->symbol.name; id++)
    {
      const HlFrame *frame = hl_snapshot_frame (snapshot, id);

      if (frame->binary == function->binary && frame->address >= function->symbol.start
          && frame->address < function->symbol.end)
        return hl_analysis_get_function (analysis, HL_SIDE_CURRENT, id);
    }
  return function;
}

HlAnnotation *
hl_annotation_new (HlAnalysis *analysis, const HlAnnotationSpec *spec, const HlAnnotation *previous)
{
  const HlFunction *function = find_successor (analysis, spec->function);
  HlAnnotation *annotation = g_atomic_rc_box_new0 (HlAnnotation);
  g_autoptr (HlSites) current = hl_sites_new (analysis, HL_SIDE_CURRENT, function);
  g_autoptr (HlSites) baseline = analysis->sides[HL_SIDE_BASELINE].snapshot
                                     ? hl_sites_new (analysis, HL_SIDE_BASELINE, function)
                                     : NULL;
  g_autoptr (HlLineIndex) lines = NULL;

  annotation->analysis = hl_analysis_ref (analysis);
  annotation->spec = *spec;
  annotation->spec.function = function;
  annotation->binary = current->binary;
  annotation->symbols = g_array_ref (current->symbols);
  annotation->generation =
      hl_binaries_get_generation (analysis->sides[HL_SIDE_CURRENT].snapshot->binaries);
  annotation->listing = previous && has_same_code (annotation, previous)
                            ? hl_listing_ref (previous->listing)
                            : hl_listing_new (current->binary, current->symbols, current->inlined);

  lines = hl_line_index_new (annotation, (HlSites *[]){ current, baseline });
  hl_annotation_tally (annotation, analysis, HL_SIDE_CURRENT, current, lines);
  aim_inlined_calls (annotation, current, lines);
  if (baseline)
    hl_annotation_tally (annotation, analysis, HL_SIDE_BASELINE, baseline, lines);
  if (spec->all_events)
    tally_other_events (annotation, current, lines);
  return annotation;
}

HlAnnotation *
hl_annotation_ref (HlAnnotation *annotation)
{
  return g_atomic_rc_box_acquire (annotation);
}

static void
annotation_clear (gpointer data)
{
  HlAnnotation *annotation = data;

  for (guint i = 0; i < annotation->n_series; i++)
    g_free (annotation->series[i].function);
  g_free (annotation->skids);
  g_free (annotation->calls);
  g_free (annotation->lines);
  g_free (annotation->files);
  g_free (annotation->instruction_lines);
  g_array_unref (annotation->symbols);
  hl_listing_unref (annotation->listing);
  hl_analysis_unref (annotation->analysis);
}

void
hl_annotation_unref (HlAnnotation *annotation)
{
  g_atomic_rc_box_release_full (annotation, annotation_clear);
}

const HlSeries *
hl_annotation_get_baseline (const HlAnnotation *annotation)
{
  return annotation->n_series > 1 && annotation->series[1].side == HL_SIDE_BASELINE
             ? &annotation->series[1]
             : NULL;
}

guint32
hl_annotation_find_line (const HlAnnotation *annotation, const char *file, guint32 number)
{
  for (guint32 i = 0; i < annotation->n_lines; i++)
    if (annotation->lines[i].number == number && !annotation->lines[i].is_removed
        && annotation->files[annotation->lines[i].file].name == file)
      return i;
  return HL_NO_INDEX;
}

static int
compare_heat (gconstpointer a, gconstpointer b, gpointer data)
{
  const double *heat = data;
  double x = heat[*(const guint32 *) a], y = heat[*(const guint32 *) b];

  return (x < y) - (x > y);
}

GArray *
hl_annotation_rank (const HlAnnotation *annotation, HlSpotKind kind)
{
  guint32 count = kind == HL_SPOT_LINE ? annotation->n_lines : annotation->listing->n_instructions;
  g_autofree double *heat = g_new (double, count);
  GArray *ranking = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < count; i++)
    {
      HlSpot spot = { kind, i };
      HlCost cost = hl_series_get_cost (&annotation->series[0], spot);
      guint n_calls;
      const HlCallee *calls = hl_annotation_get_calls (annotation, spot, &n_calls);

      heat[i] = cost.self.period;
      for (guint c = 0; c < n_calls; c++)
        if (calls[c].function && calls[c].function != annotation->spec.function)
          heat[i] += calls[c].total.period;
      if (cost.total.samples > 0)
        g_array_append_val (ranking, i);
    }
  g_array_sort_with_data (ranking, compare_heat, heat);
  return ranking;
}

const HlCallee *
hl_annotation_get_calls (const HlAnnotation *annotation, HlSpot spot, guint *n_calls)
{
  guint64 key = hl_id_pair (spot.kind, spot.index);
  guint32 first = 0, end = annotation->n_calls;

  while (first < end)
    {
      guint32 middle = first + (end - first) / 2;

      if (hl_id_pair (annotation->calls[middle].from.kind, annotation->calls[middle].from.index)
          < key)
        first = middle + 1;
      else
        end = middle;
    }
  while (end < annotation->n_calls
         && hl_id_pair (annotation->calls[end].from.kind, annotation->calls[end].from.index) == key)
    end++;
  *n_calls = end - first;
  return *n_calls > 0 ? &annotation->calls[first] : NULL;
}

const HlSkid *
hl_annotation_get_skid (const HlAnnotation *annotation, HlSpot spot)
{
  for (guint32 i = 0; i < annotation->n_skids && spot.index != HL_NO_INDEX; i++)
    {
      const HlSkid *skid = &annotation->skids[i];

      if (spot.kind == HL_SPOT_INSTRUCTION
              ? skid->likely == spot.index
              : annotation->instruction_lines[skid->likely] == spot.index
                    && annotation->instruction_lines[skid->landed] != spot.index)
        return skid;
    }
  return NULL;
}

HlCost
hl_series_get_cost (const HlSeries *series, HlSpot spot)
{
  if (spot.index == HL_NO_INDEX)
    return (HlCost){ 0 };
  return (spot.kind == HL_SPOT_LINE ? series->lines : series->instructions)[spot.index];
}

static double
get_percent (HlScale scale, HlWeight part, HlWeight whole)
{
  double divisor = scale.of_samples ? whole.samples : whole.period;

  return divisor > 0 ? 100 * (scale.of_samples ? part.samples : part.period) / divisor : 0;
}

double
hl_series_get_self_percent (const HlSeries *series, HlScale scale, HlWeight self)
{
  return get_percent (scale, self, scale.local ? series->function->self : series->whole);
}

double
hl_series_get_total_percent (const HlSeries *series, HlScale scale, HlWeight total)
{
  return get_percent (scale, total, scale.local ? series->function->total : series->whole);
}
