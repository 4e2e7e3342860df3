/* Members for JSON results, and printing them. */
#pragma once

#include <json-glib/json-glib.h>

/* Prints @object as one line. */
void hl_json_print (JsonObject *object);

/* Each returns the new child, which its parent owns. */
JsonArray *hl_json_add_array (JsonObject *parent, const char *name);
JsonObject *hl_json_append_object (JsonArray *parent);

/* A count or weight: an integer, unless decay has made it a fraction. */
void hl_json_set_number (JsonObject *object, const char *name, double value);
