#include "source/debuginfod.h"

#include "source/source.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <gmodule.h>
#include <unistd.h>

/* The library brings in some thirty others for HTTP and TLS. Linking it would make every start of
 * the program pay for loading them, so it is loaded on first use, as libdw does. */
typedef struct
{
  typeof (debuginfod_begin) *begin;
  typeof (debuginfod_end) *end;
  typeof (debuginfod_find_debuginfo) *find_debuginfo;
  typeof (debuginfod_find_source) *find_source;
  typeof (debuginfod_set_progressfn) *set_progressfn;
  typeof (debuginfod_set_user_data) *set_user_data;
  typeof (debuginfod_get_user_data) *get_user_data;
} Library;

static Library library;

#define LOOK_UP(module, name)                                                                      \
  g_module_symbol (module, "debuginfod_" #name, (gpointer *) &library.name)

static gpointer
load_library (gpointer unused)
{
  GModule *module = g_module_open ("libdebuginfod.so.1", G_MODULE_BIND_LOCAL);
  gboolean is_whole = module && LOOK_UP (module, begin) && LOOK_UP (module, end)
                      && LOOK_UP (module, find_debuginfo) && LOOK_UP (module, find_source)
                      && LOOK_UP (module, set_progressfn) && LOOK_UP (module, set_user_data)
                      && LOOK_UP (module, get_user_data);

  return is_whole ? module : NULL;
}

gboolean
hl_debuginfod_is_configured (void)
{
  const char *urls = g_getenv (DEBUGINFOD_URLS_ENV_VAR);

  return urls && urls[strspn (urls, " ")] != '\0';
}

static int
should_stop (debuginfod_client *client, long done, long total)
{
  return g_cancellable_is_cancelled (library.get_user_data (client));
}

/* The path of the download in the library's own cache. */
static char *
download (HlBinary *binary, const char *source_file, GCancellable *cancellable, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const guchar *build_id = (const guchar *) hl_binary_get_build_id (binary);
  debuginfod_client *client = NULL;
  char *path = NULL;
  int result = -ENOENT;

  if (build_id && hl_debuginfod_is_configured ())
    {
      client = g_once (&once, load_library, NULL) ? library.begin () : NULL;
      result = -ELIBACC;
    }
  if (client)
    {
      library.set_user_data (client, cancellable);
      library.set_progressfn (client, should_stop);
      result = source_file ? library.find_source (client, build_id, 0, source_file, &path)
                           : library.find_debuginfo (client, build_id, 0, &path);
      library.end (client);
    }

  if (result >= 0)
    close (result);
  else if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (-result),
                 _ ("Cannot download debug info for %s: %s"), hl_binary_get_name (binary),
                 g_strerror (-result));
  return result >= 0 ? path : NULL;
}

/* Some versions of the library take a cancelled download for a miss, and leave the empty file that
 * stops all of its users from asking again for ten minutes. */
static void
forget_miss (HlBinary *binary)
{
  const char *chosen = g_getenv (DEBUGINFOD_CACHE_PATH_ENV_VAR);
  g_autofree char *usual = g_build_filename (g_get_user_cache_dir (), "debuginfod_client", NULL);
  g_autofree char *path = g_build_filename (chosen ? chosen : usual,
                                            hl_binary_get_build_id (binary), "debuginfo", NULL);
  GStatBuf status;

  if (g_stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size == 0)
    g_unlink (path);
}

gboolean
hl_debuginfod_fetch_debug_info (HlBinary *binary, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = download (binary, NULL, cancellable, error);

  if (!path && g_cancellable_is_cancelled (cancellable))
    forget_miss (binary);
  return path && hl_binary_set_debug_file (binary, path, error);
}

gboolean
hl_debuginfod_fetch_source (HlBinary *binary, const char *file, GCancellable *cancellable,
                            GError **error)
{
  g_autofree char *absolute = g_build_filename ("/", file, NULL);
  g_autofree char *path = download (binary, absolute, cancellable, error);
  g_autoptr (HlSourceText) text = path ? hl_source_text_new_for_path (path, NULL, error) : NULL;

  if (text)
    hl_source_add_known (binary, file, NULL, hl_source_text_get_bytes (text));
  return text != NULL;
}
