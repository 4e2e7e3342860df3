/* The names section of a saved recording. The input is tried as it is, and as what the section
 * unpacks to: no mutation would get past the checksum. */

#include "fuzz/harness.h"
#include "store/names-format.h"
#include "store/names.h"

#include <zstd.h>

static void
restore (gconstpointer data, gsize size)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (GBytes) section = g_bytes_new (data, size);

  hl_names_restore (binaries, section, NULL);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  gsize capacity = ZSTD_compressBound (size);
  g_autofree HlNamesHeader *header = g_malloc (sizeof *header + capacity);

  restore (data, size);
  *header = (HlNamesHeader){ HL_NAMES_MAGIC, GUINT32_TO_LE (HL_NAMES_VERSION) };
  restore (header, sizeof *header + ZSTD_compress (header + 1, capacity, data, size, 1));
  return 0;
}
