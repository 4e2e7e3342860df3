/* Only the file that ran is used, and it is found even when it has gone from its path. */
#include "workshop.h"

#define BUILD "gcc -O2 -g $PROGRAMS/chain.c "
#define WHOLE "^complete;.*`main;[^;]*`outer;[^;]*`leaf;$"

/* Runs "app" and, while it waits, whatever is given. It ends only once the capture, which lags by a
 * tenth of a second, has come to its maps: a file that has gone is reachable only until then. */
#define WHILE_RUNNING(launcher, change)                                                            \
  "mkfifo in out; " launcher " wait < in > out & exec 3> in 4< out; read line <&4; " change        \
  "; for i in $(seq 600); do ls -l /proc/$PPID/fd | grep -q /app && break; sleep 0.05; done; "     \
  "echo >&3; wait $!"

#define IN_CONTAINER                                                                               \
  "unshare --mount --pid --fork sh -ec "                                                           \
  "'mkdir box; mount -t tmpfs none box; mv app box; cp other app; box/app $0'"

#define FIRST_THEN_SECOND "for i in 1 2 3 4 5 6 7 8; do ./app; done; cat other > app; ./app"

static void
assert_unused (HlSnapshot *snapshot, HlFileState state, const char *reason)
{
  HlBinary *binary = workshop_find_binary (snapshot, "app");
  g_autofree char *problem = hl_binary_dup_problem (binary);

  g_assert_cmpint (hl_binary_query_file (binary, NULL), ==, state);
  g_assert_nonnull (strstr (problem, reason));
  g_assert_null (hl_binary_read (binary, 0, 4));
  workshop_assert_share (snapshot, "app`", "^truncated;app`\\?\\?;", 100);
  g_assert_cmpuint (snapshot->totals[0].n_stack_ends[HL_STACK_NO_BINARY], >=, 20);
}

static void
test_another_file (gconstpointer flags)
{
  g_autofree char *first = g_strconcat (BUILD "-o app ", flags, NULL);
  g_autofree char *second = g_strconcat (first, " -DLEAF=other", NULL);

  if (!workshop_need_perf ())
    return;
  workshop_shell (first);
  g_assert_null (hl_binary_dup_problem (workshop_find_binary (workshop_profile ("./app"), "app")));

  workshop_shell ("until [ app -nt perf.data ]; do printf x >> app; done");
  if (strstr (flags, "none") != NULL)
    assert_unused (workshop_load ("perf.data", NULL), HL_FILE_CHANGED, "not the build");
  workshop_shell (second);
  assert_unused (workshop_load ("perf.data", NULL), HL_FILE_CHANGED, "not the build");
  workshop_shell ("rm app");
  assert_unused (workshop_load ("perf.data", NULL), HL_FILE_MISSING, "not on this computer");
  workshop_shell ("mkfifo app");
  assert_unused (workshop_load ("perf.data", NULL), HL_FILE_UNREADABLE, "cannot be read");
}

static void
test_debug_file_of_another_build (void)
{
  g_autoptr (GError) error = NULL;

  if (!workshop_need_perf ())
    return;
  workshop_shell (BUILD "-o app; objcopy --only-keep-debug app right; strip app;" BUILD
                        "-DLEAF=other -o app.debug; objcopy --add-gnu-debuglink=app.debug app");

  HlSnapshot *snapshot = workshop_profile ("./app");
  HlBinary *binary = workshop_find_binary (snapshot, "app");
  guint generation = hl_binaries_get_generation (snapshot->binaries);

  workshop_assert_share (snapshot, "app`[^;]*;$", "app`\\?;$", 95);
  g_assert_false (hl_binary_has_debug_info (binary));
  g_assert_cmpuint (workshop_assert_sources (snapshot, "app", ELFUTILS, "/bin/true"), ==, 0);
  g_assert_false (hl_binary_set_debug_file (binary, hl_test_path ("app.debug"), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);

  g_assert_true (hl_binary_set_debug_file (binary, hl_test_path ("right"), NULL));
  g_assert_cmpuint (hl_binaries_get_generation (snapshot->binaries), >, generation);
  workshop_assert_share (snapshot, "app`leaf;$", WHOLE, 100);
  g_assert_cmpuint (workshop_assert_sources (snapshot, "app", ELFUTILS, "right"), >, 0);
}

static void
test_live (gconstpointer script)
{
  if (!hl_test_need_root ())
    return;
  workshop_shell (BUILD "-o app; cp app reference;" BUILD "-DLEAF=other -o other");

  HlSnapshot *snapshot = workshop_capture (script);

  workshop_assert_share (snapshot, "app`leaf;$", WHOLE, 100);
  g_assert_cmpuint (workshop_count (snapshot, "`other;"), ==, 0);
  g_assert_cmpuint (workshop_assert_sources (snapshot, "app", ELFUTILS, "reference"), >, 0);
}

/* Some linkers rewrite their output in place, which a mapping of it would not survive. */
static void
test_overwritten_while_open (void)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  HlSourceFrame frame;
  HlSymbol symbol;

  workshop_shell (BUILD "-o app");
  workshop_map (spaces, 1, 0, 1 << 20, 0, hl_test_path ("app"));

  HlBinary *binary = hl_space_resolve (hl_spaces_get_process (spaces, 1), 0, 0).binary;

  g_assert_cmpint (hl_binary_query_file (binary, NULL), ==, HL_FILE_FOUND);
  workshop_shell (BUILD "-s -DLEAF=other -o other; cat other > app");
  for (guint64 address = 0; address < 0x4000; address += 16)
    g_assert_false (hl_binary_find_symbol (binary, address, &symbol)
                    || hl_binary_find_line (binary, address, &frame));
  g_assert_cmpint (hl_binary_query_file (binary, NULL), ==, HL_FILE_CHANGED);
}

static void
assert_both_builds (HlSnapshot *snapshot)
{
  workshop_assert_share (snapshot, "app`leaf;$", WHOLE, 100);
  workshop_assert_share (snapshot, "app`other;$", "^complete;.*app`outer;app`other;$", 100);
}

/* Two builds that ran from one path are two binaries. */
static void
test_rebuilt_between_runs (gconstpointer flags)
{
  g_autofree char *build =
      g_strdup_printf (BUILD "%s -o app; cp app first;" BUILD "%s -DLEAF=other -o other",
                       (const char *) flags, (const char *) flags);

  if (!hl_test_need_root ())
    return;
  workshop_shell (build);

  assert_both_builds (workshop_capture (FIRST_THEN_SECOND));
  workshop_shell ("cat first > app");
  hl_test_succeed (HL_TEST_CLI, "record", "-o", "saved.data", "--", "sh", "-c", FIRST_THEN_SECOND);
  assert_both_builds (workshop_load ("saved.data", NULL));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/identity/by-build-id", "", test_another_file);
  g_test_add_data_func ("/identity/by-inode", "-Wl,--build-id=none", test_another_file);
  g_test_add_func ("/identity/debug-file-of-another-build", test_debug_file_of_another_build);
  g_test_add_func ("/identity/overwritten-while-open", test_overwritten_while_open);
  g_test_add_data_func ("/identity/deleted-while-running", WHILE_RUNNING ("./app", "rm app"),
                        test_live);
  g_test_add_data_func ("/identity/replaced-while-running", WHILE_RUNNING ("./app", "mv other app"),
                        test_live);
  g_test_add_data_func ("/identity/container", WHILE_RUNNING (IN_CONTAINER, "true"), test_live);
  g_test_add_data_func ("/identity/rebuilt-between-runs", "", test_rebuilt_between_runs);
  g_test_add_data_func ("/identity/rebuilt-without-build-id", "-Wl,--build-id=none",
                        test_rebuilt_between_runs);
  return g_test_run ();
}
