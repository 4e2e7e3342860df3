#include "perfdata/read/expander.h"

#include "perfdata/read/bounds.h"

#include <glib/gi18n.h>
#include <zstd.h>

/* Blocks are filled to the brim, so that records keep the alignment they have in the stream. */
#define BLOCK_SIZE (HL_MIB / 2)

struct HlExpander
{
  ZSTD_DStream *stream;
  ZSTD_inBuffer in;
  ZSTD_outBuffer out;
  GBytes *block; /* owns out.dst */
  HlFramer framer;
  gboolean starved;
  guint64 n_compressed, n_expanded, n_records;
  const char *failure;
};

HlExpander *
hl_expander_new (gboolean swap)
{
  HlExpander *expander = g_new0 (HlExpander, 1);

  expander->stream = ZSTD_createDStream ();
  expander->framer.swap = swap;
  expander->starved = TRUE;
  return expander;
}

void
hl_expander_free (HlExpander *expander)
{
  ZSTD_freeDStream (expander->stream);
  g_clear_pointer (&expander->block, g_bytes_unref);
  hl_framer_clear (&expander->framer);
  g_free (expander);
}

static gboolean
fail_as_damaged (HlExpander *expander)
{
  expander->failure = _ ("The compressed data is damaged. Everything after the damage is missing.");
  return FALSE;
}

void
hl_expander_feed (HlExpander *expander, const HlRawRecord *record)
{
  HlCursor body = hl_raw_record_get_body (record, expander->framer.swap);

  if (record->type == HL_RECORD_COMPRESSED2)
    {
      guint64 size = hl_cursor_u64 (&body);

      body = hl_cursor_part (&body, MIN (size, hl_cursor_left (&body)));
    }
  expander->in = (ZSTD_inBuffer){ body.at, hl_cursor_left (&body) };
  expander->n_compressed += expander->in.size;
  expander->starved = FALSE;
}

static void
start_block (HlExpander *expander)
{
  g_clear_pointer (&expander->block, g_bytes_unref);
  expander->out = (ZSTD_outBuffer){ g_malloc (BLOCK_SIZE), BLOCK_SIZE };
  expander->block = g_bytes_new_take (expander->out.dst, BLOCK_SIZE);
}

static gboolean
expand (HlExpander *expander)
{
  ZSTD_outBuffer *out = &expander->out;

  if (!hl_expansion_is_plausible (expander->n_compressed, expander->n_expanded)
      || !hl_record_count_is_plausible (expander->n_compressed, expander->n_records))
    {
      expander->failure = _ ("The compressed data expands far more than any real recording does. "
                             "The rest of it was not read.");
      return FALSE;
    }
  if (out->pos == out->size)
    start_block (expander);

  gsize start = out->pos;
  if (ZSTD_isError (ZSTD_decompressStream (expander->stream, out, &expander->in)))
    return fail_as_damaged (expander);

  expander->starved = expander->in.pos == expander->in.size && out->pos < out->size;
  expander->n_expanded += out->pos - start;
  hl_framer_feed (&expander->framer, (HlBacking){ .block = expander->block },
                  (const guint8 *) out->dst + start, out->pos - start);
  return TRUE;
}

gboolean
hl_expander_next (HlExpander *expander, HlRawRecord *record)
{
  while (!hl_framer_next (&expander->framer, record))
    {
      if (expander->framer.broken)
        return fail_as_damaged (expander);
      if (expander->starved || expander->failure != NULL || !expand (expander))
        return FALSE;
    }
  expander->n_records++;
  return TRUE;
}

const char *
hl_expander_get_failure (const HlExpander *expander)
{
  return expander->failure;
}

gboolean
hl_expander_is_cut (const HlExpander *expander)
{
  return hl_framer_is_cut (&expander->framer);
}
