/* History while live, on a program that changes phase. */
#include "cli/reports.h"

#define EPSILON 1e-6

/* One event for each refresh. */
static GPtrArray *
watch (const char *const *argv)
{
  g_autofree char *output = hl_test_outputv (argv);
  g_auto (GStrv) lines = g_strsplit (g_strchomp (output), "\n", -1);
  GPtrArray *refreshes = g_ptr_array_new ();

  for (guint i = 0; lines[i] != NULL; i++)
    g_ptr_array_add (refreshes, parse_first_event (lines[i]));
  return refreshes;
}

/* Checks how much of the first phase each refresh keeps, once the second has begun. */
static void
check_history (const char *flag, double kept)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (GPtrArray) refreshes = watch (HL_TEST_ARGV (
      HL_TEST_CLI, "top", "--json", "--no-inline", "-d", "0.1", flag, "--", PHASES, "300", "900"));
  guint n_checked = 0;
  double most = 0;

  for (guint i = 1; i < refreshes->len; i++)
    {
      double before = get_for_symbol (refreshes->pdata[i - 1], "first_phase", "samples");
      double now = get_for_symbol (refreshes->pdata[i], "first_phase", "samples");

      most = MAX (most, before);
      if (n_checked == 0
          && get_for_symbol (refreshes->pdata[i - 1], "second_phase", "samples") == 0)
        continue;
      g_assert_cmpfloat_with_epsilon (now, before * kept, EPSILON);
      n_checked++;
    }
  g_assert_cmpfloat (most, >, 0);
  g_assert_cmpuint (n_checked, >, 0);
}

static void
test_zero_by_default (void)
{
  check_history ("--percentage=absolute", 0);
}

static void
test_decay (void)
{
  check_history ("-Z", 7.0 / 8);
}

static void
test_accumulate (void)
{
  check_history ("--accumulate", 1);
}

static void
test_idle_and_iterations (void)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (GSubprocess) sleeper =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                        "sleep", "30", NULL);
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "top", "-d", "0.2", "--iterations", "4",
                                          "-p", g_subprocess_get_identifier (sleeper));
  g_auto (GStrv) refreshes = g_strsplit (g_strchomp (text), "\n\n", -1);

  g_subprocess_force_exit (sleeper);
  g_subprocess_wait (sleeper, NULL, NULL);
  g_assert_cmpuint (g_strv_length (refreshes), ==, 4);
  g_assert_nonnull (strstr (refreshes[3], "Idle"));
}

static void
test_command_output_stays_out_of_json (void)
{
  if (!hl_test_need_root ())
    return;

  g_autoptr (HlTestRun) run = hl_test_run (HL_TEST_CLI, "top", "--json", "--", "echo", "greeting");
  g_assert_cmpint (run->status, ==, 0);
  g_assert_null (strstr (run->out, "greeting"));
  g_assert_nonnull (strstr (run->err, "greeting"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/top/zero-by-default", test_zero_by_default);
  g_test_add_func ("/top/decay", test_decay);
  g_test_add_func ("/top/accumulate", test_accumulate);
  g_test_add_func ("/top/idle-and-iterations", test_idle_and_iterations);
  g_test_add_func ("/top/command-output-stays-out-of-json", test_command_output_stays_out_of_json);
  return g_test_run ();
}
