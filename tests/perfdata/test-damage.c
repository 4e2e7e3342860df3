/* Recordings that are cut, broken, changing, outsized or none at all. */
#include "perfdata/read/bounds.h"
#include "perfdata/sketch.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

#define SAMPLE_SIZE 32

static void
assert_mentions (const char *text, const char *part)
{
  if (text == NULL || strstr (text, part) == NULL)
    g_assert_cmpstr (text, ==, part);
}

static void
add_samples (Sketch *sketch, guint n_samples)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS), "1");
  for (guint i = 1; i <= n_samples; i++)
    sketch_sample (sketch, i, i);
}

static gsize
find_records (const Sketch *sketch, GBytes *bytes)
{
  const guint8 *data = g_bytes_get_data (bytes, NULL);

  return (const guint8 *) memmem (data, g_bytes_get_size (bytes), sketch->records->data,
                                  sketch->records->len)
         - data;
}

static void
test_file_cut_anywhere (Sketch *sketch)
{
  add_samples (sketch, 5);
  sketch_feature (sketch, HL_FEATURE_HOSTNAME, "S:box");

  g_autoptr (GBytes) whole = sketch_as_file (sketch);
  gsize start = find_records (sketch, whole);
  for (gsize size = 0; size < g_bytes_get_size (whole); size++)
    {
      g_autoptr (GBytes) cut = g_bytes_new_from_bytes (whole, 0, size);
      g_autoptr (Reading) reading = reading_new_for_file (cut);

      g_assert_cmpint (reading->error != NULL, ==, size < start);
      if (size < start)
        continue;
      g_assert_cmpuint (reading->events->n_samples, ==, MIN ((size - start) / SAMPLE_SIZE, 5));
      assert_mentions (reading->info->damage, size < start + 5 * SAMPLE_SIZE
                                                  ? "Later samples are missing"
                                                  : "All samples are there");
    }
}

static void
test_pipe_cut_anywhere (Sketch *sketch)
{
  add_samples (sketch, 5);

  g_autoptr (GBytes) whole = sketch_as_pipe (sketch);
  gsize start = find_records (sketch, whole);
  for (gsize size = 0; size < g_bytes_get_size (whole); size++)
    {
      g_autoptr (GBytes) cut = g_bytes_new_from_bytes (whole, 0, size);
      g_autoptr (Reading) reading = reading_new_for_stream (cut, 50);

      g_assert_cmpint (reading->error != NULL, ==, size < start);
      if (size < start)
        continue;
      g_assert_cmpuint (reading->events->n_samples, ==, (size - start) / SAMPLE_SIZE);
      g_assert_cmpint (reading->info->damage != NULL, ==, (size - start) % SAMPLE_SIZE != 0);
    }
}

/* A cut inside a COMPRESSED record leaves whole zstd blocks before it, with intact samples. */
static void
test_cut_inside_compressed_record (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);

  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_STACK_USER), "");
  for (guint i = 1; i <= 100; i++)
    sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 %u 8144 zeros:8144 8", i);
  sketch_compress (sketch, HL_RECORD_COMPRESSED2, sketch->records->len);

  g_autoptr (GBytes) whole = sketch_as_file (sketch);
  g_autoptr (GBytes) cut = g_bytes_new_from_bytes (whole, 0, g_bytes_get_size (whole) - 9);
  g_autoptr (Reading) reading = reading_new_for_file (cut);
  g_assert_cmpuint (reading->events->n_samples, ==, 96); /* six blocks of 128 KiB */
  g_assert_nonnull (reading->info->damage);
}

static void
test_killed_recorder (Sketch *sketch)
{
  add_samples (sketch, 3);
  sketch_compress (sketch, HL_RECORD_COMPRESSED, 40);
  sketch_words (sketch, sketch->records, "w:9 h:2 h:32 0xbad");

  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (sketch_as_file (sketch));
  memset (bytes->data + 48, 0, 8);    /* no data size */
  memset (bytes->data + 72, 0xff, 8); /* features promised */
  g_autoptr (GBytes) file = g_bytes_new (bytes->data, bytes->len);
  g_autoptr (Reading) reading = reading_new_for_file (file);
  g_assert_cmpstr (reading->records, ==, "1 sample 1\n2 sample 2\n3 sample 3\n");
  assert_mentions (reading->info->damage, "did not finish");
}

static Reading *
read_as_file (const Sketch *sketch)
{
  g_autoptr (GBytes) file = sketch_as_file (sketch);

  return reading_new_for_file (file);
}

static void
test_record_without_size (Sketch *sketch)
{
  add_samples (sketch, 2);
  sketch_words (sketch, sketch->records, "zeros:64");

  g_autoptr (Reading) reading = read_as_file (sketch);
  g_assert_cmpstr (reading->records, ==, "1 sample 1\n2 sample 2\n");
  assert_mentions (reading->info->damage, "A record is damaged");
}

static void
test_malformed_records (Sketch *sketch)
{
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN);

  sketch_event (sketch, attr, "1");
  sketch_event (sketch, attr, "2");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 1 1 0x2000000000000001 5");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 2 99 0");
  sketch_record (sketch, PERF_RECORD_MMAP2, USER, "w:7 w:7");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xa w:7 w:7 3 2 0");

  g_autoptr (Reading) reading = read_as_file (sketch);
  g_assert_cmpstr (reading->records, ==, "3 #1 sample a\n");
  assert_mentions (reading->info->damage, "4 records are damaged");
}

static void
test_damaged_compression (Sketch *sketch)
{
  add_samples (sketch, 1);
  sketch_record (sketch, HL_RECORD_COMPRESSED, 0, "t:no~zstd~here");

  g_autoptr (Reading) reading = read_as_file (sketch);
  g_assert_cmpstr (reading->records, ==, "1 sample 1\n");
  assert_mentions (reading->info->damage, "compressed data is damaged");
}

static void
test_cut_archive (gconstpointer program)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);

  add_samples (sketch, 5000);
  g_autoptr (GBytes) file = sketch_as_file (sketch);
  hl_test_succeed ("sh", "-c", "$0 -1 <\"$1\" >\"$2\" && truncate -s -1000 \"$2\"", program,
                   sketch_save (file, "plain"), hl_test_path ("cut"));

  g_autoptr (Reading) reading = reading_new_for_path (hl_test_path ("cut"));
  g_assert_cmpstr (reading->error, ==, NULL);
  g_assert_cmpuint (reading->events->n_samples, >, 2500);
  g_assert_cmpuint (reading->events->n_samples, <, 5000);
  assert_mentions (reading->info->damage, "cut off");
}

static void
test_not_a_recording (void)
{
  static const char *const cases[][2] = {
    { "true", "No such file" },
    { ": >\"$0\"", "empty" },
    { "echo Dear diary, today I profiled. >\"$0\"", "not a recording" },
    { "echo Dear diary, today I profiled. | gzip >\"$0\"", "not a recording" },
    { "printf '\\037\\213 is how gzip starts' >\"$0\"", "damaged from the start" },
    { "printf PERFILE2 >\"$0\"", "cut off inside its header" },
    { "ln -s /dev/zero \"$0\"", "not a recording" },
    { "mkdir \"$0\"", "folder" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *path = hl_test_path ("some thing");

      hl_test_succeed ("sh", "-c", cases[i][0], path);
      g_autoptr (Reading) reading = reading_new_for_path (path);
      assert_mentions (reading->error, cases[i][1]);
      assert_mentions (reading->error, path);
      g_remove (path);
    }
}

static void
test_recording_of_root (void)
{
  if (!hl_test_need_root ())
    return;

  char path[] = "/tmp/hotline-XXXXXX"; /* newer GLib closes TMPDIR to other users */
  close (g_mkstemp (path));
  g_assert_no_errno (seteuid (65534));
  g_autoptr (Reading) reading = reading_new_for_path (path);
  g_assert_no_errno (seteuid (0));
  g_unlink (path);
  assert_mentions (reading->error, "belongs to root");
  assert_mentions (reading->error, "chown");
}

static void
test_changes_while_open (gconstpointer script)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  g_autoptr (GError) error = NULL;
  const HlRecord *record;

  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_STACK_USER), "");
  for (guint i = 1; i <= 200; i++)
    sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 %u 8192 zeros:8192 8192", i);
  sketch_feature (sketch, HL_FEATURE_NAMES, "1");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  const char *path = sketch_save (file, "changing");
  hl_test_succeed ("touch", "-d", "yesterday", path);
  g_autoptr (HlReader) reader = hl_reader_new_for_path (path, NULL, NULL);

  record = hl_reader_next (reader, NULL, NULL);
  hl_test_succeed ("sh", "-c", script, path);
  for (; record != NULL; record = hl_reader_next (reader, NULL, &error))
    if (record->type == PERF_RECORD_SAMPLE)
      g_free (g_compute_checksum_for_data (G_CHECKSUM_MD5, record->sample.stack,
                                           record->sample.stack_size));
  g_assert_no_error (error);
  g_assert_nonnull (hl_reader_get_feature (reader, HL_FEATURE_NAMES));
  assert_mentions (hl_reader_get_info (reader)->damage, "changed while it was being read");
}

static void
test_too_many_events (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);

  add_samples (sketch, 1);
  for (guint n_events = 1; n_events <= HL_MAX_RECORDED_EVENTS; n_events++)
    {
      if (n_events == HL_MAX_RECORDED_EVENTS)
        reading_free (sketch_expect (sketch, "1 sample 1\n"));
      g_ptr_array_add (sketch->attrs, g_byte_array_ref (sketch->attrs->pdata[0]));
      g_ptr_array_add (sketch->ids, g_byte_array_new ());
    }

  g_autoptr (Reading) reading = read_as_file (sketch);
  assert_mentions (reading->error, "more events than the limit of 16384");
}

/* Each piece is one zstd frame that holds 8 MiB of @record. */
static void
add_bomb (Sketch *sketch, const char *record, guint n_pieces)
{
  g_autoptr (GByteArray) plain = g_byte_array_new ();
  guint8 packed[8192];

  sketch_words (sketch, plain, "%s", record);
  for (guint size = plain->len; size < 8 * HL_MIB; size *= 2)
    {
      g_byte_array_set_size (plain, 2 * size);
      memcpy (plain->data + size, plain->data, size);
    }

  gsize size = ZSTD_compress (packed, sizeof packed, plain->data, plain->len, 9);
  g_assert_cmpuint (size, <, plain->len / HL_MAX_EXPANSION / 2);
  while (n_pieces-- > 0)
    {
      sketch_words (sketch, sketch->records, "w:%d h:0 h:%zu", HL_RECORD_COMPRESSED, size + 8);
      g_byte_array_append (sketch->records, packed, size);
    }
}

static void
test_bomb (gconstpointer record)
{
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  struct rusage usage;

  g_assert_no_errno (setrlimit (RLIMIT_CPU, &(struct rlimit){ 30, 30 }));
  add_samples (sketch, 1);
  add_bomb (sketch, record, 2048); /* 16 GiB */

  g_autoptr (Reading) reading = read_as_file (sketch);
  g_assert_cmpstr (reading->records, ==, "1 sample 1\n");
  assert_mentions (reading->info->damage, "expands far more");
  g_assert_no_errno (getrusage (RUSAGE_SELF, &usage));
  g_assert_cmpint (usage.ru_maxrss, <, 1024 * 1024);
}

static void
test_archive_bomb (void)
{
  const char *script = "head -c 32M /dev/zero | xz -0 >\"$0.xz\" && xz <\"$0\" >\"$1\" &&"
                       "for i in $(seq 64); do cat \"$0.xz\" >>\"$1\"; done";
  g_autoptr (Sketch) sketch = sketch_new (FALSE);

  add_samples (sketch, 1);
  g_autoptr (GBytes) file = sketch_as_file (sketch);
  hl_test_succeed ("sh", "-c", script, sketch_save (file, "plain"), hl_test_path ("bomb"));

  g_autoptr (Reading) reading = reading_new_for_path (hl_test_path ("bomb"));
  assert_mentions (reading->error, "expands beyond the limit");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  sketch_add_test ("/damage/file-cut-anywhere", test_file_cut_anywhere);
  sketch_add_test ("/damage/pipe-cut-anywhere", test_pipe_cut_anywhere);
  g_test_add_func ("/damage/cut-inside-compressed-record", test_cut_inside_compressed_record);
  sketch_add_test ("/damage/killed-recorder", test_killed_recorder);
  sketch_add_test ("/damage/record-without-size", test_record_without_size);
  sketch_add_test ("/damage/malformed-records", test_malformed_records);
  sketch_add_test ("/damage/compression", test_damaged_compression);
  g_test_add_data_func ("/damage/cut-gzip", "gzip", test_cut_archive);
  g_test_add_data_func ("/damage/cut-xz", "xz", test_cut_archive);
  g_test_add_func ("/damage/not-a-recording", test_not_a_recording);
  g_test_add_func ("/damage/recording-of-root", test_recording_of_root);
  g_test_add_data_func ("/damage/shrinks", ": >\"$0\"", test_changes_while_open);
  g_test_add_data_func ("/damage/overwritten", "seq 200000 1<>\"$0\"", test_changes_while_open);
  g_test_add_func ("/damage/too-many-events", test_too_many_events);
  g_test_add_data_func ("/damage/bomb-of-bytes", "w:50 h:0 h:32768 zeros:32744 0 5", test_bomb);
  g_test_add_data_func ("/damage/bomb-of-records", "w:50 h:0 h:32 0 0 5", test_bomb);
  g_test_add_func ("/damage/archive-bomb", test_archive_bomb);
  return g_test_run ();
}
