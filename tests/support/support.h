/* What every test program needs: scratch files, other programs and reasons to skip. */
#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

/* g_test_init(), with a home and XDG folders of each test's own, which its children inherit. */
void hl_test_init (int *argc, char ***argv);

/* A path in a folder that is removed after the current test, valid as long. */
const char *hl_test_path (const char *name);
/* A path below the top of the build folder, such as "src/cli/hotline-cli", valid as long. */
const char *hl_test_built (const char *name);

typedef struct
{
  char *out, *err;
  int status; /* the exit status, or 128 plus the signal */
} HlTestRun;

void hl_test_run_free (HlTestRun *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTestRun, hl_test_run_free)

HlTestRun *hl_test_runv (const char *const *argv);
/* Returns the standard output, and fails the test, showing the errors, unless the status is 0. */
char *hl_test_outputv (const char *const *argv);

#define HL_TEST_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define HL_TEST_CLI hl_test_built ("src/cli/hotline-cli")
#define hl_test_run(...) hl_test_runv (HL_TEST_ARGV (__VA_ARGS__))
#define hl_test_output(...) hl_test_outputv (HL_TEST_ARGV (__VA_ARGS__))
#define hl_test_succeed(...) g_free (hl_test_output (__VA_ARGS__))

/* Fails the test unless @text is a JSON object, which is valid until the test ends. */
JsonObject *hl_test_parse_json (const char *text);

/* Offers an input that a test made as a seed for tests/fuzz/fuzz-@harness.c. */
void hl_test_offer_seed (const char *harness, gconstpointer data, gsize size);

/* Each returns FALSE after marking the test as skipped; under CI they fail it instead. */
gboolean hl_test_need_root (void);
gboolean hl_test_need_program (const char *name);
/* The path of @name in the folder "shared" beside the checkout, or NULL likewise. */
const char *hl_test_need_shared (const char *name);
