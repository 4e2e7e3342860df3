#include "symbols/symbol-table.h"

#include "symbols/demangle.h"

#include <string.h>

void
hl_symbol_table_finish (HlRanges *symbols)
{
  HlRange *items = hl_ranges_begin (symbols);

  hl_ranges_sort (symbols);
  for (guint32 i = 0; i + 1 < hl_ranges_get_count (symbols); i++)
    if (items[i].tag & HL_SYMBOL_SIZELESS)
      items[i].end = MIN (items[i].end, items[i + 1].start);
}

/* The stronger binding wins, then fewer leading underscores, then the longer name. */
static gboolean
is_better_alias (const HlRange *candidate, const HlRange *best)
{
  guint binding = candidate->tag & HL_SYMBOL_BINDING_MASK;
  guint best_binding = best->tag & HL_SYMBOL_BINDING_MASK;

  if (binding != best_binding || candidate->data == best->data)
    return binding > best_binding;

  g_autofree char *name = hl_demangle (candidate->data, HL_NAME_PLAIN);
  g_autofree char *best_name = hl_demangle (best->data, HL_NAME_PLAIN);

  if (strspn (name, "_") != strspn (best_name, "_"))
    return strspn (name, "_") < strspn (best_name, "_");
  return strlen (name) > strlen (best_name);
}

const HlRange *
hl_symbol_table_find (HlRanges *symbols, guint64 address)
{
  HlRange *last = hl_ranges_find (symbols, address);
  HlRange *first = last;
  const HlRange *best = NULL;

  if (last == NULL)
    return NULL;
  while (first > hl_ranges_begin (symbols) && first[-1].start == last->start)
    first--;
  for (const HlRange *alias = first; alias <= last; alias++)
    if (address < alias->end && (best == NULL || is_better_alias (alias, best)))
      best = alias;

  /* The losers take the winner's name, so that the choice is paid for once. */
  for (HlRange *alias = first; alias <= last; alias++)
    if (best != NULL && alias->end == best->end)
      {
        alias->data = best->data;
        alias->tag = best->tag;
      }
  return best;
}
