/* Appends the pieces of a perf.data stream to a byte array, in host byte order. A stream in the
 * pipe layout is hl_encode_pipe_header(), hl_encode_events(), hl_encode_info(), then records. */
#pragma once

#include "perfdata/info.h"
#include "perfdata/record.h"

typedef struct
{
  const char *name;
  struct perf_event_attr attr;
  const guint64 *ids; /* every id that its records may carry; at least one, and none of them 0 */
  guint n_ids;
} HlEncodedEvent;

void hl_encode_pipe_header (GByteArray *out);

/* The attr and the name of each event. */
void hl_encode_events (GByteArray *out, const HlEncodedEvent *events, guint n_events);

/* A FEATURE record for each of the texts in @info that is set, and for its CPU count. */
void hl_encode_info (GByteArray *out, const HlRecordingInfo *info);

/* A SAMPLE, MMAP, COMM, FORK, EXIT, KSYMBOL, SWITCH or SWITCH_CPU_WIDE, laid out as @attr says
 * and carrying @id (0 stands for the first event). `record->event` and `sample.id` are not used.
 *
 * The CPU mode comes from `record->misc`; the other misc bits follow from the record's members. A
 * map with an inode, a protection or a build id becomes MMAP2, any other MMAP. Parts of a sample
 * that HlSampleRecord lacks are written empty. Names and chains are cut to fit a record. */
void hl_encode_record (GByteArray *out, const struct perf_event_attr *attr, guint64 id,
                       const HlRecord *record);

/* @type is PERF_RECORD_LOST or PERF_RECORD_LOST_SAMPLES. */
void hl_encode_lost (GByteArray *out, const struct perf_event_attr *attr, guint64 id, guint32 type,
                     guint64 time_ns, guint64 n_lost);
void hl_encode_throttle (GByteArray *out, const struct perf_event_attr *attr, guint64 id,
                         guint64 time_ns);
void hl_encode_finished_round (GByteArray *out);

/* For anything else: begin a record, append its body, and end it, which pads it to 8 bytes. */
guint hl_encode_begin (GByteArray *out, guint32 type, guint16 misc);
void hl_encode_end (GByteArray *out, guint start);

void hl_encode_u32 (GByteArray *out, guint32 value);
void hl_encode_u64 (GByteArray *out, guint64 value);
void hl_encode_zeros (GByteArray *out, guint n_bytes);
/* As records hold it: ended by NUL and padded to 8 bytes. */
void hl_encode_name (GByteArray *out, const char *name);
/* As features hold it: a length, then the same. */
void hl_encode_string (GByteArray *out, const char *text);
/* The attr as far as perf 6.1 knows it, which refuses a longer one. */
void hl_encode_attr (GByteArray *out, const struct perf_event_attr *attr);

/* Appends the bare contents of feature @number, or returns FALSE if @info says nothing of it. */
gboolean hl_encode_info_feature (GByteArray *out, const HlRecordingInfo *info, guint number);

#define HL_ENCODED_ATTR_SIZE PERF_ATTR_SIZE_VER7
