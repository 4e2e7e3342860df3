#include "source/source.h"
#include "store/names-format.h"
#include "store/names.h"

#include <glib/gi18n.h>
#include <zstd.h>

/* Real sections unpack to some ten times their size, and name each string a few times. */
#define UNPACKED_ALLOWANCE_BYTES (16 << 20)
#define MAX_UNPACK_RATIO 200
#define MAX_STRING_USE_RATIO 100

typedef struct
{
  const char *strings;
  gsize strings_size;
  guint64 string_bytes_left; /* so that a few long strings, used over and over, cannot add up */
  gboolean damaged;
} Decoder;

static const char *
get_string (Decoder *decoder, guint32 offset)
{
  if (offset >= decoder->strings_size)
    decoder->damaged = TRUE;
  if (offset == 0 || decoder->damaged)
    return NULL;

  gsize length = strlen (decoder->strings + offset);
  if (length > decoder->string_bytes_left)
    decoder->damaged = TRUE;
  else
    decoder->string_bytes_left -= length;
  return decoder->strings + offset;
}

static void
restore_symbols (Decoder *decoder, HlBinary *binary, GVariant *table)
{
  gsize n_rows;
  const HlNamesSymbol *rows = g_variant_get_fixed_array (table, &n_rows, sizeof *rows);

  for (gsize i = 0; i < n_rows; i++)
    {
      HlSymbol symbol = { rows[i].start, rows[i].end, get_string (decoder, rows[i].name) };

      if (decoder->damaged)
        return;
      hl_binary_add_known_symbol (binary, &symbol);
    }
}

static void
restore_levels (Decoder *decoder, HlBinary *binary, GVariant *table)
{
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  gsize n_rows;
  const HlNamesLevel *rows = g_variant_get_fixed_array (table, &n_rows, sizeof *rows);

  for (gsize i = 0; i < n_rows; i++)
    {
      HlSourceFrame level = { get_string (decoder, rows[i].function),
                              g_intern_string (get_string (decoder, rows[i].file)), rows[i].line };

      if (decoder->damaged)
        return;
      g_array_append_val (levels, level);
      if (i + 1 == n_rows || rows[i + 1].address != rows[i].address)
        {
          hl_binary_add_known_source (binary, rows[i].address, (HlSourceFrame *) levels->data,
                                      levels->len);
          g_array_set_size (levels, 0);
        }
    }
}

static void
restore_sources (Decoder *decoder, HlBinary *binary, GVariant *list)
{
  for (gsize i = 0; i < g_variant_n_children (list) && !decoder->damaged; i++)
    {
      g_autoptr (GVariant) text = NULL;
      guint32 file_offset, digest_offset;

      g_variant_get_child (list, i, "(uum@ay)", &file_offset, &digest_offset, &text);

      g_autoptr (GBytes) bytes = text != NULL ? g_variant_get_data_as_bytes (text) : NULL;
      const char *file = get_string (decoder, file_offset);
      if (file != NULL)
        hl_source_add_known (binary, g_intern_string (file), get_string (decoder, digest_offset),
                             bytes);
    }
}

static void
restore_binary (Decoder *decoder, HlBinaries *binaries, GVariant *entry)
{
  g_autoptr (GVariant) description = g_variant_get_child_value (entry, 0);
  g_autoptr (GVariant) symbols = g_variant_get_child_value (entry, 1);
  g_autoptr (GVariant) levels = g_variant_get_child_value (entry, 2);
  g_autoptr (GVariant) sources = g_variant_get_child_value (entry, 3);
  g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (description);
  HlBinary *binary = hl_binaries_restore (binaries, bytes);

  if (binary == NULL)
    {
      decoder->damaged = TRUE;
      return;
    }
  restore_symbols (decoder, binary, symbols);
  restore_levels (decoder, binary, levels);
  restore_sources (decoder, binary, sources);
}

static gboolean
restore (HlBinaries *binaries, GVariant *value)
{
  g_autoptr (GVariant) pool = g_variant_get_child_value (value, 0);
  g_autoptr (GVariant) list = g_variant_get_child_value (value, 1);
  Decoder decoder = { .string_bytes_left =
                          (guint64) g_variant_get_size (value) * MAX_STRING_USE_RATIO };

  decoder.strings = g_variant_get_fixed_array (pool, &decoder.strings_size, 1);
  if (decoder.strings_size == 0 || decoder.strings[decoder.strings_size - 1] != '\0')
    return FALSE;

  for (gsize i = 0; i < g_variant_n_children (list) && !decoder.damaged; i++)
    {
      g_autoptr (GVariant) entry = g_variant_get_child_value (list, i);

      restore_binary (&decoder, binaries, entry);
    }
  return !decoder.damaged;
}

static GVariant *
unpack (gconstpointer packed, gsize packed_size)
{
  guint64 size = ZSTD_getFrameContentSize (packed, packed_size);

  if (size > MIN (UNPACKED_ALLOWANCE_BYTES + (guint64) packed_size * MAX_UNPACK_RATIO, G_MAXINT32))
    return NULL;

  gpointer data = g_malloc (size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);
  if (ZSTD_decompress (data, size, packed, packed_size) != size)
    return NULL;

  g_autoptr (GVariant) value =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (HL_NAMES_TYPE), bytes, FALSE));
  return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref (value) : g_variant_byteswap (value);
}

gboolean
hl_names_restore (HlBinaries *binaries, GBytes *section, GError **error)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (section, &size);
  HlNamesHeader header = { 0 };

  if (size >= sizeof header)
    memcpy (&header, bytes, sizeof header);
  if (memcmp (header.magic, HL_NAMES_MAGIC, sizeof header.magic) != 0)
    return TRUE; /* another program's feature of the same number */

  if (GUINT32_FROM_LE (header.version_le) != HL_NAMES_VERSION)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("The names in this recording were saved by a newer Hotline, so names "
                              "come from this computer’s files."));
      return FALSE;
    }

  g_autoptr (GVariant) value = unpack (bytes + sizeof header, size - sizeof header);
  if (value == NULL || !restore (binaries, value))
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
          _ ("The names in this recording are damaged, so names come from this computer’s files."));
      return FALSE;
    }
  return TRUE;
}
