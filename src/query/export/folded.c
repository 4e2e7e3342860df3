/* One line for each call path: "comm;root;...;leaf SAMPLES". Waits differ in length, so they are
 * counted in microseconds instead. */
#include "query/export/formats.h"

#include <math.h>

typedef struct
{
  guint32 node;
  gsize parent_length; /* of the line, without this node */
} Visit;

static gboolean
is_number (const char *text)
{
  return text[strspn (text, "0123456789.")] == '\0';
}

/* The format has no quoting, so what would read as a separator or as a count has to change. */
static void
append_name (GString *line, const HlPlace *place)
{
  const char *name =
      place->function != NULL ? hl_function_get_name (place->function, HL_NAME_PLAIN) : place->comm;

  if (line->len > 0)
    g_string_append_c (line, ';');

  gsize start = line->len;
  g_string_append (line, *name != '\0' ? name : "_");

  char *text = line->str + start;
  for (char *c = text; (c = strpbrk (c, ";\t")) != NULL; c++)
    *c = *c == ';' ? ':' : ' ';

  char *last_space = strrchr (text, ' ');
  if (last_space != NULL && is_number (last_space + 1))
    *last_space = '_';
}

static void
write_line (HlExportSink *sink, const GString *line, double weight)
{
  char count[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (count, sizeof count, "%.9f", weight);

  /* Only decay makes fractions. */
  gsize length = strlen (count);
  while (count[length - 1] == '0')
    length--;
  count[length - (count[length - 1] == '.')] = '\0';

  g_string_append_len (sink->buffer, line->str, (gssize) line->len);
  g_string_append_c (sink->buffer, ' ');
  g_string_append (sink->buffer, count);
  g_string_append_c (sink->buffer, '\n');
}

static void
plan_children (GArray *plan, HlTree *tree, guint32 node, gsize length)
{
  guint n_children;
  const guint32 *children = hl_tree_get_children (tree, node, &n_children);

  while (n_children > 0)
    g_array_append_vals (plan, &(Visit){ children[--n_children], length }, 1);
}

void
hl_export_folded (HlAnalysis *analysis, HlExportSink *sink)
{
  HlTree *tree = hl_tree_get (analysis, HL_KEY_COMM | HL_KEY_SYMBOL, FALSE);
  g_autoptr (GArray) plan = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (GString) line = g_string_new (NULL);
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  gboolean has_spans = hl_snapshot_event_has_spans (side->snapshot, side->event);

  plan_children (plan, tree, 0, 0);
  while (plan->len > 0 && hl_export_sink_drain (sink))
    {
      Visit visit = g_array_index (plan, Visit, plan->len - 1);
      HlWeight self = tree->costs[HL_SIDE_CURRENT][visit.node].self;
      double weight = has_spans ? round (self.period / 1000) : self.samples;

      g_array_set_size (plan, plan->len - 1);
      g_string_truncate (line, visit.parent_length);
      append_name (line, tree->places[tree->nodes[visit.node].place]);
      if (weight > 0)
        write_line (sink, line, weight);
      plan_children (plan, tree, visit.node, line->len);
    }
}
