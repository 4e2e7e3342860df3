#include "source/keeper.h"

#include "source/cache.h"
#include "source/source.h"

#include <glib/gi18n.h>

/* Trimming lists the whole cache, so it is done only at the end and after this much was added. */
#define TRIM_EVERY_BYTES (64 << 20)

struct HlKeeper
{
  HlBinaries *binaries;
  GThreadPool *pool;

  /* The pool's one thread only. */
  GHashTable *kept; /* HlBinary and HlSource */
  GArray *levels;
  guint64 untrimmed_bytes;
  gboolean has_warned;
};

typedef struct
{
  HlBinary *binary;
  guint64 address;
} Request;

static void
keep_source (HlKeeper *keeper, HlBinary *binary, const char *file, GError **error)
{
  const HlSource *source = hl_source_find (binary, file);

  if (source->status == HL_SOURCE_OK && g_hash_table_add (keeper->kept, (gpointer) source)
      && hl_cache_keep_source (binary, file, source->text, error))
    keeper->untrimmed_bytes += g_bytes_get_size (hl_source_text_get_bytes (source->text));
}

static void
keep_binary (HlKeeper *keeper, HlBinary *binary, GError **error)
{
  HlFileInfo info;

  if (hl_binary_query_file (binary, &info) == HL_FILE_FOUND && hl_cache_keep_binary (binary, error))
    keeper->untrimmed_bytes += info.size;
}

static void
keep (gpointer data, gpointer user_data)
{
  g_autofree Request *request = data;
  HlKeeper *keeper = user_data;
  g_autoptr (GError) error = NULL;

  if (g_hash_table_add (keeper->kept, request->binary))
    keep_binary (keeper, request->binary, &error);

  g_array_set_size (keeper->levels, 0);
  hl_binary_find_source (request->binary, request->address, keeper->levels);
  for (guint i = 0; i < keeper->levels->len && !error; i++)
    {
      const char *file = g_array_index (keeper->levels, HlSourceFrame, i).file;

      if (file)
        keep_source (keeper, request->binary, file, &error);
    }

  if (error && !keeper->has_warned)
    {
      g_message (_ ("No copy of the profiled code is kept: %s"), error->message);
      keeper->has_warned = TRUE;
    }
  if (keeper->untrimmed_bytes > TRIM_EVERY_BYTES)
    {
      hl_cache_trim (HL_CACHE_BOUND_BYTES);
      keeper->untrimmed_bytes = 0;
    }
}

HlKeeper *
hl_keeper_new (HlBinaries *binaries)
{
  HlKeeper *keeper = g_new0 (HlKeeper, 1);

  keeper->binaries = hl_binaries_ref (binaries);
  keeper->pool = g_thread_pool_new (keep, keeper, 1, FALSE, NULL);
  keeper->kept = g_hash_table_new (NULL, NULL);
  keeper->levels = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  return keeper;
}

void
hl_keeper_free (HlKeeper *keeper)
{
  g_thread_pool_free (keeper->pool, FALSE, TRUE);
  if (keeper->untrimmed_bytes > 0)
    hl_cache_trim (HL_CACHE_BOUND_BYTES);
  g_array_unref (keeper->levels);
  g_hash_table_unref (keeper->kept);
  hl_binaries_unref (keeper->binaries);
  g_free (keeper);
}

void
hl_keeper_add (HlKeeper *keeper, HlBinary *binary, guint64 address)
{
  Request request = { binary, address };

  if (hl_binary_get_kind (binary) == HL_BINARY_FILE && !hl_binary_is_system (binary))
    g_thread_pool_push (keeper->pool, g_memdup2 (&request, sizeof request), NULL);
}
