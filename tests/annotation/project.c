#include "project.h"

#include <glib/gstdio.h>
#include <string.h>

static const char *project_folder;

const char *
project_path (const char *name)
{
  g_autofree char *path = g_build_filename (project_folder, name, NULL);

  return hl_test_path (path);
}

static char *
read_file (const char *path)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

gboolean
project_create (const char *folder)
{
  static const char *const names[] = { "sample.c", "mix.h" };

  if (!hl_test_need_root () || !hl_test_need_program ("perf"))
    return FALSE;

  project_folder = folder;
  g_mkdir_with_parents (project_path (""), 0700);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *text =
          read_file (g_test_get_filename (G_TEST_DIST, "annotation/programs", names[i], NULL));

      g_assert_true (g_file_set_contents (project_path (names[i]), text, -1, NULL));
    }
  return TRUE;
}

void
project_build (const char *compiler, const char *flag, const char *other_flag)
{
  hl_test_succeed ("env", "-C", project_path (""), compiler, "-O2", "sample.c", "-o", "sample",
                   flag, other_flag);
}

const char *
project_record (const char *name, const char *what)
{
  hl_test_succeed (HL_TEST_CLI, "record", "-e", "cpu-clock:u", "-F", "2000", "-o",
                   hl_test_path (name), "--", project_path ("sample"), what);
  return hl_test_path (name);
}

const char *
project_record_with_perf (const char *name, const char *what)
{
  hl_test_succeed ("perf", "record", "-N", "-e", "cpu-clock:u", "-F", "2000", "--call-graph",
                   "dwarf,2048", "-o", hl_test_path (name), "--", project_path ("sample"), what);
  return hl_test_path (name);
}

void
project_edit (const char *name, const char *before, const char *after)
{
  g_autofree char *contents = read_file (project_path (name));
  g_autoptr (GString) text = g_string_new (contents);

  g_assert_cmpuint (g_string_replace (text, before, after, 0), >, 0);
  /* File times advance only with the kernel's tick. */
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  g_assert_true (g_file_set_contents (project_path (name), text->str, -1, NULL));
}

guint
project_find_line (const char *name, const char *comment)
{
  g_autofree char *text = read_file (project_path (name));
  const char *found = strstr (text, comment);
  guint line = 1;

  g_assert_nonnull (found);
  for (const char *p = text; p < found; p++)
    line += *p == '\n';
  return line;
}

JsonObject *
project_parse (char *output)
{
  g_autofree char *text = output;

  return hl_test_parse_json (text);
}

JsonObject *
get_line_with (JsonObject *annotation, const char *text)
{
  JsonArray *lines = json_object_get_array_member (annotation, "lines");

  for (guint i = 0; i < json_array_get_length (lines); i++)
    {
      JsonObject *line = json_array_get_object_element (lines, i);

      if (text_of (line, "text") && strstr (text_of (line, "text"), text))
        return line;
    }
  g_error ("No line has “%s”", text);
}

JsonObject *
get_hottest (JsonObject *annotation, const char *array)
{
  JsonArray *items = json_object_get_array_member (annotation, array);
  JsonObject *hottest = json_array_get_object_element (items, 0);

  for (guint i = 1; i < json_array_get_length (items); i++)
    if (number_of (json_array_get_object_element (items, i), "self") > number_of (hottest, "self"))
      hottest = json_array_get_object_element (items, i);
  return hottest;
}

double
sum_of (JsonObject *annotation, const char *array, const char *member)
{
  JsonArray *items = json_object_get_array_member (annotation, array);
  double sum = 0;

  for (guint i = 0; i < json_array_get_length (items); i++)
    sum += number_of (json_array_get_object_element (items, i), member);
  return sum;
}
