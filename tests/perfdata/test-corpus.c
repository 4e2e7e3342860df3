/* Public recordings by other people, against reference values from perf. */
#include "support/support.h"

static void
assert_same_counts (JsonObject *actual, JsonObject *expected)
{
  g_autoptr (GList) names = json_object_get_members (expected);

  for (const GList *name = names; name != NULL; name = name->next)
    {
      gint64 count = json_object_get_int_member_with_default (actual, name->data, 0);

      if (count != json_object_get_int_member (expected, name->data))
        g_test_fail_printf ("%s: %" G_GINT64_FORMAT " in place of %" G_GINT64_FORMAT,
                            (char *) name->data, count,
                            json_object_get_int_member (expected, name->data));
    }
  g_assert_cmpuint (json_object_get_size (actual), ==, json_object_get_size (expected));
}

/* Two files of one name are two rows here and one in the reference. */
static JsonObject *
count_samples_by (JsonObject *event, const char *key)
{
  JsonArray *rows = json_object_get_array_member (event, "rows");
  JsonObject *counts = json_object_new ();

  for (guint i = 0; i < json_array_get_length (rows); i++)
    {
      JsonObject *row = json_array_get_object_element (rows, i);
      const char *name = json_object_get_string_member (row, key);
      gint64 n_samples = json_object_get_int_member (row, "samples");

      if (n_samples > 0)
        json_object_set_int_member (
            counts, name, n_samples + json_object_get_int_member_with_default (counts, name, 0));
    }
  return counts;
}

static void
check_events (const char *path, const char *key, JsonArray *expected_events)
{
  g_autofree char *text =
      hl_test_output (HL_TEST_CLI, "report", "--json", "--sort", key, "-i", path);
  g_autofree char *member = g_strconcat ("by_", key, NULL);
  JsonArray *events = json_object_get_array_member (hl_test_parse_json (text), "events");

  g_assert_cmpuint (json_array_get_length (events), ==, json_array_get_length (expected_events));
  for (guint i = 0; i < json_array_get_length (events); i++)
    {
      JsonObject *event = json_array_get_object_element (events, i);
      JsonObject *expected = json_array_get_object_element (expected_events, i);
      g_autoptr (JsonObject) counts = count_samples_by (event, key);

      g_assert_cmpint (json_object_get_int_member (event, "samples"), ==,
                       json_object_get_int_member (expected, "samples"));
      g_assert_cmpint (json_object_get_int_member (event, "period"), ==,
                       json_object_get_int_member (expected, "period"));
      assert_same_counts (counts, json_object_get_object_member (expected, member));
    }
}

static void
check_names (JsonArray *events, JsonArray *expected_events)
{
  for (guint i = 0; i < json_array_get_length (events); i++)
    {
      const char *name =
          json_object_get_string_member (json_array_get_object_element (events, i), "name");
      const char *expected = json_object_get_string_member (
          json_array_get_object_element (expected_events, i), "name");

      /* The reference has simpleperf's word for this event in the one file that perf refuses. */
      g_assert_cmpstr (name, ==, g_str_equal (expected, "cpu-cycles") ? "cycles:HG" : expected);
    }
}

static void
check_file (JsonObject *all, const char *name, JsonNode *node, gpointer folder)
{
  JsonObject *expected = json_node_get_object (node);
  JsonArray *expected_events = json_object_get_array_member (expected, "events");
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_test_message ("%s", name);
  g_autofree char *text = hl_test_output (HL_TEST_CLI, "report", "--stat", "--json", "-i", path);
  JsonObject *stat = hl_test_parse_json (text);

  g_assert_false (json_object_has_member (stat, "damage"));
  assert_same_counts (json_object_get_object_member (stat, "records"),
                      json_object_get_object_member (expected, "records"));
  check_events (path, "comm", expected_events);
  check_events (path, "dso", expected_events);
  check_names (json_object_get_array_member (stat, "events"), expected_events);
}

static void
test_corpus (void)
{
  const char *folder = hl_test_need_shared ("corpus");

  if (folder == NULL)
    return;

  g_autofree char *path = g_build_filename (folder, "expected.json", NULL);
  g_autofree char *text = NULL;
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  JsonObject *all = hl_test_parse_json (text);
  g_assert_cmpuint (json_object_get_size (all), >=, 32);
  json_object_foreach_member (all, check_file, (gpointer) folder);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/corpus/reference-values", test_corpus);
  return g_test_run ();
}
