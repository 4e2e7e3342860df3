#include "support/support.h"

#include <locale.h>
#include <sys/wait.h>
#include <unistd.h>

void
hl_test_init (int *argc, char ***argv)
{
  setlocale (LC_ALL, "");
  g_test_init (argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
}

static const char *
keep_for_test (char *text)
{
  g_test_queue_free (text);
  return text;
}

const char *
hl_test_path (const char *name)
{
  g_assert_no_errno (g_mkdir_with_parents (g_get_home_dir (), 0700));
  return keep_for_test (g_build_filename (g_get_home_dir (), name, NULL));
}

const char *
hl_test_built (const char *name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_BUILT, "..", name, NULL);

  return keep_for_test (g_canonicalize_filename (path, NULL));
}

void
hl_test_run_free (HlTestRun *run)
{
  g_free (run->out);
  g_free (run->err);
  g_free (run);
}

/* GLib isolates these folders only inside this process. */
static GStrv
dup_isolated_environment (void)
{
  GStrv env = g_get_environ ();

  env = g_environ_setenv (env, "HOME", hl_test_path (""), TRUE);
  env = g_environ_setenv (env, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);
  env = g_environ_setenv (env, "XDG_CONFIG_HOME", g_get_user_config_dir (), TRUE);
  env = g_environ_setenv (env, "XDG_DATA_HOME", g_get_user_data_dir (), TRUE);
  return g_environ_setenv (env, "XDG_STATE_HOME", g_get_user_state_dir (), TRUE);
}

HlTestRun *
hl_test_runv (const char *const *argv)
{
  g_auto (GStrv) env = dup_isolated_environment ();
  g_autoptr (GError) error = NULL;
  HlTestRun *run = g_new0 (HlTestRun, 1);
  int status = 0;

  g_spawn_sync (hl_test_path (""), (char **) argv, env, G_SPAWN_SEARCH_PATH, NULL, NULL, &run->out,
                &run->err, &status, &error);
  g_assert_no_error (error);
  run->status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
  return run;
}

char *
hl_test_outputv (const char *const *argv)
{
  g_autoptr (HlTestRun) run = hl_test_runv (argv);

  if (run->status != 0)
    g_error ("%s ended with status %d: %s", argv[0], run->status, run->err);
  return g_steal_pointer (&run->out);
}

JsonObject *
hl_test_parse_json (const char *text)
{
  g_autoptr (GError) error = NULL;
  JsonNode *root = json_from_string (text, &error);

  g_assert_no_error (error);
  g_assert_true (root != NULL && JSON_NODE_HOLDS_OBJECT (root));
  g_test_queue_destroy ((GDestroyNotify) json_node_unref, root);
  return json_node_get_object (root);
}

void
hl_test_offer_seed (const char *harness, gconstpointer data, gsize size)
{
  const char *top = g_getenv ("HL_FUZZ_SEEDS");

  if (top == NULL)
    return;

  g_autofree char *name = g_compute_checksum_for_data (G_CHECKSUM_SHA1, data, size);
  g_autofree char *folder = g_build_filename (top, harness, NULL);
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0755));
  g_assert_true (g_file_set_contents (path, size > 0 ? data : "", (gssize) size, NULL));
}

static gboolean
need (gboolean present, const char *what)
{
  if (!present && g_getenv ("CI") != NULL)
    g_test_fail_printf ("CI must provide %s", what);
  else if (!present)
    g_test_skip_printf ("needs %s", what);
  return present;
}

gboolean
hl_test_need_root (void)
{
  return need (geteuid () == 0, "root");
}

gboolean
hl_test_need_program (const char *name)
{
  g_autofree char *path = g_find_program_in_path (name);

  return need (path != NULL, name);
}

const char *
hl_test_need_shared (const char *name)
{
  g_autofree char *relative = g_test_build_filename (G_TEST_DIST, "../../shared", name, NULL);
  const char *path = keep_for_test (g_canonicalize_filename (relative, NULL));

  return need (g_file_test (path, G_FILE_TEST_EXISTS), path) ? path : NULL;
}
