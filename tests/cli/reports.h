/* Reading hotline-cli's JSON. What is returned lasts until the test ends. */
#pragma once

#include "support/support.h"

#define SPLIT hl_test_built ("tests/cli/split")
#define PHASES hl_test_built ("tests/cli/phases")

JsonObject *parse_first_event (const char *json);
JsonObject *run_for_event (const char *const *argv);

#define cli_event(...) run_for_event (HL_TEST_ARGV (HL_TEST_CLI, __VA_ARGS__, "--json"))

/* The first row whose @key is @value, or NULL. */
JsonObject *find_row (JsonObject *event, const char *key, const char *value);
JsonObject *get_first_row (JsonObject *event);

/* A number in the row of @symbol; 0 if there is no such row. */
double get_for_symbol (JsonObject *event, const char *symbol, const char *member);
