#include "cli/json.h"

#include <math.h>
#include <stdio.h>

void
hl_json_print (JsonObject *object)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autofree char *text = json_to_string (root, FALSE);

  puts (text);
}

JsonArray *
hl_json_add_array (JsonObject *parent, const char *name)
{
  JsonArray *array = json_array_new ();

  json_object_set_array_member (parent, name, array);
  return array;
}

JsonObject *
hl_json_append_object (JsonArray *parent)
{
  JsonObject *object = json_object_new ();

  json_array_add_object_element (parent, object);
  return object;
}

void
hl_json_set_number (JsonObject *object, const char *name, double value)
{
  if (value == floor (value) && fabs (value) < (double) G_MAXINT64)
    json_object_set_int_member (object, name, (gint64) value);
  else
    json_object_set_double_member (object, name, value);
}
