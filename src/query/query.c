#include "query/query.h"

#include <string.h>

void
hl_query_tick (HlQuery *query, const HlSnapshot *snapshot)
{
  query->n_ticks = MIN (query->n_ticks + 1, HL_MAX_TICKS);
  memmove (&query->ticks[1], &query->ticks[0], (query->n_ticks - 1) * sizeof query->ticks[0]);
  query->ticks[0] = snapshot->n_forgotten + snapshot->samples.length;
}

gboolean
hl_query_add_filter (HlQuery *query, HlViewFilterKind kind, const char *value, gboolean exclude)
{
  HlViewFilter filter = { kind, exclude, g_intern_string (value) };
  guint i = 0;

  while (i < query->n_filters
         && (query->filters[i].kind != kind || query->filters[i].value != filter.value))
    i++;
  if (i == HL_MAX_VIEW_FILTERS)
    return FALSE;
  query->filters[i] = filter;
  query->n_filters = MAX (query->n_filters, i + 1);
  return TRUE;
}

void
hl_query_remove_filter (HlQuery *query, guint index)
{
  g_return_if_fail (index < query->n_filters);

  query->n_filters--;
  memmove (&query->filters[index], &query->filters[index + 1],
           (query->n_filters - index) * sizeof query->filters[0]);
}
