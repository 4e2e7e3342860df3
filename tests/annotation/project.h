/* A copy of the sample program that a test can build, record, edit and annotate. */
#pragma once

#include "support/support.h"

/* Copies the sources into @folder, below the test's own. Returns FALSE if the test was skipped. */
gboolean project_create (const char *folder);
const char *project_path (const char *name);

/* Compiles in the project's folder, with -O2 and up to two more flags. */
void project_build (const char *compiler, const char *flag, const char *other_flag);

/* Runs the functions that @what names. The first keeps copies and carries names; perf does not. */
const char *project_record (const char *name, const char *what);
const char *project_record_with_perf (const char *name, const char *what);

/* Replaces text that must be there, and makes sure that the file is newer than the program. */
void project_edit (const char *name, const char *before, const char *after);
guint project_find_line (const char *name, const char *comment);

#define annotate(recording, ...)                                                                   \
  project_parse (hl_test_output (HL_TEST_CLI, "annotate", "--json", "-i", recording, __VA_ARGS__))
JsonObject *project_parse (char *output);

JsonObject *get_line_with (JsonObject *annotation, const char *text);
JsonObject *get_hottest (JsonObject *annotation, const char *array);
double sum_of (JsonObject *annotation, const char *array, const char *member);

#define number_of json_object_get_double_member
#define text_of json_object_get_string_member
