/* Finds the records in a series of blocks, which may end anywhere. Only a record that straddles
 * two blocks is copied. A zeroed HlFramer is ready. */
#pragma once

#include "perfdata/format.h"
#include "perfdata/read/cursor.h"
#include "perfdata/read/mapping.h"

#include <linux/perf_event.h>

#define HL_RECORD_HEADER_SIZE sizeof (struct perf_event_header)

/* What keeps bytes in place: one of the two. */
typedef struct
{
  GBytes *block;
  HlMapping *mapping;
} HlBacking;

/* A record as it is stored. */
typedef struct
{
  const guint8 *data;
  guint32 size; /* with the header, and with any tracing data that follows */
  guint32 type;
  guint16 misc;
  HlBacking backing;
} HlRawRecord;

typedef struct
{
  const guint8 *at, *end;
  HlBacking backing;
  gboolean swap;
  gboolean broken;     /* a size made no sense, so nothing after it can be found */
  guint64 n_to_skip;   /* of an aux trace */
  GByteArray *partial; /* the start of a record that an earlier block did not finish */
  GBytes *assembled;
} HlFramer;

void hl_framer_clear (HlFramer *framer);

/* Only after hl_framer_next() has returned FALSE. The framer takes a reference to the block. */
void hl_framer_feed (HlFramer *framer, HlBacking backing, const guint8 *data, gsize size);

/* Whether the input so far stops inside a record. */
gboolean hl_framer_is_cut (const HlFramer *framer);

/* The record that the input stops in, as far as it goes, if its header is there. */
gboolean hl_framer_get_cut_record (const HlFramer *framer, HlRawRecord *record);

gboolean hl_framer_next_slowly (HlFramer *framer, HlRawRecord *record);

static inline void
hl_raw_record_load_header (HlRawRecord *record, const guint8 *data, gboolean swap)
{
  record->data = data;
  record->type = hl_load_u32 (data, swap);
  record->misc = hl_load_u16 (data + 4, swap);
  record->size = hl_load_u16 (data + 6, swap);
}

static inline HlCursor
hl_raw_record_get_body (const HlRawRecord *record, gboolean swap)
{
  return (HlCursor){ record->data + HL_RECORD_HEADER_SIZE, record->data + record->size, swap };
}

/* Returns FALSE when it needs more, or is broken. @record lasts until the next call. */
static inline gboolean
hl_framer_next (HlFramer *framer, HlRawRecord *record)
{
  gsize left = framer->end - framer->at;

  if (G_LIKELY (left >= HL_RECORD_HEADER_SIZE && framer->partial == NULL))
    {
      hl_raw_record_load_header (record, framer->at, framer->swap);
      if (G_LIKELY (record->type < HL_RECORD_FIRST_USER_TYPE
                    && record->size >= HL_RECORD_HEADER_SIZE && record->size <= left))
        {
          record->backing = framer->backing;
          framer->at += record->size;
          return TRUE;
        }
    }
  return hl_framer_next_slowly (framer, record);
}
