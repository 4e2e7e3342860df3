/* Never the wrong source: edits, rebuilds, moved trees, and what to do without source. */
#include "project.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>

static void
assert_shows_hot_line (JsonObject *spin)
{
  g_assert_cmpstr (text_of (spin, "source"), ==, "ok");
  g_assert_nonnull (strstr (text_of (get_hottest (spin, "lines"), "text"), "the hot line"));
}

static void
assert_shows_no_text (JsonObject *spin, const char *status, guint line)
{
  g_assert_cmpstr (text_of (spin, "source"), ==, status);
  g_assert_null (text_of (get_hottest (spin, "lines"), "text"));
  g_assert_cmpfloat (number_of (get_hottest (spin, "lines"), "line"), ==, line);
}

static void
shift_lines (void)
{
  project_edit ("sample.c", "#include <string.h>", "\n\n#include <string.h>");
}

static void
forget_copies (void)
{
  hl_test_succeed ("rm", "-r", g_get_user_cache_dir ());
}

static void
test_edit_without_a_copy (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record_with_perf ("perf.data", "recurse");
  guint line = project_find_line ("sample.c", "the hot line");

  shift_lines ();
  JsonObject *spin = annotate (recording, "spin");
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "annotate", "-i", recording, "spin");

  assert_shows_no_text (spin, "changed", line);
  g_assert_cmpfloat (sum_of (spin, "instructions", "self_percent"), >, 90);
  g_assert_nonnull (strstr (text, "sample.c has changed"));
  g_assert_null (strstr (text, "sink"));
}

static void
test_edit_before_recording (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  guint line = project_find_line ("sample.c", "the hot line");

  shift_lines ();
  assert_shows_no_text (annotate (project_record ("perf.data", "recurse"), "spin"), "changed",
                        line);
}

static void
test_edit_and_rebuild (gconstpointer link_flag)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", link_flag);

  const char *recording = project_record ("perf.data", "recurse");
  guint line = project_find_line ("sample.c", "the hot line");
  g_autofree char *cache = g_build_filename (g_get_user_cache_dir (), "hotline", NULL);
  g_autofree char *exposed = hl_test_output ("find", cache, "-perm", "/077");

  g_assert_cmpstr (exposed, ==, "");
  shift_lines ();
  project_edit ("sample.c", "the hot line", "rewritten");
  project_build ("gcc", "-g", link_flag);

  JsonObject *spin = annotate (recording, "spin");
  assert_shows_hot_line (spin);
  g_assert_cmpfloat (number_of (get_hottest (spin, "lines"), "line"), ==, line);
  g_assert_cmpfloat (sum_of (spin, "instructions", "self_percent"), >, 90);
  g_assert_nonnull (strstr (text_of (spin, "notice"), "a copy of sample.c"));

  /* The file is now older than the new binary, which must not make it pass. */
  forget_copies ();
  spin = annotate (recording, "spin");
  assert_shows_no_text (spin, "changed", line);
  g_assert_cmpfloat (sum_of (spin, "instructions", "samples"), ==, 0);
}

static void
test_relinked_with_the_same_build_id (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);
  project_record ("first.data", "recurse");
  project_edit ("sample.c", "the hot line", "the hot line, reworded");
  project_build ("gcc", "-g", NULL);

  JsonObject *spin = annotate (project_record ("second.data", "recurse"), "spin");
  g_assert_nonnull (strstr (text_of (get_hottest (spin, "lines"), "text"), "reworded"));
}

static void
test_fresh_checkout (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record ("perf.data", "recurse");

  forget_copies ();
  g_unlink (project_path ("sample"));
  project_edit ("sample.c", "\n", "\r\n");
  assert_shows_hot_line (annotate (recording, "spin"));
}

static void
test_carried_in_the_recording (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);
  hl_test_succeed (HL_TEST_CLI, "save", "-i", project_record ("perf.data", "recurse"),
                   "--with-source", "-o", hl_test_path ("whole.data"));
  forget_copies ();
  hl_test_succeed ("rm", "-r", project_path (""));
  assert_shows_hot_line (annotate (hl_test_path ("whole.data"), "spin"));
  g_assert_cmpstr (text_of (annotate (hl_test_path ("perf.data"), "spin"), "source"), ==,
                   "missing");
}

static void
test_saved_as_people_do (void)
{
  if (!project_create ("mön projet \"1\" $x"))
    return;
  project_edit ("sample.c", "\n", "\r\n");
  project_edit ("sample.c", "/* Runs", "\xef\xbb\xbf/* Runs");
  project_edit ("sample.c", "  do hash", "\tdo hash");
  project_edit ("sample.c", "the hot line", "the hot line \xe9 \x1b[2J");
  project_build ("gcc", "-g", NULL);

  JsonObject *spin = annotate (project_record ("perf.data", "recurse"), "spin");
  const char *text = text_of (get_hottest (spin, "lines"), "text");

  g_assert_true (g_str_has_prefix (text, "\tdo hash"));
  g_assert_true (g_str_has_suffix (text, "the hot line \xef\xbf\xbd \xef\xbf\xbd[2J */"));
  g_assert_cmpstr (text_of (get_hottest (spin, "lines"), "file"), ==, project_path ("sample.c"));
}

static void
test_relative_paths (void)
{
  if (!project_create ("p"))
    return;

  g_autofree char *folder = g_path_get_dirname (project_path ("sample"));
  g_autofree char *map = g_strconcat ("-ffile-prefix-map=", folder, "=.", NULL);

  project_build ("gcc", "-g", map);

  JsonObject *spin = annotate (project_record_with_perf ("perf.data", "recurse"), "spin");
  assert_shows_hot_line (spin);
  g_assert_cmpstr (text_of (get_hottest (spin, "lines"), "file"), ==, project_path ("sample.c"));
}

static void
test_locate_once (void)
{
  if (!project_create ("p"))
    return;

  g_autofree char *folder = g_path_get_dirname (project_path ("sample"));
  g_autofree char *map = g_strconcat ("-ffile-prefix-map=", folder, "=/nowhere/build", NULL);

  project_build ("gcc", "-g", map);

  const char *recording = project_record_with_perf ("perf.data", "inliner");
  g_autoptr (HlTestRun) wrong =
      hl_test_run (HL_TEST_CLI, "annotate", "-i", recording, "--locate-source", folder, "inliner");

  g_assert_cmpint (wrong->status, ==, 1);
  g_assert_nonnull (strstr (wrong->err, "not a regular file"));
  assert_shows_no_text (annotate (recording, "inliner"), "missing",
                        project_find_line ("mix.h", "in the header"));

  annotate (recording, "--locate-source", project_path ("sample.c"), "inliner");
  g_assert_cmpstr (text_of (get_line_with (annotate (recording, "mix"), "in the header"), "file"),
                   ==, project_path ("mix.h"));
}

static void
test_source_is_a_pipe (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", "-g", NULL);

  const char *recording = project_record_with_perf ("perf.data", "recurse");
  guint line = project_find_line ("sample.c", "the hot line");

  g_unlink (project_path ("sample.c"));
  g_assert_no_errno (mkfifo (project_path ("sample.c"), 0600));
  assert_shows_no_text (annotate (recording, "spin"), "missing", line);
}

static void
test_no_debug_info (void)
{
  if (!project_create ("p"))
    return;
  project_build ("gcc", NULL, NULL);

  JsonObject *spin = annotate (project_record ("perf.data", "recurse"), "spin");

  g_assert_cmpstr (text_of (spin, "source"), ==, "missing");
  g_assert_nonnull (strstr (text_of (spin, "notice"), "with -g"));
  g_assert_cmpfloat (sum_of (spin, "instructions", "self_percent"), >, 90);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/truth/edit-without-a-copy", test_edit_without_a_copy);
  g_test_add_func ("/truth/edit-before-recording", test_edit_before_recording);
  g_test_add_data_func ("/truth/rebuild/build-id", "-Wl,--build-id", test_edit_and_rebuild);
  g_test_add_data_func ("/truth/rebuild/no-build-id", "-Wl,--build-id=none", test_edit_and_rebuild);
  g_test_add_func ("/truth/same-build-id", test_relinked_with_the_same_build_id);
  g_test_add_func ("/truth/fresh-checkout", test_fresh_checkout);
  g_test_add_func ("/truth/carried", test_carried_in_the_recording);
  g_test_add_func ("/truth/saved-as-people-do", test_saved_as_people_do);
  g_test_add_func ("/truth/relative-paths", test_relative_paths);
  g_test_add_func ("/truth/locate-once", test_locate_once);
  g_test_add_func ("/truth/pipe", test_source_is_a_pipe);
  g_test_add_func ("/truth/no-debug-info", test_no_debug_info);
  return g_test_run ();
}
