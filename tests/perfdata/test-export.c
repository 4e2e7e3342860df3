/* The exports, read back by the tools that they are for. */
#include "query/export/export.h"
#include "support/made-up.h"

#include "perfdata/sketch.h"

#include <signal.h>
#include <sys/resource.h>

#define PROFILE                                                                                    \
  "app;main@/s/main.c:5;parse@/s/parse.c:10+next@/s/token.h:3 6\n"                                 \
  "app;main@/s/main.c:6;draw@/s/draw.c:20 2\n"                                                     \
  "app;main@/s/main.c:7 1\n"                                                                       \
  "tool;[truncated];libc.so!memchr 3\n"

#define HOSTILE_NAME "</text><script>alert('&amp;\"')]]>;\n\033[2J\xff\xef\xbf\xbf 12"

static HlAnalysis *
analyze (const char *text, const HlQuery *query)
{
  g_autoptr (HlAnalyzer) analyzer = hl_analyzer_new ();
  g_autoptr (HlSnapshot) snapshot = hl_test_snapshot_new (text);

  return hl_analysis_new (analyzer, snapshot, NULL, query);
}

static const char *export(const char *text, const HlQuery *query, HlExportFormat format)
{
  const char *path = hl_test_path ("exported");
  g_autoptr (HlAnalysis) analysis = analyze (text, query);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) error = NULL;

  hl_export_to_file (analysis, format, file, NULL, &error);
  g_assert_no_error (error);
  return path;
}

static void
assert_holds (const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

static void
assert_matches (const char *text, const char *pattern)
{
  if (!g_regex_match_simple (pattern, text, 0, 0))
    g_assert_cmpstr (text, ==, pattern);
}

static void
test_folded (void)
{
  HlQuery query = { 0 };

  assert_holds (export(PROFILE, &query, HL_EXPORT_FOLDED),
                "app;main 1\napp;main;parse 6\napp;main;draw 2\ntool;[truncated];memchr 3\n");
  query.inline_frames = TRUE;
  hl_query_add_filter (&query, HL_VIEW_FILTER_SYMBOL, "draw", TRUE);
  hl_query_add_filter (&query, HL_VIEW_FILTER_COMM, "app", FALSE);
  assert_holds (export(PROFILE, &query, HL_EXPORT_FOLDED), "app;main 1\napp;main;parse;next 6\n");
}

static void
test_folded_under_decay (void)
{
  HlQuery query = { .history = HL_HISTORY_DECAY, .n_ticks = 2, .ticks = { 4, 3 } };

  assert_holds (export("app;old 3\napp;new 1\n", &query, HL_EXPORT_FOLDED),
                "app;old 2.625\napp;new 1\n");
}

static char *
run_pprof (const char *mode, const char *path)
{
  return hl_test_output ("go", "tool", "pprof", mode, path);
}

static void
test_pprof (void)
{
  if (!hl_test_need_program ("go"))
    return;

  const char *path = export(PROFILE, &(HlQuery){ .inline_frames = TRUE }, HL_EXPORT_PPROF);
  g_autofree char *top = run_pprof ("-top", path);
  g_autofree char *raw = run_pprof ("-raw", path);
  g_autofree char *tags = run_pprof ("-tags", path);

  assert_matches (top, "File: app\nType: cpu\n.*Total samples = 12ms");
  assert_matches (top, " 6ms 50.00% +\\S+ +6ms 50.00% +next\n");
  assert_matches (top, " 1ms +8.33% +\\S+ +9ms 75.00% +main\n");
  assert_matches (top, " 0 +0% +\\S+ +3ms 25.00% +\\[truncated\\]\n");
  assert_matches (raw, "samples/count cpu/nanoseconds\n");
  assert_matches (raw, " draw /s/draw.c:20 ");
  assert_matches (tags, "25.00%\\): tool\n");
}

static char *
query_svg (const char *path, const char *xpath)
{
  return g_strchomp (hl_test_output ("xmllint", "--xpath", xpath, path));
}

static void
assert_svg_says (const char *path, const char *xpath, const char *expected)
{
  g_autofree char *answer = query_svg (path, xpath);

  g_assert_cmpstr (answer, ==, expected);
}

#define BOX(name) "//*[@id='boxes']/*[*[local-name()='text']='" name "']"

static void
test_svg (void)
{
  const char *path = export(PROFILE, &(HlQuery){ 0 }, HL_EXPORT_SVG);

  assert_svg_says (path, "count(//*[@id='boxes']/*)", "8");
  assert_svg_says (path, "string(" BOX ("parse") "/@width)", "50.000000%");
  assert_svg_says (path, "string(" BOX ("tool") "/@x)", "75.000000%");
  assert_svg_says (path, "string(" BOX ("draw") "/*[1])", "draw\napp\n16.67%, 2.00 ms, 2 samples");
  assert_svg_says (path, "count(//@*[local-name()='href' or local-name()='src'])", "0");
}

static void
test_nothing_to_export (void)
{
  HlQuery query = { 0 };

  hl_query_add_filter (&query, HL_VIEW_FILTER_COMM, "absent", FALSE);
  assert_holds (export(PROFILE, &query, HL_EXPORT_FOLDED), "");
  assert_svg_says (export(PROFILE, &query, HL_EXPORT_SVG), "string(//*[@id='heading'])",
                   "No samples");
  if (hl_test_need_program ("go"))
    g_free (run_pprof ("-raw", export(PROFILE, &query, HL_EXPORT_PPROF)));
}

static void
test_failure_keeps_the_old_file (void)
{
  const char *path =
      export(PROFILE, &(HlQuery){ .from_ns = 1, .to_ns = 1000001 }, HL_EXPORT_FOLDED);
  g_autoptr (HlAnalysis) analysis = analyze (PROFILE, &(HlQuery){ 0 });
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) error = NULL;
  struct rlimit limit;

  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100, limit.rlim_max }));
  hl_export_to_file (analysis, HL_EXPORT_SVG, file, NULL, &error);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));

  g_assert_nonnull (error);
  assert_matches (error->message, "Cannot export to .*exported");
  assert_holds (path, "app;main;parse 1\n");
}

/* The thread, the module and the second event all have the name. */
static const char *
save_hostile_recording (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  g_autofree char *name = g_strdelimit (g_strdup (HOSTILE_NAME), " ", '~');

  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID), "1");
  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID), "2");
  sketch_record (sketch, HL_RECORD_EVENT_UPDATE, 0, "2 2 s:%s", name);
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:%s 0 0 0", name);
  sketch_record (sketch, PERF_RECORD_MMAP, USER, "w:7 w:7 0x1000 0x1000 0 s:/%s 0 0 0", name);
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0x1010 w:7 w:7 1 2");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  return sketch_save (file, "perf.data");
}

static void
test_hostile_names (void)
{
  const char *input = save_hostile_recording ();
  const char *svg = hl_test_path ("a grâph.svg");
  const char *pprof = hl_test_path ("profile.pb.gz");
  g_autofree char *folded =
      hl_test_output (HL_TEST_CLI, "export", "-i", input, "--format", "folded");

  g_assert_true (g_utf8_validate (folded, -1, NULL));
  assert_matches (folded, "^</text><script>[^;\n\033]*_12;[^;\n\033]* 1\n$");

  hl_test_succeed (HL_TEST_CLI, "export", "-i", input, "-o", svg);
  assert_svg_says (svg, "count(//*[local-name()='script'])", "1");
  assert_svg_says (svg, "string(//*[@id='boxes']/*[2]/*[3])",
                   "</text><script>alert('&amp;\"')]]>;\uFFFD\uFFFD[2J\uFFFD\uFFFD 12");

  if (!hl_test_need_program ("go"))
    return;
  hl_test_succeed (HL_TEST_CLI, "export", "-i", input, "-o", pprof);
  g_autofree char *raw = run_pprof ("-raw", pprof);
  assert_matches (raw, "comm:\\[</text><script>");
  g_assert_null (strchr (raw, '\033'));
}

static void
test_refusals (void)
{
  static const char *const cases[][3] = {
    { "--format", "png", "folded, pprof, svg" },
    { "--event", "cycles", "expected cpu-clock, " },
    { "-o", "./perf.data", "would replace the recording" },
    { "-o", "/dev/full", "No space left" },
    { "-o", "/nonexistent/out", "No such file" },
  };
  const char *input = save_hostile_recording ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlTestRun) run =
          hl_test_run (HL_TEST_CLI, "export", "-i", input, cases[i][0], cases[i][1]);

      g_assert_cmpint (run->status, ==, 1);
      assert_matches (run->err, cases[i][2]);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/export/folded", test_folded);
  g_test_add_func ("/export/folded-under-decay", test_folded_under_decay);
  g_test_add_func ("/export/pprof", test_pprof);
  g_test_add_func ("/export/svg", test_svg);
  g_test_add_func ("/export/nothing", test_nothing_to_export);
  g_test_add_func ("/export/failure-keeps-old-file", test_failure_keeps_the_old_file);
  g_test_add_func ("/export/hostile-names", test_hostile_names);
  g_test_add_func ("/export/refusals", test_refusals);
  return g_test_run ();
}
