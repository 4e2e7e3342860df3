#include "cli/reports.h"

static void
record (const char *output, const char *program, const char *second_ms)
{
  hl_test_succeed (HL_TEST_CLI, "record", "-e", "cpu-clock", "-o", output, "--", program, "400",
                   second_ms);
}

static gboolean
is_significant (JsonObject *event, const char *symbol)
{
  return json_object_get_boolean_member (find_row (event, "symbol", symbol), "significant");
}

static void
test_doubling_is_flagged (void)
{
  if (!hl_test_need_root ())
    return;
  hl_test_succeed ("cp", PHASES, "renamed");
  record ("before.data", PHASES, "400");
  record ("after.data", "./renamed", "800");

  JsonObject *event = cli_event ("diff", "--no-inline", "before.data", "after.data");
  g_assert_true (is_significant (event, "second_phase"));
  g_assert_false (is_significant (event, "first_phase"));
  g_assert_cmpfloat_with_epsilon (get_for_symbol (event, "second_phase", "after")
                                      / get_for_symbol (event, "second_phase", "before"),
                                  2, 0.3);

  g_autofree char *text =
      hl_test_output (HL_TEST_CLI, "diff", "--no-inline", "before.data", "after.data");
  g_assert_true (g_regex_match_simple ("[0-9]x +renamed +second_phase\n", text, 0, 0));
  g_assert_true (g_regex_match_simple ("noise +renamed +first_phase\n", text, 0, 0));
}

static void
test_same_program_is_noise (void)
{
  if (!hl_test_need_root ())
    return;
  record ("before.data", PHASES, "400");
  record ("after.data", PHASES, "400");

  JsonArray *rows =
      json_object_get_array_member (cli_event ("diff", "before.data", "after.data"), "rows");
  g_assert_cmpuint (json_array_get_length (rows), >, 2);
  for (guint i = 0; i < json_array_get_length (rows); i++)
    g_assert_false (
        json_object_get_boolean_member (json_array_get_object_element (rows, i), "significant"));
}

static void
test_only_like_events (void)
{
  if (!hl_test_need_root ())
    return;
  record ("before.data", PHASES, "1");
  hl_test_succeed (HL_TEST_CLI, "record", "-e", "task-clock,cpu-clock:k,page-faults", "--off-cpu",
                   "-o", "after.data", "--", PHASES, "20", "1");

  g_autofree char *json =
      hl_test_output (HL_TEST_CLI, "diff", "--json", "before.data", "after.data");
  g_autoptr (JsonNode) root = json_from_string (json, NULL);
  JsonArray *events = json_object_get_array_member (json_node_get_object (root), "events");

  g_assert_cmpuint (json_array_get_length (events), ==, 1);
  g_assert_cmpstr (json_object_get_string_member (parse_first_event (json), "name"), ==,
                   "task-clock");
}

static void
test_range_from_the_start (void)
{
  if (!hl_test_need_root ())
    return;
  record ("run.data", PHASES, "1");

  JsonObject *event =
      cli_event ("diff", "--no-inline", "--time", "+0,+0.1", "run.data", "run.data");
  JsonObject *report = cli_event ("report", "--no-inline", "--time", "+0,+0.1", "-i", "run.data");
  double expected = get_for_symbol (report, "first_phase", "self");

  g_assert_cmpfloat (get_for_symbol (event, "first_phase", "before"), ==, expected);
  g_assert_cmpfloat (get_for_symbol (event, "first_phase", "after"), ==, expected);
}

static void
test_lines_match_across_edits (void)
{
  if (!hl_test_need_root ())
    return;
  hl_test_succeed ("cp", g_test_get_filename (G_TEST_DIST, "cli/split.c", NULL), "app.c");
  hl_test_succeed ("cc", "-O2", "-g", "app.c", "-o", "app");
  record ("before.data", "./app", "0");
  hl_test_succeed ("sh", "-c",
                   "sed -i '1i int a;\\nint b;\\nint c;' app.c; cc -O2 -g app.c -o app");
  record ("after.data", "./app", "0");

  JsonObject *now = get_first_row (cli_event ("report", "--sort", "srcline", "-i", "after.data"));
  JsonObject *row = find_row (cli_event ("diff", "--sort", "srcline", "before.data", "after.data"),
                              "srcline", json_object_get_string_member (now, "srcline"));
  g_assert_cmpfloat (json_object_get_double_member (row, "before_percent"), >, 50);
  g_assert_cmpfloat (json_object_get_double_member (row, "after_percent"), >, 50);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/diff/doubling-is-flagged", test_doubling_is_flagged);
  g_test_add_func ("/diff/same-program-is-noise", test_same_program_is_noise);
  g_test_add_func ("/diff/lines-match-across-edits", test_lines_match_across_edits);
  g_test_add_func ("/diff/only-like-events", test_only_like_events);
  g_test_add_func ("/diff/range-from-the-start", test_range_from_the_start);
  return g_test_run ();
}
