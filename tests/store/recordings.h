/* Making, opening and reading recordings, for the tests of this folder. */
#pragma once

#include "perfdata/write/encode.h"
#include "store/session.h"
#include "support/support.h"

#define WORKLOAD hl_test_built ("tests/store/store-workload")
#define MS G_GUINT64_CONSTANT (1000000)

/* A made-up stream in the pipe layout, with cpu-clock and then, if asked for, the off-CPU event. It
 * has one process, whose only map is the file /nowhere/program. */
#define MADE_UP_PID 100
#define MADE_UP_CODE 0x400000

GByteArray *stream_new (gboolean off_cpu);
const struct perf_event_attr *stream_get_attr (guint event);
void stream_add (GByteArray *stream, HlRecord record);
/* Its stack is @offset in the program, called from one fixed place. */
void stream_add_sample (GByteArray *stream, guint event, gint32 tid, guint64 time_ns,
                        guint64 offset, HlStackEnd end);
/* Returns the path. */
const char *stream_write (GByteArray *stream, const char *name);

/* Both have run to the end. The second is live, has a spool, and is fed through a pipe. */
HlSession *open_recording (const char *path);
HlSession *open_piped (GByteArray *stream, guint64 bound_bytes);

/* Valid until the test ends. */
HlSnapshot *get_snapshot (HlSession *session);
HlSnapshot *load (const char *path);

const char *save_as (HlSession *session, const char *name, HlSaveOptions options);

/* The rows of an event in the output of "hotline-cli report --json" with these arguments. */
#define report_rows(event, ...)                                                                    \
  get_event_rows (HL_TEST_ARGV (HL_TEST_CLI, "report", "--json", __VA_ARGS__), event)
JsonArray *get_event_rows (const char *const *argv, guint event);
/* The first whose member @key is @value, or NULL. */
JsonObject *find_row (JsonArray *rows, const char *key, const char *value);

/* The line of a file of this folder that has @marker. */
guint find_line (const char *file, const char *marker);
