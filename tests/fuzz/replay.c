/* Runs a harness, without libFuzzer, on the empty input and on each of its findings. */
#include "fuzz/harness.h"
#include "support/support.h"

static void
replay (gconstpointer path)
{
  g_autofree char *contents = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));

  /* Without the final NUL, so that the sanitizers see a read past the end. */
  g_autofree guint8 *exact = memcpy (g_malloc (MAX (size, 1)), contents, size);
  g_assert_cmpint (LLVMFuzzerTestOneInput (exact, size), ==, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);

  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "fuzz/findings", HL_HARNESS, NULL);
  g_autoptr (GDir) findings = g_dir_open (folder, 0, NULL);

  g_test_add_data_func ("/fuzz/" HL_HARNESS "/empty", "/dev/null", replay);
  for (const char *name; findings != NULL && (name = g_dir_read_name (findings)) != NULL;)
    {
      g_autofree char *test = g_strconcat ("/fuzz/" HL_HARNESS "/", name, NULL);
      g_test_add_data_func_full (test, g_build_filename (folder, name, NULL), replay, g_free);
    }
  return g_test_run ();
}
