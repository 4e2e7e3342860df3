/* From a running program to the report, with perf as the oracle. */
#include "cli/reports.h"

#define PERF_RECORD "perf", "record", "-q", "-N", "-o", "perf.data", "-e", "cpu-clock", "-F", "3989"

static gboolean
can_use_perf (void)
{
  return hl_test_need_root () && hl_test_need_program ("perf");
}

static const char *
find_hot_line (void)
{
  g_autofree char *source = NULL;
  guint number = 1;

  g_assert_true (g_file_get_contents (g_test_get_filename (G_TEST_DIST, "cli/split.c", NULL),
                                      &source, NULL, NULL));
  for (const char *c = source; c < strstr (source, "the hot line"); c++)
    number += *c == '\n';

  g_autofree char *line = g_strdup_printf ("split.c:%u", number);
  return g_intern_string (line);
}

static void
check_split (void)
{
  JsonObject *functions = cli_event ("report");
  JsonObject *lines = cli_event ("report", "--sort", "srcline");

  g_assert_cmpstr (json_object_get_string_member (get_first_row (functions), "symbol"), ==, "hash");
  g_assert_cmpfloat (get_for_symbol (functions, "main", "total_percent"), >=, 99);
  g_assert_cmpfloat_with_epsilon (get_for_symbol (functions, "heavy", "total_percent"), 75, 4);
  g_assert_cmpfloat_with_epsilon (get_for_symbol (functions, "light", "total_percent"), 25, 4);
  g_assert_cmpstr (json_object_get_string_member (get_first_row (lines), "srcline"), ==,
                   find_hot_line ());
}

static void
test_own_recording (void)
{
  if (!hl_test_need_root ())
    return;
  hl_test_succeed (HL_TEST_CLI, "record", "-F", "3989", "--", SPLIT, "1000");
  check_split ();
}

static void
test_perf_recording (void)
{
  if (!can_use_perf ())
    return;
  hl_test_succeed (PERF_RECORD, "--call-graph", "dwarf", SPLIT, "1000");
  check_split ();
}

/* Every named row of perf's must be Hotline's too, with its samples and its percentage. */
static void
compare_with_perf (const char *percentage, const char *filter, const char *value)
{
  g_autofree char *table =
      hl_test_output ("perf", "report", "--stdio", "-q", "-n", "--no-children", "-g", "none", "-t",
                      "|", "--sort", "comm,dso,sym", "--percentage", percentage, filter, value);
  JsonObject *event = cli_event ("report", "--no-inline", "--sort", "comm,dso,symbol",
                                 "--percentage", percentage, filter, value);
  JsonArray *rows = json_object_get_array_member (event, "rows");
  g_auto (GStrv) lines = g_strsplit (table, "\n", -1);
  g_autoptr (GHashTable) ours = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint n_compared = 0;

  for (guint i = 0; i < json_array_get_length (rows); i++)
    {
      JsonObject *row = json_array_get_object_element (rows, i);

      g_hash_table_insert (ours,
                           g_strdup_printf ("%s %s %s %d",
                                            json_object_get_string_member (row, "comm"),
                                            json_object_get_string_member (row, "dso"),
                                            json_object_get_string_member (row, "symbol"),
                                            (int) json_object_get_int_member (row, "samples")),
                           row);
    }
  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) cells = g_strsplit (lines[i], "|", -1);

      if (g_strv_length (cells) < 5 || strstr (cells[4], "] 0") != NULL)
        continue;

      g_autofree char *key =
          g_strdup_printf ("%s %s %s %d", g_strstrip (cells[2]), g_strstrip (cells[3]),
                           g_strstrip (cells[4]) + strlen ("[.] "), atoi (cells[1]));
      JsonObject *row = g_hash_table_lookup (ours, key);
      if (row == NULL)
        g_error ("Only perf has the row %s", key);
      g_assert_cmpfloat_with_epsilon (json_object_get_double_member (row, "self_percent"),
                                      g_ascii_strtod (cells[0], NULL), 0.0051);
      n_compared++;
    }
  g_assert_cmpuint (n_compared, >, 0);
}

static void
test_agrees_with_perf (gconstpointer call_graph)
{
  if (!can_use_perf ())
    return;

  hl_test_succeed (PERF_RECORD, call_graph, "sh", "-c", "\"$0\" 150; \"$1\" 50 100", SPLIT, PHASES);
  compare_with_perf ("absolute", "--percent-limit", "0");
  /* Two values each, or perf leaves the column out. */
  for (const char *const *mode = HL_TEST_ARGV ("absolute", "relative"); *mode != NULL; mode++)
    {
      compare_with_perf (*mode, "--comms", "phases,sh");
      compare_with_perf (*mode, "--dsos", "split,libc.so.6");
      compare_with_perf (*mode, "--symbols", "hash,first_phase");
    }
}

static void
test_text_and_tree (void)
{
  if (!can_use_perf ())
    return;
  hl_test_succeed (PERF_RECORD, "--call-graph", "dwarf", PHASES, "100", "0");

  g_autofree char *table = hl_test_output (HL_TEST_CLI, "report", "-E", "1");
  g_autofree char *tree = hl_test_output (HL_TEST_CLI, "report", "--tree", "--no-inline");
  g_assert_true (
      g_regex_match_simple ("% +[0-9.]+ ms +[0-9]+ +phases +spin \\(inlined\\)\n", table, 0, 0));
  g_assert_true (g_regex_match_simple ("phases( +)main\n.*phases\\1  first_phase\n", tree, 0, 0));
  g_assert_nonnull (find_row (cli_event ("report", "--callers", "first_phase"), "symbol", "main"));
}

static void
test_time_range (void)
{
  if (!can_use_perf ())
    return;
  hl_test_succeed (PERF_RECORD, PHASES, "200", "100");

  JsonObject *early = cli_event ("report", "--no-inline", "--time", "+0,+0.15");
  JsonObject *late = cli_event ("report", "--no-inline", "--time", "+0.150000001,");
  g_assert_null (find_row (early, "symbol", "second_phase"));
  g_assert_nonnull (find_row (late, "symbol", "second_phase"));
  g_assert_cmpint (json_object_get_int_member (early, "samples")
                       + json_object_get_int_member (late, "samples"),
                   ==, json_object_get_int_member (cli_event ("report"), "samples"));
}

static void
test_mistakes (void)
{
  static const char *const cases[][4] = {
    { "report", "--sort", "symbl", "“symbl”" },
    { "report", "--percentage", "both", "absolute, relative" },
    { "report", "--time", "2,1", "FROM,TO" },
    { "report", "--pids", "init", "“init”" },
    { "report", "-E", "0", "above 0" },
    { "report", "-i", "absent\033[2J", "absent�[2J" },
    { "report", "--json", "extra", "“extra”" },
    { "diff", "--json", "one", "missing" },
    { "top", "-ad", "0", "--delay" },
    { "reprot", "-i", "x", "“reprot”" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlTestRun) run = hl_test_run (HL_TEST_CLI, cases[i][0], cases[i][1], cases[i][2]);

      g_assert_cmpint (run->status, ==, 1);
      g_assert_cmpstr (run->out, ==, "");
      if (strstr (run->err, cases[i][3]) == NULL)
        g_error ("%s is not in: %s", cases[i][3], run->err);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/report/own-recording", test_own_recording);
  g_test_add_func ("/report/perf-recording", test_perf_recording);
  g_test_add_data_func ("/report/agrees-with-perf/plain", "--period", test_agrees_with_perf);
  g_test_add_data_func ("/report/agrees-with-perf/fp", "-g", test_agrees_with_perf);
  g_test_add_data_func ("/report/agrees-with-perf/dwarf", "--call-graph=dwarf",
                        test_agrees_with_perf);
  g_test_add_func ("/report/text-and-tree", test_text_and_tree);
  g_test_add_func ("/report/time-range", test_time_range);
  g_test_add_func ("/report/mistakes", test_mistakes);
  return g_test_run ();
}
