/* Which line and which instruction gets each sample. */
#include "project.h"

#include <string.h>

static JsonObject *
get_first_call (JsonObject *spot)
{
  return json_array_get_object_element (json_object_get_array_member (spot, "calls"), 0);
}

static double
get_samples_at (JsonObject *annotation, const char *address)
{
  JsonArray *all = json_object_get_array_member (annotation, "instructions");

  for (guint i = 0; i < json_array_get_length (all); i++)
    if (g_str_equal (text_of (json_array_get_object_element (all, i), "address") + 2, address))
      return number_of (json_array_get_object_element (all, i), "samples");
  g_error ("No instruction is at %s", address);
}

static void
test_instructions_match_perf (gconstpointer compiler)
{
  if (!project_create ("p") || !hl_test_need_program (compiler)
      || !hl_test_need_program ("objdump"))
    return;
  project_build (compiler, "-g", NULL);

  const char *recording = project_record_with_perf ("perf.data", "caller");
  JsonObject *spin = annotate (recording, "--local", "spin");
  g_autofree char *oracle =
      hl_test_output ("perf", "annotate", "--stdio", "-n", "--no-source", "-i", recording, "spin");
  g_autoptr (GRegex) row = g_regex_new ("^ +(\\d+) +: +([0-9a-f]+):", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint n_rows = 0;

  for (g_regex_match (row, oracle, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL), n_rows++)
    {
      g_auto (GStrv) groups = g_match_info_fetch_all (match);

      g_assert_cmpfloat (get_samples_at (spin, groups[2]), ==, g_ascii_strtod (groups[1], NULL));
    }
  g_assert_cmpuint (n_rows, ==,
                    json_array_get_length (json_object_get_array_member (spin, "instructions")));

  g_assert_cmpstr (text_of (spin, "source"), ==, "ok");
  g_assert_true (get_hottest (spin, "lines") == get_line_with (spin, "the hot line"));
  g_assert_cmpstr (text_of (get_hottest (spin, "lines"), "file"), ==, project_path ("sample.c"));
  g_assert_cmpfloat (number_of (get_hottest (spin, "lines"), "line"), ==,
                     project_find_line ("sample.c", "the hot line"));
  g_assert_cmpfloat_with_epsilon (sum_of (spin, "instructions", "self_percent"), 100, 1e-6);
}

static void
test_calls (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record ("perf.data", "caller");
  JsonObject *caller = annotate (recording, "caller");
  JsonObject *heavy = get_line_with (caller, "heavy call");
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "annotate", "-i", recording, "caller");

  g_assert_cmpfloat_with_epsilon (number_of (heavy, "total_percent"), 75, 10);
  g_assert_cmpfloat_with_epsilon (number_of (get_line_with (caller, "light call"), "total_percent"),
                                  25, 10);
  g_assert_cmpfloat (number_of (heavy, "self_percent"), <, 3);
  g_assert_cmpstr (text_of (get_first_call (heavy), "symbol"), ==, "spin");
  g_assert_cmpfloat (number_of (get_first_call (heavy), "total"), ==,
                     number_of (heavy, "total") - number_of (heavy, "self"));
  g_assert_cmpfloat (sum_of (caller, "lines", "total"), ==, number_of (caller, "total"));
  g_assert_true (
      g_regex_match_simple ("\\d\\.\\d% +\\d+ +spin .*heavy call.*# → spin", text, 0, 0));
  g_assert_true (g_regex_match_simple ("(call|bl) +#?0x[0-9a-f]+ <spin>", text, 0, 0));
}

static void
test_recursion_counts_once (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  JsonObject *recurse = annotate (project_record ("perf.data", "recurse"), "--local", "recurse");
  JsonObject *call = get_line_with (recurse, "recursive call");

  g_assert_cmpfloat (number_of (call, "total_percent"), <=, 100);
  g_assert_cmpfloat (number_of (call, "total_percent"), >, 97);
  g_assert_cmpfloat (number_of (get_first_call (call), "total"), <=, number_of (call, "total"));
  g_assert_cmpfloat (number_of (recurse, "total_percent"), <=, 100);
}

static void
test_inlined_code (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record ("perf.data", "inliner");
  JsonObject *host = annotate (recording, "--local", "inliner");
  JsonObject *mix = annotate (recording, "--local", "mix");
  JsonObject *site = get_line_with (host, "inlined call");
  JsonObject *body = get_line_with (host, "in the header");

  g_assert_cmpstr (text_of (body, "file"), ==, project_path ("mix.h"));
  g_assert_cmpfloat (number_of (body, "self_percent"), >, 97);
  g_assert_cmpfloat (number_of (site, "self_percent"), <, 3);
  g_assert_cmpfloat (number_of (site, "total_percent"), >, 97);
  g_assert_cmpstr (text_of (get_first_call (site), "symbol"), ==, "mix");
  g_assert_true (json_object_get_boolean_member (get_first_call (site), "inlined"));

  g_assert_cmpfloat (number_of (get_line_with (mix, "in the header"), "self"), ==,
                     number_of (body, "self"));
  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (mix, "files")), ==, 1);
}

static void
test_my_code (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", "-D_FORTIFY_SOURCE=2");

  const char *recording = project_record ("perf.data", "filler");
  JsonObject *plain = get_line_with (annotate (recording, "filler"), "library call");
  JsonObject *mine = get_line_with (annotate (recording, "--my-code", "filler"), "library call");

  g_assert_cmpfloat (number_of (plain, "self_percent"), <, 10);
  g_assert_cmpfloat (number_of (mine, "self_percent"), >, 90);
  g_assert_cmpfloat (number_of (mine, "self"), ==, number_of (plain, "total"));
}

static void
test_skid (void)
{
#ifndef __x86_64__
  g_test_skip ("The division is written in x86-64 assembly");
  return;
#endif
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record ("perf.data", "divide");
  JsonObject *raw = annotate (recording, "--local", "divide");
  JsonObject *charged = annotate (recording, "--local", "--charge-skid", "divide");
  JsonObject *landed = get_line_with (raw, "after the division");

  g_assert_true (get_hottest (raw, "lines") == landed);
  g_assert_true (json_object_has_member (get_line_with (raw, "/* the division"), "skid_cause"));
  g_assert_false (json_object_has_member (landed, "skid_cause"));

  g_assert_true (get_hottest (charged, "lines") == get_line_with (charged, "/* the division"));
  g_assert_true (g_str_has_prefix (text_of (get_hottest (charged, "instructions"), "text"), "div"));
  g_assert_cmpfloat (number_of (get_hottest (charged, "instructions"), "self"), ==,
                     number_of (landed, "self"));
  g_assert_cmpfloat (sum_of (charged, "lines", "self"), ==, sum_of (raw, "lines", "self"));
}

static void
test_several_events (void)
{
  const char *recording = hl_test_path ("perf.data");

  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);
  hl_test_succeed (HL_TEST_CLI, "record", "-e", "cpu-clock:u,page-faults/period=1/u", "-o",
                   recording, "--", project_path ("sample"), "filler");

  JsonObject *line = get_line_with (annotate (recording, "--all-events", "filler"), "library call");
  JsonObject *beside =
      json_array_get_object_element (json_object_get_array_member (line, "events"), 0);
  JsonObject *alone = annotate (recording, "-e", text_of (beside, "name"), "filler");

  g_assert_cmpfloat (number_of (beside, "total"), >, 0);
  g_assert_cmpfloat (number_of (beside, "total"), ==,
                     number_of (get_line_with (alone, "library call"), "total"));
}

static void
test_comparison_across_an_edit (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *before = project_record ("before.data", "caller");
  guint line_before = project_find_line ("sample.c", "light call");
  JsonObject *alone = annotate (before, "caller");

  project_edit ("sample.c", "#include <string.h>", "#include <string.h>\n\n/* new */\n");
  project_edit ("sample.c", "      spin (ROUNDS / 100 * 3); /* heavy call */\n", "");
  project_edit ("sample.c", "(ROUNDS / 100); /* light", "(ROUNDS / 20); /* light");
  project_build ("gcc", "-g", NULL);

  JsonObject *both =
      annotate (project_record ("after.data", "caller"), "--baseline", before, "caller");
  JsonObject *light = get_line_with (both, "light call");
  JsonObject *heavy = get_line_with (both, "heavy call");

  g_assert_cmpfloat (number_of (light, "line"), ==, project_find_line ("sample.c", "light call"));
  g_assert_cmpfloat (number_of (light, "line_before"), ==, line_before);
  g_assert_cmpfloat (number_of (light, "before"), ==,
                     number_of (get_line_with (alone, "light call"), "total"));
  g_assert_cmpfloat (number_of (light, "after"), >, 2 * number_of (light, "before"));
  g_assert_true (json_object_get_boolean_member (light, "significant"));

  g_assert_cmpfloat (number_of (heavy, "line"), ==, 0);
  g_assert_cmpfloat (number_of (heavy, "after"), ==, 0);
  g_assert_cmpfloat (number_of (heavy, "before"), ==,
                     number_of (get_line_with (alone, "heavy call"), "total"));

  light = get_line_with (annotate (before, "--baseline", before, "caller"), "light call");
  g_assert_false (json_object_get_boolean_member (light, "significant"));
}

static void
test_unknown_names (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record ("perf.data", "inliner");
  g_autoptr (HlTestRun) symbol = hl_test_run (HL_TEST_CLI, "annotate", "-i", recording, "nowhere");
  g_autoptr (HlTestRun) event =
      hl_test_run (HL_TEST_CLI, "annotate", "-i", recording, "-e", "never", "inliner");

  g_assert_cmpint (symbol->status, ==, 1);
  g_assert_nonnull (strstr (symbol->err, "No function named “nowhere”"));
  g_assert_cmpint (event->status, ==, 1);
  g_assert_nonnull (strstr (event->err, "no event “never”"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/costs/match-perf/gcc", "gcc", test_instructions_match_perf);
  g_test_add_data_func ("/costs/match-perf/clang", "clang", test_instructions_match_perf);
  g_test_add_func ("/costs/calls", test_calls);
  g_test_add_func ("/costs/recursion", test_recursion_counts_once);
  g_test_add_func ("/costs/inlined", test_inlined_code);
  g_test_add_func ("/costs/my-code", test_my_code);
  g_test_add_func ("/costs/skid", test_skid);
  g_test_add_func ("/costs/several-events", test_several_events);
  g_test_add_func ("/costs/comparison", test_comparison_across_an_edit);
  g_test_add_func ("/costs/unknown-names", test_unknown_names);
  return g_test_run ();
}
