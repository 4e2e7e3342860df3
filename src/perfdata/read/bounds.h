/* What the reader refuses. Each bound is far above what a recorder produces, and is stated in
 * help/C/open-recordings.page. */
#pragma once

#include <glib.h>

#define HL_MIB (G_GUINT64_CONSTANT (1) << 20)

#define HL_MAX_RECORDED_EVENTS 16384

/* A record whose size has 32 bits, or one with its tracing data. */
#define HL_MAX_RECORD_BYTES (64 * HL_MIB)

/* Memory for records that wait for their turn. Beyond it, the oldest go ahead at once. */
#define HL_MAX_WAITING_BYTES (256 * HL_MIB)

/* Compressed input may grow to a fixed allowance plus a multiple of its size. The multiple is high
 * because samples with 64 KiB of mostly unused stack really do shrink a thousandfold. */
#define HL_EXPANSION_ALLOWANCE (256 * HL_MIB)
#define HL_MAX_EXPANSION 4096

static inline gboolean
hl_expansion_is_plausible (guint64 n_compressed, guint64 n_expanded)
{
  return n_expanded <= HL_EXPANSION_ALLOWANCE + n_compressed * HL_MAX_EXPANSION;
}

/* It is records, not bytes, that cost memory later, and each real one brings a new timestamp. */
static inline gboolean
hl_record_count_is_plausible (guint64 n_compressed, guint64 n_records)
{
  return n_records <= 4 * HL_MIB + n_compressed * 8;
}
