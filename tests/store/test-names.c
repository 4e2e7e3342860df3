#include "recordings.h"

#include "perfdata/format.h"
#include "store/names-format.h"
#include "store/names.h"

#include <zstd.h>

#define PROGRAM                                                                                    \
  "#include <time.h>\n"                                                                            \
  "static volatile unsigned sink;\n"                                                               \
  "static inline void stir (unsigned i) { sink = sink * 31 / (i | 1); /* a secret */ }\n"          \
  "__attribute__ ((noipa)) void work (void) { for (unsigned i = 0; i < 99999; i++) stir (i); }\n"  \
  "int main (void) { while (clock () < CLOCKS_PER_SEC / 4) work (); }\n"

static char *
dup_report (const char *path)
{
  return hl_test_output (HL_TEST_CLI, "report", "--json", "--sort", "dso,symbol,srcline", "-i",
                         path);
}

static void
build_and_record (void)
{
  g_assert_true (g_file_set_contents (hl_test_path ("program.c"), PROGRAM, -1, NULL));
  hl_test_succeed ("cc", "-O2", "-g", "program.c", "-o", "program");
  hl_test_succeed (HL_TEST_CLI, "record", "--", "./program");
}

static void
forget_cache (void)
{
  hl_test_succeed ("rm", "-rf", g_get_user_cache_dir ());
}

static char *
dup_annotation (const char *path, const char *expected_status)
{
  char *text = hl_test_output (HL_TEST_CLI, "annotate", "--json", "-i", path, "work");

  g_assert_cmpstr (json_object_get_string_member (hl_test_parse_json (text), "source"), ==,
                   expected_status);
  return text;
}

static void
test_rebuild (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("cc"))
    return;

  build_and_record ();
  g_autofree char *before = dup_report ("perf.data");

  hl_test_succeed ("sh", "-c",
                   "sed -i 's/work/other/g; 1i\\\\' program.c && cc -O1 -g program.c -o program");
  g_autofree char *kept = dup_annotation ("perf.data", "ok");
  forget_cache ();
  g_autofree char *after = dup_report ("perf.data");

  g_assert_nonnull (strstr (kept, "a secret"));
  g_assert_nonnull (strstr (before, "program.c:3"));
  g_assert_nonnull (strstr (before, "stir"));
  g_assert_cmpstr (before, ==, after);
  g_free (dup_annotation ("perf.data", "changed"));
}

static void
test_source_only_on_request (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("cc"))
    return;

  build_and_record ();
  hl_test_succeed (HL_TEST_CLI, "save", "--with-source", "-o", "with");
  hl_test_succeed ("rm", "program", "program.c");
  forget_cache ();
  hl_test_succeed (HL_TEST_CLI, "save", "-i", "with", "-o", "without again");

  g_autofree char *with = dup_annotation ("with", "ok");
  g_assert_nonnull (strstr (with, "a secret"));
  g_free (dup_annotation ("perf.data", "missing"));
  g_free (dup_annotation ("without again", "missing"));
}

static void
test_jit (void)
{
  const char *script =
      "function churn (n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) % "
      "1009; return s; }"
      "while (process.cpuUsage ().user < 600000) churn (100000);";

  if (!hl_test_need_root () || !hl_test_need_program ("node"))
    return;

  hl_test_succeed (HL_TEST_CLI, "record", "--", "node", "--perf-prof",
                   "--no-write-protect-code-memory", "-e", script);
  g_autofree char *before = dup_report ("perf.data");
  hl_test_succeed ("sh", "-c", "rm jit-*.dump");
  g_autofree char *after = dup_report ("perf.data");

  g_assert_nonnull (strstr (before, "churn"));
  g_assert_cmpstr (before, ==, after);
}

static void
test_jit_source (void)
{
  if (!hl_test_need_root () || !hl_test_need_program ("node"))
    return;

  g_assert_true (g_file_set_contents (
      hl_test_path ("churn.js"),
      "function churn (n) {\n"
      "  let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) % 1009; /* a secret */\n"
      "  return s; }\n"
      "while (process.cpuUsage ().user < 400000) churn (100000);\n",
      -1, NULL));
  hl_test_succeed (HL_TEST_CLI, "record", "--", "node", "--perf-prof",
                   "--no-write-protect-code-memory", "churn.js");
  hl_test_succeed ("sh", "-c", "rm jit-*.dump");

  JsonArray *rows = report_rows (0, "--sort", "symbol", "--my-code");
  const char *hottest =
      json_object_get_string_member (json_array_get_object_element (rows, 0), "symbol");
  g_autofree char *as_run = hl_test_output (HL_TEST_CLI, "annotate", "--json", hottest);
  hl_test_succeed ("sed", "-i", "1i// A new line", "churn.js");
  g_autofree char *edited = hl_test_output (HL_TEST_CLI, "annotate", "--json", hottest);

  g_assert_nonnull (strstr (as_run, "a secret"));
  g_assert_nonnull (strstr (edited, "\"source\":\"changed\""));
  g_assert_null (strstr (edited, "a secret"));
}

static const char *
get_version_1 (void)
{
  return g_test_get_filename (G_TEST_DIST, "store", "versions", "1.data", NULL);
}

/* Its program exists nowhere. */
static void
test_version_1 (void)
{
  JsonArray *functions = report_rows (0, "-i", get_version_1 (), "--sort", "symbol");
  JsonArray *lines = report_rows (0, "-i", get_version_1 (), "--sort", "srcline");

  g_assert_cmpint (json_object_get_int_member (find_row (functions, "symbol", "stir"), "samples"),
                   ==, 66);
  g_assert_cmpint (
      json_object_get_int_member (find_row (lines, "srcline", "program.c:3"), "samples"), ==, 66);
  g_autofree char *annotation = dup_annotation (get_version_1 (), "ok");
  g_assert_nonnull (strstr (annotation, "a secret"));
}

static void
test_kernel_after_reboot (void)
{
  const HlSnapshot *snapshot = load (get_version_1 ());
  g_autoptr (GBytes) no_symbols = g_bytes_new_static ("\n", 1);
  gboolean found = FALSE;

  hl_binaries_set_kallsyms (snapshot->binaries, no_symbols);
  for (guint32 i = 1; i < snapshot->frames.length; i++)
    {
      const HlFrame *frame = hl_snapshot_frame (snapshot, i);
      HlSymbol symbol;

      if (hl_binary_get_kind (frame->binary) != HL_BINARY_KERNEL)
        continue;
      g_assert_true (hl_binary_find_symbol (frame->binary, frame->address, &symbol));
      found |= g_str_equal (symbol.name, "do_syscall_64");
    }
  g_assert_true (found);
}

static GBytes *
dup_section (void)
{
  g_autoptr (HlReader) reader = hl_reader_new_for_path (get_version_1 (), NULL, NULL);

  return g_bytes_ref (hl_reader_get_feature (reader, HL_FEATURE_NAMES));
}

static void
test_unusable_section (void)
{
  g_autoptr (GBytes) section = dup_section ();
  const struct
  {
    gsize offset;
    const char *notice;
  } cases[] = { { offsetof (HlNamesHeader, version_le), "newer Hotline" },
                { g_bytes_get_size (section) / 2, "damaged" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *file = NULL;
      gsize size;

      g_assert_true (g_file_get_contents (get_version_1 (), &file, &size, NULL));
      ((char *) memmem (file, size, HL_NAMES_MAGIC, sizeof HL_NAMES_MAGIC))[cases[i].offset]++;
      g_assert_true (g_file_set_contents (hl_test_path ("perf.data"), file, size, NULL));

      g_autoptr (HlTestRun) run = hl_test_run (HL_TEST_CLI, "report", "--sort", "dso");
      g_assert_cmpint (run->status, ==, 0);
      g_assert_nonnull (strstr (run->err, cases[i].notice));
      g_assert_nonnull (strstr (run->out, "program"));
    }
}

static gboolean
restore_unpacked (gconstpointer unpacked, gsize size)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  gsize capacity = ZSTD_compressBound (size);
  HlNamesHeader *header = g_malloc (sizeof *header + capacity);
  g_autoptr (GError) error = NULL;

  *header = (HlNamesHeader){ HL_NAMES_MAGIC, GUINT32_TO_LE (HL_NAMES_VERSION) };
  g_autoptr (GBytes) section = g_bytes_new_take (
      header, sizeof *header + ZSTD_compress (header + 1, capacity, unpacked, size, 1));
  gboolean restored = hl_names_restore (binaries, section, &error);

  g_assert_true (restored == (error == NULL));
  return restored;
}

static void
test_damage_inside (void)
{
  g_autoptr (GBytes) section = dup_section ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const HlNamesHeader *header = g_bytes_get_data (section, NULL);
  gsize packed_size = g_bytes_get_size (section) - sizeof *header;
  gsize size = ZSTD_getFrameContentSize (header + 1, packed_size);
  g_autofree guint8 *unpacked = g_malloc (size);
  guint n_refused = 0;

  g_assert_cmpuint (ZSTD_decompress (unpacked, size, header + 1, packed_size), ==, size);
  g_assert_true (restore_unpacked (unpacked, size));
  hl_test_offer_seed ("names", unpacked, size);
  for (guint i = 0; i < 1000; i++)
    {
      g_autofree guint8 *copy = g_memdup2 (unpacked, size);

      for (guint j = 0; j < 3; j++)
        copy[g_rand_int_range (random, 0, size)] = g_rand_int (random);
      n_refused += !restore_unpacked (copy, size);
    }
  g_assert_cmpuint (n_refused, >, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/names/rebuild", test_rebuild);
  g_test_add_func ("/names/source-only-on-request", test_source_only_on_request);
  g_test_add_func ("/names/jit", test_jit);
  g_test_add_func ("/names/jit-source", test_jit_source);
  g_test_add_func ("/names/version-1", test_version_1);
  g_test_add_func ("/names/kernel-after-reboot", test_kernel_after_reboot);
  g_test_add_func ("/names/unusable-section", test_unusable_section);
  g_test_add_func ("/names/damage-inside", test_damage_inside);
  return g_test_run ();
}
