/* Whole stacks and right names in running programs. */
#include "workshop.h"

#define SCENES "gcc -O2 -g $PROGRAMS/scenes.c -o app"
#define CHAIN "gcc -O2 -g $PROGRAMS/chain.c "
#define FROM_MAIN "^complete;.*;app`main;"

static gboolean
build (const char *script)
{
  if (!workshop_need_perf ())
    return FALSE;
  workshop_shell (script);
  return TRUE;
}

static void
test_recursion_with_defaults (void)
{
  if (build (SCENES))
    workshop_assert_share (workshop_capture ("./app recurse 100"), "app`work;",
                           FROM_MAIN "(app`recurse;){100}app`work;", 100);
}

/* perf copies 8 kB, and what lies beyond is not guessed. */
static void
test_short_copy (void)
{
  if (!build (SCENES))
    return;
  workshop_assert_share (workshop_profile ("./app recurse 100"), "app`work;",
                         "^truncated;(app`recurse;)+app`work;", 100);
}

/* 100 kB of stack, far more than is copied. */
static void
test_frame_pointers_continue (void)
{
  if (!build (SCENES " -fno-omit-frame-pointer -DLOCALS_SIZE=1024"))
    return;
  workshop_assert_share (workshop_capture ("./app recurse 100"), "app`work;$",
                         "^complete;libc.so.6`[^;]*;app`main;(app`recurse;){100}app`work;$", 100);
}

static void
test_signal (void)
{
  if (build (SCENES))
    workshop_assert_share (workshop_profile ("./app signal"), "app`work;",
                           FROM_MAIN "app`fault;[^;]*;app`on_signal;app`work;", 100);
}

static void
test_thread (void)
{
  if (!build (SCENES " -fno-omit-frame-pointer"))
    return;
  for (const char *const *command = HL_TEST_ARGV ("./app thread", "--call-graph fp ./app thread");
       *command != NULL; command++)
    workshop_assert_share (workshop_profile (*command), "app`work;$",
                           "^complete;.*start_thread;app`run_thread;(app`recurse;){3}app`work;$",
                           100);
}

/* Without its debug file, nothing names the functions of libc in which frame pointers end. */
static void
test_thread_starts_in_stripped_libc (void)
{
  if (!build (SCENES " -fno-omit-frame-pointer; objcopy -R .gnu_debuglink -R .note.gnu.build-id "
                     "$(gcc -print-file-name=libc.so.6) libc.so.6"))
    return;

  HlSnapshot *snapshot = workshop_profile (
      "--call-graph fp env LD_LIBRARY_PATH=. sh -c './app thread; ./app recurse 1'");

  workshop_assert_share (snapshot, "run_thread;.*work;$", "^complete;libc.so.6`\\?;app`run_thread",
                         100);
  workshop_assert_share (snapshot, "main;.*work;$", "^complete;libc.so.6`\\?;app`main", 100);
}

static void
test_vdso (void)
{
  if (!build (SCENES))
    return;

  HlSnapshot *snapshot = workshop_profile ("./app time");

  workshop_assert_share (snapshot, "\\[vdso]`[^;]*;$",
                         FROM_MAIN "app`ask_time;libc.so.6`[^;]*clock_gettime[^;]*;\\[vdso]", 100);
  g_assert_cmpuint (workshop_count (snapshot, "\\[vdso]`\\?\\?"), ==, 0);
}

static void
test_plugins_at_one_address (void)
{
  if (!build (SCENES "; for n in one two; do " CHAIN "-shared -fPIC -DLEAF=$n -o $n.so; done"))
    return;

  HlSnapshot *snapshot = workshop_profile ("./app plugins ./one.so ./two.so > addresses");

  workshop_shell ("test $(uniq addresses | wc -l) = 1");
  workshop_assert_share (snapshot, "one.so`one;", FROM_MAIN "app`run_plugin;one.so`outer;one", 100);
  workshop_assert_share (snapshot, "two.so`two;", FROM_MAIN "app`run_plugin;two.so`outer;two", 100);
}

/* Without PIE, both programs lie at the same addresses. */
static void
test_exec (void)
{
  if (!build (SCENES " -no-pie; " CHAIN "-no-pie -o next"))
    return;

  HlSnapshot *snapshot = workshop_profile ("./app exec ./next");

  workshop_assert_share (snapshot, "app`work;$", FROM_MAIN "app`work;$", 100);
  workshop_assert_share (snapshot, "next`leaf;$", "^complete;next`_start;.*;next`main;next`outer",
                         100);
}

static void
test_stripped (void)
{
  if (!build (CHAIN "-rdynamic -o app; nm -S app > names; strip app"))
    return;

  HlSnapshot *snapshot = workshop_profile ("./app");
  g_autofree char *line = hl_test_output ("grep", " leaf$", "names");
  HlBinary *binary = workshop_find_binary (snapshot, "app");
  guint64 start, size = strtoull (strchr (line, ' '), NULL, 16);
  HlSymbol symbol;

  workshop_assert_share (snapshot, "app`\\?;$", FROM_MAIN "app`outer;app`\\?;$", 95);
  g_assert_true (hl_binary_vaddr_to_address (binary, strtoull (line, NULL, 16), &start));
  g_assert_true (hl_binary_find_symbol (binary, start + size - 1, &symbol));
  g_assert_null (symbol.name);
  g_assert_cmpuint (symbol.start, ==, start);
  g_assert_cmpuint (symbol.end, ==, start + size);
}

static void
test_bpf_program (void)
{
  if (!build ("gcc -O2 $PROGRAMS/bpf.c -o app"))
    return;

  HlSnapshot *snapshot = workshop_capture ("./app");
  guint count = 0;

  for (guint32 i = 0; i < snapshot->samples.length; i++)
    {
      const HlFrame *frame = workshop_get_sampled_frame (snapshot, i);
      g_autofree char *name =
          frame != NULL ? workshop_dup_frame_name (frame->binary, frame->address) : NULL;

      count += name != NULL && g_pattern_match_simple ("bpf_prog_*`bpf_prog_*_spinner", name);
    }
  g_assert_cmpuint (count, >=, 20);
}

static void
test_gtk_application (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("gtk4-widget-factory")
      || !hl_test_need_program ("xvfb-run"))
    return;

  workshop_shell ("cp $PROGRAMS/resize-until-spent.sh .");

  HlSnapshot *snapshot = workshop_capture (
      "xvfb-run -a -s '-screen 0 1600x1000x24' sh resize-until-spent.sh > log 2>&1");

  workshop_assert_share (snapshot, "libgtk-4", "^complete;", 99);
}

/* Rows of "count name", for the symbols that have one. Without its build-id cache, perf names
 * nothing in the vdso. */
static char *
dup_self_counts (const char *report)
{
  g_autofree char *script = g_strconcat (
      report, " | grep -v '0x\\|@plt\\|^__vdso_\\|^_init$\\|^_fini$' | sort | uniq -c", NULL);

  return hl_test_output ("sh", "-c", script, HL_TEST_CLI);
}

static void
test_self_counts_equal_perf (void)
{
  if (!build ("g++ -O2 -g $PROGRAMS/templates.cpp -o app"))
    return;
  workshop_perf_record ("--call-graph fp sh -c './app; for i in 1 2 3 4 5 6 7 8 9; do ls -lR /etc; "
                        "done > /dev/null'");

  g_autofree char *expected = dup_self_counts (
      "perf script -i perf.data -G -F ip,sym | sed 's/^ *[0-9a-f]* //' | grep -vF '[unknown]'");
  g_autofree char *own =
      dup_self_counts ("$0 report --no-inline --sort symbol --percent-limit 0 --json | python3 -c "
                       "'import json, sys\n"
                       "for r in json.load(sys.stdin)[\"events\"][0][\"rows\"]:\n"
                       "  print((r[\"symbol\"] + \"\\n\") * r[\"samples\"], end=\"\")'");

  g_assert_nonnull (strstr (expected, "std::__introsort_loop"));
  g_assert_cmpstr (own, ==, expected);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/stacks/recursion-with-defaults", test_recursion_with_defaults);
  g_test_add_func ("/stacks/short-copy", test_short_copy);
  g_test_add_func ("/stacks/frame-pointers-continue", test_frame_pointers_continue);
  g_test_add_func ("/stacks/signal", test_signal);
  g_test_add_func ("/stacks/thread", test_thread);
  g_test_add_func ("/stacks/thread-starts-in-stripped-libc", test_thread_starts_in_stripped_libc);
  g_test_add_func ("/stacks/vdso", test_vdso);
  g_test_add_func ("/stacks/plugins-at-one-address", test_plugins_at_one_address);
  g_test_add_func ("/stacks/exec", test_exec);
  g_test_add_func ("/stacks/stripped", test_stripped);
  g_test_add_func ("/stacks/bpf-program", test_bpf_program);
  g_test_add_func ("/stacks/gtk-application", test_gtk_application);
  g_test_add_func ("/stacks/self-counts-equal-perf", test_self_counts_equal_perf);
  return g_test_run ();
}
