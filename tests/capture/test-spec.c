/* From flags to a spec, and from there to a remembered set-up and back. */
#include "capture/options.h"
#include "capture/tally.h"

static void
test_flags (void)
{
  const HlCaptureSpec *spec =
      test_spec ("-e a,b --filter 'uid == 1' -e c -p 4,5 -p 6 -F 250 -b "
                 "--call-graph dwarf,4096 --off-cpu --duration 1.5 -- ls -l");

  g_assert_cmpstrv (spec->events, HL_TEST_ARGV ("a,b", "c"));
  g_assert_cmpstrv (spec->filters, HL_TEST_ARGV ("uid == 1", ""));
  g_assert_cmpint (spec->target, ==, HL_TARGET_PROCESSES);
  g_assert_cmpmem (spec->ids->data, spec->ids->len * sizeof (gint32), ((gint32[]){ 4, 5, 6 }), 12);
  g_assert_cmpuint (spec->frequency_hz, ==, 250);
  g_assert_cmpuint (spec->stack_bytes, ==, 4096);
  g_assert_true (spec->branches && spec->off_cpu);
  g_assert_cmpfloat (spec->duration_s, ==, 1.5);
  g_assert_cmpstrv (spec->command, HL_TEST_ARGV ("ls", "-l"));

  g_assert_cmpint (test_spec ("-C 0")->target, ==, HL_TARGET_SYSTEM);
  g_assert_cmpint (test_spec ("-a -u root -C 0")->target, ==, HL_TARGET_USER);
  g_assert_cmpint (test_spec ("-G x -a")->target, ==, HL_TARGET_CGROUP);
  g_assert_cmpuint (test_spec ("-u 4321")->uid, ==, 4321);
  g_assert_cmpint (test_spec ("-g true")->stack_mode, ==, HL_STACKS_FRAME_POINTERS);
}

static void
test_bad_flags (void)
{
  const char *const cases[][2] = {
    { "--filter x -a", "follows the -e" },
    { "-e a --filter x --filter y -a", "one filter" },
    { "-p 1 -a", "only one" },
    { "-a -t 1", "only one" },
    { "-p 1 -C 0", "only one" },
    { "-u 0 -G x", "only one" },
    { "-p 0", "-p" },
    { "-p 1,x", "x" },
    { "-C 3-1", "list of CPUs" },
    { "-u no-such-user", "no-such-user" },
    { "-a -F 0", "-F" },
    { "-a -F 9 -c 9", "only one" },
    { "-a --call-graph lbr", "Choose from" },
    { "-a --call-graph dwarf,70000", "65528" },
    { "-a --duration 0", "above zero" },
    { "-a --duration 1s", "above zero" },
    { "-e a", "Give a command" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();
      g_autoptr (GOptionContext) context = g_option_context_new (NULL);
      g_autofree char *line = g_strconcat ("test ", cases[i][0], NULL);
      g_auto (GStrv) words = g_strsplit (line, " ", -1);
      g_autoptr (GError) error = NULL;

      g_option_context_add_group (context, hl_capture_options_new (spec));
      g_assert_false (g_option_context_parse_strv (context, &words, &error)
                      && hl_capture_options_finish (spec, words + 1, &error));
      if (strstr (error->message, cases[i][1]) == NULL)
        g_error ("%s: %s", cases[i][0], error->message);
    }
}

static void
test_round_trip (void)
{
  HlCaptureSpec *spec = test_spec ("-e a --filter b -t 4,5 -c 77 -g --duration 2 --unlock -- x ''");

  spec->working_folder = g_strdup ("/caf\xe9");
  spec->environment = g_strsplit ("A=\xff B=2", " ", -1);

  g_autoptr (GVariant) stored = g_variant_ref_sink (hl_capture_spec_serialize (spec));
  g_autoptr (HlCaptureSpec) loaded = hl_capture_spec_deserialize (stored);
  g_autoptr (HlCaptureSpec) copy = hl_capture_spec_copy (loaded);
  g_autoptr (GVariant) again = g_variant_ref_sink (hl_capture_spec_serialize (copy));

  g_assert_cmpvariant (again, stored);
  g_assert_cmpstr (copy->working_folder, ==, "/caf\xe9");
  g_assert_cmpstrv (copy->command, HL_TEST_ARGV ("x", ""));
  g_assert_cmpuint (copy->period, ==, 77);
  g_assert_cmpuint (copy->ids->len, ==, 2);

  g_autoptr (GVariant) request = g_variant_ref_sink (hl_capture_spec_serialize_request (spec));
  g_autoptr (HlCaptureSpec) parsed = hl_capture_spec_parse_request (request, NULL);
  g_assert_cmpstrv (parsed->filters, HL_TEST_ARGV ("b"));
  g_assert_true (!parsed->command && !parsed->environment && !parsed->working_folder);
}

static void
test_damaged_settings (void)
{
  g_autoptr (GVariant) stored = g_variant_ref_sink (g_variant_new_parsed (
      "{'target': <uint32 77>, 'events': <['a']>, 'period': <'x'>, 'frequency': <uint32 9>}"));
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_deserialize (stored);

  g_assert_cmpint (spec->target, ==, HL_TARGET_LAUNCH);
  g_assert_null (spec->events[0]);
  g_assert_cmpuint (spec->period, ==, 0);
  g_assert_cmpuint (spec->frequency_hz, ==, 9);
}

static void
test_titles (void)
{
  const char *const cases[][2] = {
    { "-- make -j4", "make -j4" },     { "-- 'a\033b'", "a\uFFFDb" },
    { "-a", "Whole System" },          { "-p 1,2", "2 Processes" },
    { "-G a/b", "Control Group a/b" }, { "-t 2147483647", "Thread 2147483647" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *title = hl_capture_spec_dup_title (test_spec ("%s", cases[i][0]));

      g_assert_cmpstr (title, ==, cases[i][1]);
    }
}

static void
test_attached_values (void)
{
  const char *const cases[][2] = {
    { "x -F999 -agc7 -ecycles:u", "x -F 999 -agc 7 -e cycles:u" },
    { "x --call-graph fp -o -c1 -p1 -- y", "x --call-graph fp -o -c1 -p 1 -- y" },
    { "x -a gcc -c1", "x -a gcc -c1" },
    { "x -- gcc -c1", "x -- gcc -c1" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) typed = g_strsplit (cases[i][0], " ", -1);
      g_auto (GStrv) words = hl_options_dup_detached (typed, TRUE);
      g_autofree char *line = g_strjoinv (" ", words);

      g_assert_cmpstr (line, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/spec/flags", test_flags);
  g_test_add_func ("/spec/attached-values", test_attached_values);
  g_test_add_func ("/spec/bad-flags", test_bad_flags);
  g_test_add_func ("/spec/round-trip", test_round_trip);
  g_test_add_func ("/spec/damaged-settings", test_damaged_settings);
  g_test_add_func ("/spec/titles", test_titles);
  return g_test_run ();
}
