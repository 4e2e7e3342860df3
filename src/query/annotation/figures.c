#include "query/annotation/figures.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

static gboolean
is_compared (const HlAnnotation *annotation, guint32 file)
{
  return hl_annotation_get_baseline (annotation) && file != HL_NO_INDEX
         && annotation->files[file].is_comparable;
}

guint
hl_figures_list (const HlAnnotation *annotation, guint32 file, HlFigure *figures)
{
  gboolean compared = is_compared (annotation, file);
  guint count = 0;

  figures[count++] = compared ? (HlFigure){ HL_FIGURE_BEFORE, 1 } : (HlFigure){ HL_FIGURE_SELF };
  figures[count++] = (HlFigure){ compared ? HL_FIGURE_AFTER : HL_FIGURE_TOTAL };
  if (compared)
    figures[count++] = (HlFigure){ HL_FIGURE_CHANGE };
  for (guint i = 1; i < annotation->n_series; i++)
    if (annotation->series[i].side == HL_SIDE_CURRENT)
      figures[count++] = (HlFigure){ HL_FIGURE_EVENT, i };
  return count;
}

const char *
hl_figure_get_title (HlFigure figure, const HlAnnotation *annotation)
{
  static const char *const titles[] = {
    [HL_FIGURE_SELF] = N_ ("Self"),     [HL_FIGURE_TOTAL] = N_ ("Total"),
    [HL_FIGURE_BEFORE] = N_ ("Before"), [HL_FIGURE_AFTER] = N_ ("After"),
    [HL_FIGURE_CHANGE] = N_ ("Change"),
  };

  return figure.kind == HL_FIGURE_EVENT ? annotation->series[figure.series].event_name
                                        : _ (titles[figure.kind]);
}

guint
hl_figure_count_characters (HlFigure figure, const HlAnnotation *annotation)
{
  g_autofree char *widest_share = g_strdup_printf (_ ("%.1f%%"), 100.0);
  guint share = g_utf8_strlen (widest_share, -1);
  const guint n_characters[] = {
    [HL_FIGURE_SELF] = share, [HL_FIGURE_TOTAL] = share, [HL_FIGURE_EVENT] = 10,
    [HL_FIGURE_BEFORE] = 7,   [HL_FIGURE_AFTER] = 7,     [HL_FIGURE_CHANGE] = 9,
  };
  gboolean is_count = figure.kind >= HL_FIGURE_BEFORE && !annotation->series->is_time;

  return n_characters[figure.kind] + (is_count ? 7 : 0);
}

static char *
format_amount (const HlAnnotation *annotation, const HlSeries *series, double period)
{
  return hl_snapshot_format_weight (
      annotation->analysis->sides[HL_SIDE_CURRENT].snapshot,
      series->side == HL_SIDE_CURRENT ? series->event : annotation->series[0].event, period);
}

static char *
format_change (const HlAnnotation *annotation, HlSpot spot)
{
  HlWeight before = hl_series_get_cost (&annotation->series[1], spot).total;
  HlWeight after = hl_series_get_cost (&annotation->series[0], spot).total;
  g_autofree char *amount =
      format_amount (annotation, annotation->series, fabs (after.period - before.period));

  if (before.samples == 0 && after.samples == 0)
    return g_strdup ("");
  return g_strconcat (hl_weights_differ (before, after) ? "" : "≈",
                      after.period >= before.period ? "+" : "−", amount, NULL);
}

char *
hl_figure_dup_text (HlFigure figure, const HlAnnotation *annotation, HlSpot spot, HlScale scale)
{
  const HlSeries *series = &annotation->series[figure.series];
  HlCost cost = hl_series_get_cost (series, spot);
  gboolean is_self = figure.kind == HL_FIGURE_SELF;
  double percent = is_self ? hl_series_get_self_percent (series, scale, cost.self)
                           : hl_series_get_total_percent (series, scale, cost.total);

  if (figure.kind == HL_FIGURE_CHANGE)
    return format_change (annotation, spot);
  if ((is_self ? cost.self : cost.total).samples == 0)
    return g_strdup ("");
  if (figure.kind == HL_FIGURE_BEFORE || figure.kind == HL_FIGURE_AFTER)
    return format_amount (annotation, series, cost.total.period);
  return g_strdup_printf (percent < 0.05 ? _ ("<%.1f%%") : _ ("%.1f%%"),
                          percent < 0.05 ? 0.1 : percent);
}

double
hl_figure_get_fraction (HlFigure figure, const HlAnnotation *annotation, HlSpot spot)
{
  const HlSeries *series = &annotation->series[figure.series];
  HlCost cost = hl_series_get_cost (series, spot);
  double part = (figure.kind == HL_FIGURE_SELF ? cost.self : cost.total).period;
  double whole = series->function->total.period;

  if (figure.kind >= HL_FIGURE_BEFORE)
    whole = MAX (annotation->series[0].function->total.period,
                 annotation->series[1].function->total.period);
  if (figure.kind == HL_FIGURE_CHANGE)
    {
      HlWeight before = hl_series_get_cost (&annotation->series[1], spot).total;

      part = hl_weights_differ (before, cost.total) ? part - before.period : 0;
    }
  return whole > 0 ? part / whole : 0;
}

static char *
summarize_change (const HlAnnotation *annotation, HlSpot spot, HlScale scale)
{
  const HlSeries *now = &annotation->series[0], *then = &annotation->series[1];
  HlWeight before = hl_series_get_cost (then, spot).total;
  HlWeight after = hl_series_get_cost (now, spot).total;
  g_autofree char *amount_before = format_amount (annotation, then, before.period);
  g_autofree char *amount_after = format_amount (annotation, now, after.period);

  return g_strdup_printf (hl_weights_differ (before, after)
                              ? _ ("Before %s (%.1f%%), after %s (%.1f%%)")
                              : _ ("Before %s (%.1f%%), after %s (%.1f%%): within noise"),
                          amount_before, hl_series_get_total_percent (then, scale, before),
                          amount_after, hl_series_get_total_percent (now, scale, after));
}

char *
hl_figures_dup_summary (const HlAnnotation *annotation, HlSpot spot, HlScale scale)
{
  const HlSeries *series = &annotation->series[0];
  HlCost cost = hl_series_get_cost (series, spot);
  g_autofree char *amount = format_amount (annotation, series, cost.total.period);
  g_autofree char *count = hl_text_format_count (cost.total.samples);
  GString *text;

  if (spot.kind == HL_SPOT_LINE && spot.index != HL_NO_INDEX
      && is_compared (annotation, annotation->lines[spot.index].file))
    return summarize_change (annotation, spot, scale);
  text = g_string_new (cost.total.samples == 0 ? _ ("No samples") : NULL);
  if (cost.total.samples > 0)
    g_string_printf (text,
                     ngettext ("Self %.1f%%, Total %.1f%% (%s, %s sample)",
                               "Self %.1f%%, Total %.1f%% (%s, %s samples)",
                               (gulong) rint (cost.total.samples)),
                     hl_series_get_self_percent (series, scale, cost.self),
                     hl_series_get_total_percent (series, scale, cost.total), amount, count);

  for (series++; series < annotation->series + annotation->n_series; series++)
    if (series->side == HL_SIDE_CURRENT)
      g_string_append_printf (
          text, _ (", %s %.1f%%"), series->event_name,
          hl_series_get_total_percent (series, scale, hl_series_get_cost (series, spot).total));
  return g_string_free (text, FALSE);
}
