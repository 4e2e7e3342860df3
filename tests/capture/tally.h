/* Runs captures and workloads for tests, and sums up what the captures saw. */
#pragma once

#include "capture/counters.h"
#include "perfdata/reader.h"
#include "support/support.h"

/* Adds a test that is skipped without root. */
void test_add_as_root (const char *path, GTestFunc test);

/* A spec, which lasts until the test ends, from CAPTURE flags and a command, as typed in a shell.
 * WORKLOAD stands for its path. */
HlCaptureSpec *test_spec (const char *format, ...) G_GNUC_PRINTF (1, 2);
void test_set_workload (const char *path);
const char *test_get_workload (void);

/* Each fails the test unless it goes as its name says. */
HlCapture *test_start (const HlCaptureSpec *spec);
void test_refuse (const HlCaptureSpec *spec, HlCaptureError code, const char *part_of_message);

gboolean test_has_notice (HlCapture *capture, const char *part);

typedef struct
{
  guint event;
  gint32 pid, tid, cpu;
  guint64 ip, period, stack_size;
  guint32 callchain_length;
  gboolean in_kernel;
  gboolean has_kernel_address; /* as its own or in its chain */
} TestSample;

typedef struct
{
  HlCapture *capture;
  HlReader *reader;
  GArray *samples;
  GHashTable *names; /* of threads, by id */
  GString *maps;     /* their paths, a line each */
  guint n_switches, n_kernel_records;
  guint64 n_bytes;
  GError *error;
} TestTally;

/* Takes over @capture. */
TestTally *test_tally_new (HlCapture *capture);
void test_tally_free (TestTally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestTally, test_tally_free)

/* Reads until there are @n_samples or the capture ends. */
void test_tally_read (TestTally *tally, guint n_samples);
/* Pauses or resumes an off-CPU capture, and reads until the stream says that it has. */
void test_tally_set_paused (TestTally *tally, gboolean paused);
/* Starts a capture and reads it to its end, which must be no failure. */
TestTally *test_record (const HlCaptureSpec *spec);

#define TEST_ANY (-1)
guint test_tally_count (const TestTally *tally, int event, gint32 tid);
guint64 test_tally_sum (const TestTally *tally, int event);
/* The number of samples of each thread that has any. */
GHashTable *test_tally_by_thread (const TestTally *tally);
const HlEventInfo *test_tally_get_event (const TestTally *tally, guint event);

/* An array of HlCount, once the target has ended. */
GArray *test_finish_counting (HlCounters *counters);
GArray *test_count (const HlCaptureSpec *spec);

/* A program that talks in lines. It ends with its input. */
typedef struct
{
  GSubprocess *process;
  GDataInputStream *output;
  gint32 id; /* the first number that it said */
} TestPeer;

TestPeer *test_peer_new (const char *const *argv);
#define test_peer_new_workload(mode, amount)                                                       \
  test_peer_new (HL_TEST_ARGV (test_get_workload (), mode, amount))
/* Waits for its end. */
void test_peer_free (TestPeer *peer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPeer, test_peer_free)

/* Sends a line, and returns the number that comes back. */
gint64 test_peer_ask (TestPeer *peer, const char *line);

/* Makes perf_event_open() fail with @code in this process and its children: always for TEST_ANY,
 * else for CPU-wide events on @cpu. */
void test_break_perf_events (int code, int cpu);
