#include "cli/reports.h"

JsonObject *
parse_first_event (const char *json)
{
  return json_array_get_object_element (
      json_object_get_array_member (hl_test_parse_json (json), "events"), 0);
}

JsonObject *
run_for_event (const char *const *argv)
{
  g_autofree char *output = hl_test_outputv (argv);

  return parse_first_event (output);
}

JsonObject *
find_row (JsonObject *event, const char *key, const char *value)
{
  JsonArray *rows = json_object_get_array_member (event, "rows");

  for (guint i = 0; i < json_array_get_length (rows); i++)
    {
      JsonObject *row = json_array_get_object_element (rows, i);
      if (g_str_equal (json_object_get_string_member (row, key), value))
        return row;
    }
  return NULL;
}

JsonObject *
get_first_row (JsonObject *event)
{
  return json_array_get_object_element (json_object_get_array_member (event, "rows"), 0);
}

double
get_for_symbol (JsonObject *event, const char *symbol, const char *member)
{
  JsonObject *row = find_row (event, "symbol", symbol);

  return row != NULL ? json_object_get_double_member (row, member) : 0;
}
