/* Patience matching: lines that occur once on each side anchor the two texts, the stretches between
 * anchors are matched the same way, and what then remains is paired by likeness. */
#include "source/match.h"

#include <string.h>

#define MAX_DEPTH 32
#define MAX_LIKENESS_PAIRS 10000
#define MIN_LIKENESS 0.5

typedef struct
{
  guint32 n_lines;
  guint32 *ids;     /* by line; equal for lines that differ only in blanks */
  guint32 *partner; /* by line; 0 while there is none */
} Side;

typedef struct
{
  guint32 n_before, n_after, after_line;
} Count;

typedef struct
{
  GPtrArray *texts; /* by id */
  Count *counts;    /* by id; zero between uses */
  Side before, after;
} Matcher;

/* The lines from a start up to, but without, an end, on each side. */
typedef struct
{
  guint32 before, before_end, after, after_end;
} Stretch;

typedef struct
{
  guint32 before, after;
} Pair;

static char *
dup_without_blanks (const HlSourceText *text, guint32 line)
{
  char *copy = hl_source_text_dup_line (text, line);
  char *end = copy;

  for (const char *p = copy; *p != '\0'; p++)
    if (!g_ascii_isspace (*p))
      *end++ = *p;
  *end = '\0';
  return copy;
}

static Side
read_side (const HlSourceText *text, GPtrArray *texts, GHashTable *ids)
{
  guint32 n_lines = hl_source_text_get_n_lines (text);
  Side side = { n_lines, g_new0 (guint32, n_lines + 1), g_new0 (guint32, n_lines + 1) };

  for (guint32 line = 1; line <= n_lines; line++)
    {
      g_autofree char *key = dup_without_blanks (text, line);
      gpointer id = GUINT_TO_POINTER (texts->len);

      if (!g_hash_table_lookup_extended (ids, key, NULL, &id))
        {
          id = GUINT_TO_POINTER (texts->len);
          g_hash_table_insert (ids, key, id);
          g_ptr_array_add (texts, g_steal_pointer (&key));
        }
      side.ids[line] = GPOINTER_TO_UINT (id);
    }
  return side;
}

static void
join (Matcher *m, guint32 before, guint32 after)
{
  m->before.partner[before] = after;
  m->after.partner[after] = before;
}

static gboolean
join_if_equal (Matcher *m, guint32 before, guint32 after)
{
  if (m->before.partner[before] || m->after.partner[after]
      || m->before.ids[before] != m->after.ids[after])
    return FALSE;
  join (m, before, after);
  return TRUE;
}

/* Joins the unmatched lines that each side of @s has exactly once. Returns whether there are any.
 */
static gboolean
join_unique_lines (Matcher *m, Stretch s)
{
  gboolean has_joined = FALSE;

  for (guint32 line = s.before; line < s.before_end; line++)
    m->counts[m->before.ids[line]].n_before += !m->before.partner[line];
  for (guint32 line = s.after; line < s.after_end; line++)
    if (!m->after.partner[line])
      {
        m->counts[m->after.ids[line]].n_after++;
        m->counts[m->after.ids[line]].after_line = line;
      }

  for (guint32 line = s.before; line < s.before_end; line++)
    {
      Count *count = &m->counts[m->before.ids[line]];

      if (count->n_before == 1 && count->n_after == 1)
        has_joined |= join_if_equal (m, line, count->after_line);
    }

  for (guint32 line = s.before; line < s.before_end; line++)
    m->counts[m->before.ids[line]] = (Count){ 0 };
  for (guint32 line = s.after; line < s.after_end; line++)
    m->counts[m->after.ids[line]] = (Count){ 0 };
  return has_joined;
}

/* The share of two texts that is their common start and end. */
static double
measure_likeness (const char *a, const char *b)
{
  gsize a_length = strlen (a), b_length = strlen (b), shorter = MIN (a_length, b_length);
  gsize head = 0, tail = 0;

  while (head < shorter && a[head] == b[head])
    head++;
  while (head + tail < shorter && a[a_length - 1 - tail] == b[b_length - 1 - tail])
    tail++;
  return shorter == 0 ? 0 : 2.0 * (double) (head + tail) / (double) (a_length + b_length);
}

/* The most alike pair of unmatched lines; zeroes if none is alike enough. */
static Pair
find_most_alike (Matcher *m, Stretch s)
{
  double best = MIN_LIKENESS;
  Pair pair = { 0 };

  if ((guint64) (s.before_end - s.before) * (s.after_end - s.after) > MAX_LIKENESS_PAIRS)
    return pair;
  for (guint32 before = s.before; before < s.before_end; before++)
    for (guint32 after = s.after; after < s.after_end; after++)
      {
        double likeness = measure_likeness (m->texts->pdata[m->before.ids[before]],
                                            m->texts->pdata[m->after.ids[after]]);

        if (likeness > best && !m->before.partner[before] && !m->after.partner[after])
          {
            best = likeness;
            pair = (Pair){ before, after };
          }
      }
  return pair;
}

static void match_stretch (Matcher *m, Stretch s, guint depth);

/* Each run of unmatched lines is compared with the run that follows its predecessor's partner, or
 * else with the one before its successor's. */
static void
match_gaps (Matcher *m, Stretch s, guint depth)
{
  for (guint32 line = s.before; line < s.before_end; line++)
    {
      Stretch gap = { .before = line };

      if (m->before.partner[line])
        continue;
      while (line < s.before_end && !m->before.partner[line])
        line++;
      gap.before_end = line;

      gap.after = gap.after_end =
          gap.before > s.before ? m->before.partner[gap.before - 1] + 1 : s.after;
      while (gap.after_end < s.after_end && !m->after.partner[gap.after_end])
        gap.after_end++;
      match_stretch (m, gap, depth);

      gap.after = gap.after_end = line < s.before_end ? m->before.partner[line] : s.after_end;
      while (gap.after > s.after && !m->after.partner[gap.after - 1])
        gap.after--;
      while (gap.before < gap.before_end && m->before.partner[gap.before])
        gap.before++;
      match_stretch (m, gap, MAX (depth, MAX_DEPTH - 1));
    }
}

static void
match_stretch (Matcher *m, Stretch s, guint depth)
{
  while (s.before < s.before_end && s.after < s.after_end && join_if_equal (m, s.before, s.after))
    s.before++, s.after++;
  while (s.before < s.before_end && s.after < s.after_end
         && join_if_equal (m, s.before_end - 1, s.after_end - 1))
    s.before_end--, s.after_end--;
  if (s.before >= s.before_end || s.after >= s.after_end || depth >= MAX_DEPTH)
    return;

  if (!join_unique_lines (m, s))
    {
      Pair pair = find_most_alike (m, s);

      if (pair.before == 0)
        return;
      join (m, pair.before, pair.after);
    }
  match_gaps (m, s, depth + 1);
}

guint32 *
hl_source_match_lines (const HlSourceText *before, const HlSourceText *after)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);
  Matcher m = { .texts = texts };
  Stretch whole;

  m.before = read_side (before, texts, ids);
  m.after = read_side (after, texts, ids);
  m.counts = g_new0 (Count, texts->len + 1);
  whole = (Stretch){ 1, m.before.n_lines + 1, 1, m.after.n_lines + 1 };
  join_unique_lines (&m, whole);
  match_gaps (&m, whole, 0);

  g_free (m.counts);
  g_free (m.before.ids);
  g_free (m.after.ids);
  g_free (m.after.partner);
  return m.before.partner;
}
