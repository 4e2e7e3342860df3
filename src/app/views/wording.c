#include "app/views/wording.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

char *
hl_wording_dup_percent (double percent)
{
  if (percent > 0 && percent < 0.05)
    return g_strdup_printf (_ ("<%.1f%%"), 0.1);
  return g_strdup_printf (_ ("%.1f%%"), percent);
}

char *
hl_wording_dup_amount (const HlAnalysis *analysis, HlSide side, double period)
{
  return hl_snapshot_format_weight (analysis->sides[side].snapshot, analysis->sides[side].event,
                                    period);
}

char *
hl_wording_dup_weight (const HlAnalysis *analysis, HlSide side, HlWeight weight)
{
  g_autofree char *percent =
      hl_wording_dup_percent (hl_analysis_get_percent (analysis, side, weight.period));
  g_autofree char *amount = hl_wording_dup_amount (analysis, side, weight.period);
  g_autofree char *count = hl_text_format_count (weight.samples);

  /* Translators: a share, a time or count, and a number: "41.2% (243 ms, 243 samples)". */
  return g_strdup_printf (
      ngettext ("%s (%s, %s sample)", "%s (%s, %s samples)", lround (weight.samples)), percent,
      amount, count);
}

static const char *
get_sign (double change)
{
  if (change == 0)
    return "";
  return change > 0 ? "+" : "−";
}

char *
hl_wording_dup_amount_change (const HlAnalysis *analysis, HlWeight before, HlWeight after)
{
  double change = after.period - before.period;
  g_autofree char *amount = hl_wording_dup_amount (analysis, HL_SIDE_CURRENT, fabs (change));

  return g_strconcat (get_sign (change), amount, NULL);
}

char *
hl_wording_dup_share_change (const HlAnalysis *analysis, HlWeight before, HlWeight after)
{
  double change = hl_analysis_get_percent (analysis, HL_SIDE_CURRENT, after.period)
                  - hl_analysis_get_percent (analysis, HL_SIDE_BASELINE, before.period);

  /* Translators: a sign and a number of percentage points: "+3.1 pt". */
  return g_strdup_printf (_ ("%s%.1f pt"), get_sign (round (change * 10)), fabs (change));
}

char *
hl_wording_dup_time (const HlSnapshot *snapshot, guint64 time_ns, guint64 step_ns)
{
  int n_decimals = (int) ceil (9 - log10 ((double) MAX (step_ns, 1)) - 1e-9);
  g_autofree char *number = g_strdup_printf (
      "%.*f", MAX (n_decimals, 0), (double) (gint64) (time_ns - snapshot->start_ns) / 1e9);

  /* Translators: a number of seconds. */
  return g_strdup_printf (_ ("%s s"), number);
}

char *
hl_wording_dup_range (const HlSnapshot *snapshot, guint64 from_ns, guint64 to_ns)
{
  guint64 step_ns = MIN ((to_ns - from_ns) / 20, 100 * 1000 * 1000);
  g_autofree char *from = hl_wording_dup_time (snapshot, from_ns, step_ns);
  g_autofree char *to = hl_wording_dup_time (snapshot, to_ns, step_ns);
  g_autofree char *length = hl_text_format_duration ((double) (to_ns - from_ns));

  /* Translators: a range of time and its length: "1.20 s to 1.45 s (250 ms)". */
  return g_strdup_printf (_ ("%s to %s (%s)"), from, to, length);
}

char *
hl_wording_dup_place (const HlPlace *place, HlNameStyle style)
{
  if (place->keys & HL_KEY_SRCLINE && place->file != NULL)
    {
      g_autofree char *path = hl_text_dup_printable (place->file, -1);
      g_autofree char *name = style == HL_NAME_FULL ? g_strdup (path) : g_path_get_basename (path);

      return g_strdup_printf ("%s:%u", name, place->line);
    }
  if (place->function != NULL)
    return g_strdup (hl_function_get_name (place->function, style));
  if (place->keys & HL_KEY_DSO)
    return g_strdup (place->dso);
  if (place->keys & HL_KEY_CPU)
    return place->cpu < 0 ? g_strdup (_ ("Unknown CPU"))
                          : g_strdup_printf (_ ("CPU %d"), place->cpu);
  if (place->keys & (HL_KEY_PID | HL_KEY_TID))
    return g_strdup_printf ("%s (%d)", place->comm,
                            place->keys & HL_KEY_TID ? place->tid : place->pid);
  return g_strdup (place->keys & HL_KEY_COMM ? place->comm : _ ("Everything"));
}

static char *
describe_measure (const HlAnalysis *analysis, const char *title, HlWeight before, HlWeight after)
{
  g_autofree char *now = hl_wording_dup_weight (analysis, HL_SIDE_CURRENT, after);

  if (!hl_is_comparison (analysis))
    return g_strdup_printf ("%s %s", title, now);

  g_autofree char *then = hl_wording_dup_weight (analysis, HL_SIDE_BASELINE, before);
  g_autofree char *amount = hl_wording_dup_amount_change (analysis, before, after);
  g_autofree char *share = hl_wording_dup_share_change (analysis, before, after);

  if (hl_weights_differ (before, after))
    /* Translators: Self or Total, two weights, a change of time and one of share. */
    return g_strdup_printf (_ ("%s before %s, after %s, change %s, %s"), title, then, now, amount,
                            share);
  return g_strdup_printf (_ ("%s before %s, after %s, change %s, %s, within noise"), title, then,
                          now, amount, share);
}

static void
add_place (GPtrArray *parts, const HlPlace *place)
{
  g_ptr_array_add (parts, hl_wording_dup_place (place, HL_NAME_FULL));
  if (place->function == NULL)
    return;
  if (place->keys & HL_KEY_SRCLINE && place->file != NULL)
    g_ptr_array_add (parts, g_strdup (hl_function_get_name (place->function, HL_NAME_FULL)));
  if (place->function->inlined)
    g_ptr_array_add (parts, g_strdup (_ ("inlined")));
  if (place->function->binary != NULL)
    g_ptr_array_add (parts, g_strdup (hl_binary_get_name (place->function->binary)));
}

char *
hl_wording_dup_summary (const HlAnalysis *analysis, const HlPlace *place,
                        const HlCost costs[HL_N_SIDES], const char *separator)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (6, g_free, TRUE);

  add_place (parts, place != NULL ? place : &(HlPlace){ 0 });
  if (costs == NULL)
    g_ptr_array_add (parts, g_strdup (_ ("no samples")));
  else
    {
      const HlCost *before = &costs[HL_SIDE_BASELINE], *after = &costs[HL_SIDE_CURRENT];

      g_ptr_array_add (parts, describe_measure (analysis, _ ("Self"), before->self, after->self));
      g_ptr_array_add (parts,
                       describe_measure (analysis, _ ("Total"), before->total, after->total));
    }
  return g_strjoinv (separator, (char **) parts->pdata);
}
