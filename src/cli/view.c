#include "cli/view.h"

#include <glib/gi18n.h>
#include <math.h>

static const struct
{
  const char *name;
  HlKeys key;
} key_names[] = {
  { "comm", HL_KEY_COMM },       { "pid", HL_KEY_PID },    { "tid", HL_KEY_TID },
  { "cpu", HL_KEY_CPU },         { "dso", HL_KEY_DSO },    { "symbol", HL_KEY_SYMBOL },
  { "srcline", HL_KEY_SRCLINE }, { "sym", HL_KEY_SYMBOL },
};

const char *
hl_cli_key_get_name (HlKeys key)
{
  for (guint i = 0; i < G_N_ELEMENTS (key_names); i++)
    if (key_names[i].key == key)
      return key_names[i].name;
  g_return_val_if_reached (NULL);
}

static gboolean
refuse (GError **error, const char *option, const char *value, const char *expected)
{
  /* Translators: an option, the bad value, and a description of good values. */
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("%s cannot be “%s”: expected %s"), option, value, expected);
  return FALSE;
}

static HlKeys
find_key (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (key_names); i++)
    if (g_str_equal (key_names[i].name, name))
      return key_names[i].key;
  return 0;
}

static gboolean
parse_sort (const char *option, const char *value, gpointer data, GError **error)
{
  static const char expected[] = "comm, pid, tid, cpu, dso, symbol, srcline";
  g_auto (GStrv) names = g_strsplit (value, ",", -1);
  HlCliView *view = data;

  view->table.keys = view->n_columns = 0;
  for (guint i = 0; names[i] != NULL; i++)
    {
      HlKeys key = find_key (g_strstrip (names[i]));

      if (key == 0)
        return refuse (error, option, names[i], expected);
      if ((view->table.keys & key) == 0)
        view->columns[view->n_columns++] = key;
      view->table.keys |= key;
    }
  return view->n_columns > 0 || refuse (error, option, value, expected);
}

static gboolean
add_filter (HlCliView *view, HlViewFilterKind kind, const char *value, gboolean exclude,
            GError **error)
{
  if (hl_query_add_filter (&view->query, kind, value, exclude))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("At most %d filters are possible"), HL_MAX_VIEW_FILTERS);
  return FALSE;
}

/* The commas of a C++ name, as in "map<int, int>::find", do not end it. */
static gsize
measure_item (const char *list)
{
  gsize length = 0;

  for (int depth = 0; list[length] != '\0'; length++)
    {
      if (list[length] == ',' && (depth <= 0 || strpbrk (list + length, ">)") == NULL))
        break;
      depth += (strchr ("<(", list[length]) != NULL) - (strchr (">)", list[length]) != NULL);
    }
  return length;
}

static gboolean
parse_filter_list (const char *option, const char *value, gpointer data, GError **error)
{
  static const char *const options[] = {
    [HL_VIEW_FILTER_PID] = "--pids",       [HL_VIEW_FILTER_TID] = "--tids",
    [HL_VIEW_FILTER_COMM] = "--comms",     [HL_VIEW_FILTER_DSO] = "--dsos",
    [HL_VIEW_FILTER_SYMBOL] = "--symbols",
  };
  HlViewFilterKind kind = 0;

  while (kind < HL_VIEW_FILTER_SYMBOL && !g_str_equal (option, options[kind]))
    kind++;
  for (const char *rest = value;; rest++)
    {
      g_autofree char *item = g_strndup (rest, measure_item (rest));

      if (kind <= HL_VIEW_FILTER_TID
          && !g_ascii_string_to_signed (item, 10, -1, G_MAXINT32, NULL, NULL))
        return refuse (error, option, item, _ ("a number"));
      if (!add_filter (data, kind, item, FALSE, error))
        return FALSE;
      rest += strlen (item);
      if (*rest == '\0')
        return TRUE;
    }
}

static gboolean
parse_hide (const char *option, const char *value, gpointer data, GError **error)
{
  return add_filter (data, HL_VIEW_FILTER_KERNEL, NULL,
                     g_str_equal (option, "-K") || g_str_equal (option, "--hide-kernel"), error);
}

static gboolean
read_number (const char *text, double limit, double *number)
{
  char *end;

  *number = g_ascii_strtod (text, &end);
  return end != text && *end == '\0' && *number >= 0 && *number <= limit;
}

static gboolean
read_time (const char *text, struct HlCliTime *time)
{
  double seconds = 0;

  *time = (struct HlCliTime){ .given = text[0] != '\0', .from_start = text[0] == '+' };
  if (time->given && !read_number (text, (double) G_MAXINT64 / 2e9, &seconds))
    return FALSE;
  time->ns = (guint64) llround (seconds * 1e9);
  return TRUE;
}

static gboolean
parse_time (const char *option, const char *value, gpointer data, GError **error)
{
  g_auto (GStrv) ends = g_strsplit (value, ",", -1);
  HlCliView *view = data;

  if (g_strv_length (ends) != 2 || !read_time (ends[0], &view->from)
      || !read_time (ends[1], &view->to)
      || (view->to.given && view->from.from_start == view->to.from_start
          && view->from.ns > view->to.ns))
    return refuse (error, option, value, _ ("seconds as FROM,TO, the earlier first"));
  return TRUE;
}

static gboolean
parse_percentage (const char *option, const char *value, gpointer data, GError **error)
{
  HlCliView *view = data;

  view->query.relative = g_str_equal (value, "relative");
  return view->query.relative || g_str_equal (value, "absolute")
         || refuse (error, option, value, "absolute, relative");
}

static gboolean
parse_percent_limit (const char *option, const char *value, gpointer data, GError **error)
{
  HlCliView *view = data;

  return read_number (value, 100, &view->table.percent_limit)
         || refuse (error, option, value, _ ("a number from 0 to 100"));
}

static gboolean
parse_entries (const char *option, const char *value, gpointer data, GError **error)
{
  HlCliView *view = data;
  guint64 n_rows;

  if (!g_ascii_string_to_unsigned (value, 10, 1, G_MAXUINT, &n_rows, NULL))
    return refuse (error, option, value, _ ("a number above 0"));
  view->table.max_rows = (guint) n_rows;
  return TRUE;
}

static gboolean
parse_kind (const char *option, const char *value, gpointer data, GError **error)
{
  HlCliView *view = data;

  view->table.kind = value == NULL                       ? HL_TABLE_TREE
                     : g_str_equal (option, "--callers") ? HL_TABLE_CALLERS
                                                         : HL_TABLE_CALLEES;
  view->table.order = HL_ORDER_TOTAL;
  view->table.expand_all = value == NULL;
  g_free (view->function_name);
  view->function_name = g_strdup (value);
  return TRUE;
}

static gboolean
check_keys (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  HlCliView *view = data;

  if (view->table.kind == HL_TABLE_FLAT || (view->table.keys & ~(HL_KEY_DSO | HL_KEY_SYMBOL)) == 0)
    return TRUE;
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("--tree, --callers and --callees can only be sorted by dso and symbol"));
  return FALSE;
}

static const GOptionEntry time_entry = {
  "time",
  0,
  0,
  G_OPTION_ARG_CALLBACK,
  parse_time,
  N_ ("Only these seconds of the samples’ clock; with +, counted from the first sample"),
  N_ ("FROM,TO")
};

static void
add_group (HlCliView *view, GOptionContext *context, const GOptionEntry *entries)
{
  GOptionGroup *group =
      g_option_group_new ("view", N_ ("View Options:"), N_ ("Show view options"), view, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  g_option_group_set_parse_hooks (group, NULL, check_keys);
  g_option_context_add_group (context, group);
}

void
hl_cli_view_add_time_option (HlCliView *view, GOptionContext *context)
{
  add_group (view, context, (const GOptionEntry[]){ time_entry, G_OPTION_ENTRY_NULL });
}

void
hl_cli_view_add_options (HlCliView *view, GOptionContext *context)
{
  /* Names are bytes: they need not be valid in the locale's encoding. */
  const GOptionFlags bytes = G_OPTION_FLAG_FILENAME;
  const GOptionFlags bare = G_OPTION_FLAG_NO_ARG;
  const GOptionEntry entries[] = {
    { "sort", 's', 0, G_OPTION_ARG_CALLBACK, parse_sort,
      N_ ("Any of comm, pid, tid, cpu, dso, symbol, srcline (default: dso,symbol)"), N_ ("KEYS") },
    { "comms", 0, bytes, G_OPTION_ARG_CALLBACK, parse_filter_list, N_ ("Only these commands"),
      "A,B" },
    { "pids", 0, 0, G_OPTION_ARG_CALLBACK, parse_filter_list, N_ ("Only these processes"), "A,B" },
    { "tids", 0, 0, G_OPTION_ARG_CALLBACK, parse_filter_list, N_ ("Only these threads"), "A,B" },
    { "dsos", 0, bytes, G_OPTION_ARG_CALLBACK, parse_filter_list,
      N_ ("Only samples in these modules"), "A,B" },
    { "symbols", 0, bytes, G_OPTION_ARG_CALLBACK, parse_filter_list,
      N_ ("Only samples in these functions"), "A,B" },
    { "hide-kernel", 'K', bare, G_OPTION_ARG_CALLBACK, parse_hide,
      N_ ("Leave out samples in the kernel") },
    { "hide-user", 'U', bare, G_OPTION_ARG_CALLBACK, parse_hide,
      N_ ("Leave out samples in user space") },
    time_entry,
    { "percentage", 0, 0, G_OPTION_ARG_CALLBACK, parse_percentage,
      N_ ("Divide by all samples (default) or by those that the filters keep"),
      "absolute|relative" },
    { "percent-limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_percent_limit,
      N_ ("Leave out rows whose Total is below this percentage"), "N" },
    { "inline", 0, 0, G_OPTION_ARG_NONE, &view->query.inline_frames,
      N_ ("Show inlined functions (default)") },
    { "no-inline", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &view->query.inline_frames,
      N_ ("Count inlined functions with the function around them") },
    { "my-code", 0, 0, G_OPTION_ARG_NONE, &view->query.my_code,
      N_ ("Charge libraries and the kernel to your own calling code") },
    { "tree", 0, bare, G_OPTION_ARG_CALLBACK, parse_kind, N_ ("Show the call tree, top-down") },
    { "fold-recursion", 0, 0, G_OPTION_ARG_NONE, &view->table.fold_recursion,
      N_ ("In the tree, merge recursive calls") },
    { "callers", 0, bytes, G_OPTION_ARG_CALLBACK, parse_kind, N_ ("Show what calls this function"),
      N_ ("SYMBOL") },
    { "callees", 0, bytes, G_OPTION_ARG_CALLBACK, parse_kind, N_ ("Show what this function calls"),
      N_ ("SYMBOL") },
    { "entries", 'E', 0, G_OPTION_ARG_CALLBACK, parse_entries, N_ ("At most this many rows"),
      N_ ("ROWS") },
    { "json", 0, 0, G_OPTION_ARG_NONE, &view->json, N_ ("Print JSON") },
    G_OPTION_ENTRY_NULL,
  };

  *view = (HlCliView){
    .query.inline_frames = TRUE,
    .table.keys = HL_KEY_DSO | HL_KEY_SYMBOL,
    .columns = { HL_KEY_DSO, HL_KEY_SYMBOL },
    .n_columns = 2,
  };
  add_group (view, context, entries);
}

void
hl_cli_view_clear (HlCliView *view)
{
  g_free (view->function_name);
}

static guint64
resolve_time (struct HlCliTime time, const HlSnapshot *snapshot)
{
  return time.ns + (time.from_start ? snapshot->start_ns : 0);
}

void
hl_cli_view_get_range (const HlCliView *view, const HlSnapshot *snapshot, guint64 *from_ns,
                       guint64 *to_ns)
{
  if (view->from.given || view->to.given)
    {
      /* As in perf, both ends belong to the range. */
      *from_ns = resolve_time (view->from, snapshot);
      *to_ns = view->to.given ? resolve_time (view->to, snapshot) + 1 : G_MAXUINT64;
    }
}

HlAnalysis *
hl_cli_view_analyze (const HlCliView *view, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                     HlSnapshot *baseline, guint event)
{
  HlQuery query = view->query;

  query.event = event;
  hl_cli_view_get_range (view, snapshot, &query.from_ns, &query.to_ns);
  /* A reading of one run's clock means nothing in another run. */
  if (baseline != NULL && view->from.given == view->from.from_start
      && view->to.given == view->to.from_start)
    hl_cli_view_get_range (view, baseline, &query.baseline_from_ns, &query.baseline_to_ns);
  return hl_analysis_new (analyzer, snapshot, baseline, &query);
}

HlTable *
hl_cli_view_make_table (const HlCliView *view, HlAnalysis *analysis)
{
  HlTableSpec spec = view->table;

  if (view->function_name != NULL)
    spec.function = hl_table_find_function (analysis, view->function_name);
  return hl_table_new (analysis, &spec);
}
