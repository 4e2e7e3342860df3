/* Builds recordings word by word, in either byte order and with no help from the product's encoder,
 * and describes what the reader makes of them.
 *
 * Contents are written as words with spaces between: a bare number is a u64; `w:N`, `h:N` and `b:N`
 * are a u32, a u16 and a byte; `zeros:N` is N zero bytes; `t:TEXT` is bare text, `z:TEXT` has a NUL
 * as well, `s:TEXT` is padded as in a record, and `S:TEXT` has a length in front as in a feature.
 * In texts, `~` stands for a space. */
#pragma once

#include "perfdata/format.h"
#include "perfdata/reader.h"
#include "support/support.h"

#define USER PERF_RECORD_MISC_USER
#define KERNEL PERF_RECORD_MISC_KERNEL

/* A sample is then "IP w:PID w:TID TIME", and other records end in "w:PID w:TID TIME". */
#define BASIC_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

typedef struct
{
  gboolean big_endian;
  GPtrArray *attrs, *ids; /* GByteArray for each event */
  GByteArray *records;
  GByteArray *features[HL_N_FEATURES];
} Sketch;

Sketch *sketch_new (gboolean big_endian);
void sketch_free (Sketch *sketch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sketch, sketch_free)

/* Runs @test once for each byte order, with a new sketch. */
void sketch_add_test (const char *path, void (*test) (Sketch *sketch));

/* A cpu-clock event with a period of 1 and sample_id_all. */
struct perf_event_attr sketch_attr (guint64 sample_type);
/* `attr.size` is honoured, whether below or above the size of the struct. */
void sketch_event (Sketch *sketch, struct perf_event_attr attr, const char *ids);

void sketch_words (const Sketch *sketch, GByteArray *out, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void sketch_record (Sketch *sketch, guint32 type, guint16 misc, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
void sketch_feature (Sketch *sketch, guint number, const char *words);
/* With BASIC_FIELDS, in thread 7. */
void sketch_sample (Sketch *sketch, guint64 ip, guint64 time);
void sketch_round (Sketch *sketch);

/* Replaces the records by COMPRESSED or COMPRESSED2 records, one for each @piece_size bytes. */
void sketch_compress (Sketch *sketch, guint32 type, gsize piece_size);

GBytes *sketch_as_file (const Sketch *sketch);
GBytes *sketch_as_pipe (const Sketch *sketch);

/* Returns the path, which is valid until the test ends. */
const char *sketch_save (GBytes *bytes, const char *name);

typedef struct
{
  char *records; /* a line for each */
  char *error;   /* NULL after success */
  HlReader *reader;
  const HlRecordingInfo *info;
  const HlEventInfo *events;
  guint n_events;
} Reading;

void reading_free (Reading *reading);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reading, reading_free)

char *reading_describe_record (const HlRecord *record);
Reading *reading_new_for_path (const char *path);
Reading *reading_new_for_file (GBytes *bytes);
Reading *reading_new_for_stream (GBytes *bytes, gsize chunk_size);

/* Checks that the sketch gives @expected without damage as a file, as a saved pipe, and as a stream
 * in chunks of several sizes. Returns the reading of the file. */
Reading *sketch_expect (const Sketch *sketch, const char *expected);
