#include "source/source.h"
#include "store/names-format.h"
#include "store/names.h"

#include <zstd.h>

typedef struct
{
  HlBinaries *binaries;
  HlNamesDetail detail;
  GCancellable *cancellable;
  GString *strings;
  GHashTable *offsets; /* by string; the binaries own the keys */
} Encoder;

static guint32
add_string (Encoder *encoder, const char *string)
{
  if (string == NULL)
    return 0;

  guint32 offset = GPOINTER_TO_UINT (g_hash_table_lookup (encoder->offsets, string));
  if (offset == 0)
    {
      offset = encoder->strings->len;
      g_string_append_len (encoder->strings, string, strlen (string) + 1);
      g_hash_table_insert (encoder->offsets, (gpointer) string, GUINT_TO_POINTER (offset));
    }
  return offset;
}

static GVariant *
new_table (const char *row_type, GArray *rows)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE (row_type), rows->data, rows->len,
                                    g_array_get_element_size (rows));
}

static GVariant *
new_byte_string (GBytes *bytes)
{
  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

static GVariant *
encode_symbols (Encoder *encoder, const HlFrame *frames, guint n_frames)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (HlNamesSymbol));
  HlNamesSymbol last = { 0 };

  for (guint i = 0; i < n_frames; i++)
    {
      HlSymbol symbol;

      if (!hl_binary_find_symbol (frames[i].binary, frames[i].address, &symbol)
          || (symbol.start == last.start && symbol.end == last.end))
        continue;
      last = (HlNamesSymbol){ symbol.start, symbol.end, add_string (encoder, symbol.name) };
      g_array_append_val (rows, last);
    }
  return new_table ("(ttu)", rows);
}

static GVariant *
encode_levels (Encoder *encoder, const HlFrame *frames, guint n_frames, GHashTable *files)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (HlNamesLevel));
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));

  for (guint i = 0; i < n_frames && !g_cancellable_is_cancelled (encoder->cancellable); i++)
    {
      hl_binary_find_source (frames[i].binary, frames[i].address, g_array_set_size (levels, 0));
      for (guint j = 0; j < levels->len; j++)
        {
          const HlSourceFrame *level = &g_array_index (levels, HlSourceFrame, j);
          HlNamesLevel row = { frames[i].address, add_string (encoder, level->function),
                               add_string (encoder, level->file), level->line };

          g_array_append_val (rows, row);
          if (level->file != NULL)
            g_hash_table_add (files, (gpointer) level->file);
        }
    }
  return new_table ("(tuuu)", rows);
}

static GVariant *
encode_sources (Encoder *encoder, HlBinary *binary, GHashTable *files)
{
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (files), (GCompareFunc) strcmp);
  gboolean wanted = encoder->detail != HL_NAMES_WITHOUT_SOURCES && !hl_binary_is_system (binary);
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(uumay)"));

  for (GList *path = paths; wanted && path != NULL; path = path->next)
    {
      const HlSource *source = hl_source_find (binary, path->data);

      if (source->status == HL_SOURCE_OK)
        g_variant_builder_add (&builder, "(uum@ay)", add_string (encoder, path->data),
                               add_string (encoder, hl_source_text_get_digest (source->text)),
                               encoder->detail == HL_NAMES_WITH_TEXT
                                   ? new_byte_string (hl_source_text_get_bytes (source->text))
                                   : NULL);
    }
  return g_variant_builder_end (&builder);
}

static GVariant *
encode_binary (Encoder *encoder, const HlFrame *frames, guint n_frames)
{
  g_autoptr (GHashTable) files = g_hash_table_new (NULL, NULL);
  GVariant *symbols = encode_symbols (encoder, frames, n_frames);
  GVariant *levels = encode_levels (encoder, frames, n_frames, files);
  GVariant *sources = encode_sources (encoder, frames->binary, files);
  g_autoptr (GBytes) description = hl_binaries_dup_description (encoder->binaries, frames->binary);

  return g_variant_new_tuple (
      (GVariant *[]){ new_byte_string (description), symbols, levels, sources }, 4);
}

static int
compare_frames (gconstpointer a, gconstpointer b)
{
  const HlFrame *first = a, *second = b;

  if (first->binary != second->binary)
    return hl_binary_get_id (first->binary) < hl_binary_get_id (second->binary) ? -1 : 1;
  return (first->address > second->address) - (first->address < second->address);
}

static GVariant *
encode_binaries (Encoder *encoder, GArray *frames)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_NAMES_BINARY_TYPE));

  g_array_sort (frames, compare_frames);
  for (guint start = 0, end = 0; start < frames->len; start = end)
    {
      const HlFrame *first = &g_array_index (frames, HlFrame, start);

      while (end < frames->len && g_array_index (frames, HlFrame, end).binary == first->binary)
        end++;
      if (hl_binary_get_kind (first->binary) != HL_BINARY_UNKNOWN)
        g_variant_builder_add_value (&builder, encode_binary (encoder, first, end - start));
    }
  return g_variant_builder_end (&builder);
}

static GBytes *
pack (GVariant *value, GError **error)
{
  g_autoptr (GVariant) little_endian =
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref (value) : g_variant_byteswap (value);
  gsize size = g_variant_get_size (little_endian);
  gsize capacity = ZSTD_compressBound (size);
  g_autofree HlNamesHeader *header = g_malloc (sizeof *header + capacity);
  ZSTD_CCtx *compressor = ZSTD_createCCtx ();

  *header = (HlNamesHeader){ HL_NAMES_MAGIC, GUINT32_TO_LE (HL_NAMES_VERSION) };
  ZSTD_CCtx_setParameter (compressor, ZSTD_c_checksumFlag, 1);
  size =
      ZSTD_compress2 (compressor, header + 1, capacity, g_variant_get_data (little_endian), size);
  ZSTD_freeCCtx (compressor);
  if (ZSTD_isError (size))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, ZSTD_getErrorName (size));
      return NULL;
    }
  return g_bytes_new (header, sizeof *header + size);
}

GBytes *
hl_names_encode (HlBinaries *binaries, GArray *frames, HlNamesDetail detail,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) strings = g_string_new_len ("", 1);
  g_autoptr (GHashTable) offsets = g_hash_table_new (g_str_hash, g_str_equal);
  Encoder encoder = { binaries, detail, cancellable, strings, offsets };
  GVariant *list = encode_binaries (&encoder, frames);
  GVariant *pool = g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, strings->str, strings->len, 1);
  g_autoptr (GVariant) value =
      g_variant_ref_sink (g_variant_new_tuple ((GVariant *[]){ pool, list }, 2));

  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : pack (value, error);
}
