/* Containers, headers, compression and the order of records. */
#include "perfdata/sketch.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static void
add_basic_event (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS), "1");
}

static void
test_attr_sizes (Sketch *outer)
{
  static const guint sizes[] = { 0, 64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 256 };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (Sketch) sketch = sketch_new (outer->big_endian);
      struct perf_event_attr attr = sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID);

      attr.size = sizes[i];
      sketch_event (sketch, attr, "1");
      attr.type = PERF_TYPE_HARDWARE;
      attr.exclude_kernel = attr.exclude_hv = attr.precise_ip = 1;
      sketch_event (sketch, attr, "2");
      sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xa w:7 w:7 5 2");

      g_autoptr (Reading) reading = sketch_expect (sketch, "5 #1 sample a\n");
      g_assert_cmpstr (reading->events[0].name, ==, "cpu-clock");
      g_assert_cmpstr (reading->events[1].name, ==, "cycles:upH");
    }
}

static void
test_version_1 (Sketch *sketch)
{
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS);

  /* Its maps have no times, so nothing may be sorted. */
  attr.sample_id_all = 0;
  sketch_event (sketch, attr, "");
  sketch_sample (sketch, 1, 20);
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:later");
  sketch_sample (sketch, 2, 10);

  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (sketch_as_file (sketch));
  memcpy (bytes->data, "PERFFILE", sizeof (guint64));
  g_autoptr (GBytes) file = g_bytes_new (bytes->data, bytes->len);
  g_autoptr (Reading) reading = reading_new_for_file (file);
  g_assert_cmpstr (reading->records, ==, "20 sample 1\n0 comm 7 later\n10 sample 2\n");
}

static void
test_32_bit_big_endian_features (void)
{
  g_autoptr (Sketch) sketch = sketch_new (TRUE);

  add_basic_event (sketch);
  sketch_sample (sketch, 1, 1);
  sketch_feature (sketch, HL_FEATURE_HOSTNAME, "S:router");
  sketch_feature (sketch, HL_FEATURE_ARCH, "S:mips");

  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (sketch_as_file (sketch));
  memcpy (bytes->data + 72, bytes->data + 76, 4);
  memset (bytes->data + 76, 0, 4);
  g_autoptr (GBytes) file = g_bytes_new (bytes->data, bytes->len);
  g_autoptr (Reading) reading = reading_new_for_file (file);
  g_assert_cmpstr (reading->info->architecture, ==, "mips");
}

static void
test_features (Sketch *sketch)
{
  add_basic_event (sketch);
  sketch_event (sketch, sketch_attr (BASIC_FIELDS), "2");
  sketch_feature (sketch, HL_FEATURE_HOSTNAME, "S:a\033[2Jb");
  sketch_feature (sketch, HL_FEATURE_OSRELEASE, "S:6.1.0");
  sketch_feature (sketch, HL_FEATURE_VERSION, "S:6.12");
  sketch_feature (sketch, HL_FEATURE_NRCPUS, "w:8 w:6");
  sketch_feature (sketch, HL_FEATURE_CMDLINE, "w:2 S:perf S:record");
  sketch_feature (sketch, HL_FEATURE_EVENT_DESC, "w:2 w:8 0 w:1 S:second 2 0 w:1 S:first 1");
  sketch_feature (sketch, HL_FEATURE_NAMES, "t:opaque");
  sketch_record (sketch, HL_RECORD_EVENT_UPDATE, 0, "2 2 s:renamed");
  sketch_record (sketch, HL_RECORD_FEATURE, 0, "32");
  sketch_sample (sketch, 1, 40);
  sketch_sample (sketch, 1, 90);

  g_autoptr (Reading) reading = sketch_expect (sketch, "40 sample 1\n90 sample 1\n");
  g_autoptr (GBytes) opaque = g_bytes_new ("opaque", 6);
  g_assert_cmpstr (reading->info->host, ==, "a\uFFFD[2Jb");
  g_assert_cmpstr (reading->info->kernel_release, ==, "6.1.0");
  g_assert_cmpstr (reading->info->recorder, ==, "perf 6.12");
  g_assert_cmpstr (reading->info->command_line, ==, "perf record");
  g_assert_cmpuint (reading->info->n_cpus, ==, 6);
  g_assert_cmpuint (reading->info->last_sample_ns - reading->info->first_sample_ns, ==, 50);
  g_assert_cmpstr (reading->events[0].name, ==, "first");
  g_assert_cmpstr (reading->events[1].name, ==, "renamed");
  g_assert_true (g_bytes_equal (hl_reader_get_feature (reading->reader, HL_FEATURE_NAMES), opaque));
  g_assert_null (hl_reader_get_feature (reading->reader, HL_FEATURE_ARCH));
}

static void
add_build_id (Sketch *sketch, guint misc, const char *field, const char *path)
{
  g_autofree char *words =
      g_strdup_printf ("w:0 h:%u h:%zu w:-1 %s z:%s", misc, 37 + strlen (path), field, path);

  sketch_feature (sketch, HL_FEATURE_BUILD_ID, words);
}

static void
test_build_ids (Sketch *sketch)
{
  static const char *const paths[] = { "[kernel.kallsyms]_text", "/sized", "/padded", "/twice",
                                       "/guest" };

  add_basic_event (sketch);
  add_build_id (sketch, KERNEL, "t:kkkkkkkkkkkkkkkkkkkk zeros:4", "/boot/vmlinux-6.6");
  add_build_id (sketch, USER | HL_MISC_BUILD_ID_SIZE, "t:abcdefghijklmnopqrst b:5 zeros:3",
                "/sized");
  add_build_id (sketch, USER, "t:abcdefgh zeros:16", "/padded");
  add_build_id (sketch, USER, "t:first... zeros:16", "/twice");
  add_build_id (sketch, USER, "t:second.. zeros:16", "/twice");
  add_build_id (sketch, PERF_RECORD_MISC_GUEST_USER, "t:abcdefgh zeros:16", "/guest");
  sketch_record (sketch, HL_RECORD_BUILD_ID, USER, "w:-1 t:injected zeros:16 s:/record zeros:4");
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    sketch_record (sketch, PERF_RECORD_MMAP, i == 0 ? KERNEL : USER, "w:7 w:7 1 1 0 s:%s 0 0",
                   paths[i]);
  sketch_record (sketch, PERF_RECORD_MMAP, USER, "w:7 w:7 1 1 0 s:/record 0 0");
  reading_free (sketch_expect (sketch,
                               "0 map 1+1 [kernel.vmlinux]_text id kkkkkkkkkkkkkkkkkkkk/20\n"
                               "0 map 1+1 /sized id abcde/5\n"
                               "0 map 1+1 /padded id abcdefgh/8\n"
                               "0 map 1+1 /twice\n"
                               "0 map 1+1 /guest\n"
                               "0 map 1+1 /record id injected/8\n"));
}

static void
test_tracing_data (Sketch *outer)
{
  /* The data follows perf's record, in its old and new size, and is inside simpleperf's. */
  static const char *const starts[] = { "h:12 w:120", "h:16 w:120 w:0", "h:132 w:120" };

  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    {
      g_autoptr (Sketch) sketch = sketch_new (outer->big_endian);
      struct perf_event_attr attr = sketch_attr (BASIC_FIELDS);

      attr.type = PERF_TYPE_TRACEPOINT;
      attr.config = 47;
      sketch_event (sketch, attr, "");
      sketch_words (
          sketch, sketch->records,
          "w:66 h:0 %s t:\027\010Dtracing z:0.6 b:0 b:8 w:4096 z:header_page 0 z:header_event 0 "
          "w:0 w:1 z:probe w:1 18 t:name:~main\nID:~47\n zeros:15",
          starts[i]);
      sketch_sample (sketch, 1, 1);

      g_autoptr (Reading) reading = sketch_expect (sketch, "1 sample 1\n");
      g_assert_cmpstr (reading->events[0].name, ==, "probe:main");
    }
}

static void
test_rounds (Sketch *sketch)
{
  add_basic_event (sketch);
  sketch_sample (sketch, 1, 10);
  sketch_sample (sketch, 2, 30);
  sketch_round (sketch);
  sketch_sample (sketch, 3, 20); /* Records do cross one marker. */
  sketch_sample (sketch, 4, 30);
  sketch_sample (sketch, 5, 50);
  sketch_round (sketch);
  sketch_sample (sketch, 6, 40);
  sketch_sample (sketch, 7, 5); /* Too late, but not lost. */
  reading_free (sketch_expect (sketch, "10 sample 1\n20 sample 3\n30 sample 2\n30 sample 4\n"
                                       "5 sample 7\n40 sample 6\n50 sample 5\n"));
}

/* Spreads samples over the rings of some CPUs, which a recorder drains in turns. */
static char *
add_random_rounds (Sketch *sketch, GRand *random, guint n_samples)
{
  GString *expected = g_string_new (NULL);
  guint n_cpus = g_rand_int_range (random, 1, 9);
  g_autofree guint *cpus = g_new (guint, n_samples);
  guint drained[8] = { 0 };

  for (guint i = 0; i < n_samples; i++)
    {
      cpus[i] = g_rand_int_range (random, 0, (int) n_cpus);
      g_string_append_printf (expected, "%u sample %x\n", i + 1, i);
    }
  for (guint now = 0; drained[0] < n_samples; sketch_round (sketch))
    for (guint cpu = 0; cpu < n_cpus; cpu++)
      {
        now += g_rand_int_range (random, 0, 40);
        for (; drained[cpu] < MIN (now, n_samples); drained[cpu]++)
          if (cpus[drained[cpu]] == cpu)
            sketch_sample (sketch, drained[cpu], drained[cpu] + 1);
      }
  return g_string_free (expected, FALSE);
}

static void
test_random_rounds (Sketch *outer)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  for (int i = 0; i < 18; i++)
    {
      g_autoptr (Sketch) sketch = sketch_new (outer->big_endian);
      g_autofree char *expected = add_random_rounds (sketch, random, 400);

      add_basic_event (sketch);
      if (i % 3 != 0)
        sketch_compress (sketch, i % 3 == 1 ? HL_RECORD_COMPRESSED : HL_RECORD_COMPRESSED2,
                         g_rand_int_range (random, 5, 900));
      reading_free (sketch_expect (sketch, expected));
    }
}

static void
test_compressed_and_plain_records (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN), "");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 2 2 1 5");
  sketch_compress (sketch, HL_RECORD_COMPRESSED, 30);
  g_assert_cmpuint (sketch->records->len % 8, !=, 0);
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "2 w:7 w:7 1 2 2 6");

  g_autoptr (Reading) reading = sketch_expect (sketch, "1 sample 2 via 2 6\n2 sample 1 via 1 5\n");
  g_assert_cmpuint (reading->info->n_records[HL_RECORD_COMPRESSED], ==, 2);
  g_assert_cmpuint (reading->info->n_records[PERF_RECORD_SAMPLE], ==, 2);
}

static void
test_one_record_expands_to_megabytes (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  g_autoptr (GString) expected = g_string_new (NULL);

  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_STACK_USER), "");
  for (guint i = 1; i <= 40; i++)
    {
      sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 %u 60000 zeros:60000 8", i);
      g_string_append_printf (expected, "%u sample 1\n", i);
    }
  sketch_compress (sketch, HL_RECORD_COMPRESSED2, sketch->records->len);
  reading_free (sketch_expect (sketch, expected->str));
}

static void
save_records (const Sketch *sketch, const char *name)
{
  g_autoptr (GBytes) bytes = g_bytes_new (sketch->records->data, sketch->records->len);

  sketch_save (bytes, name);
  g_byte_array_set_size (sketch->records, 0);
}

static void
test_directory (Sketch *sketch)
{
  g_mkdir_with_parents (hl_test_path ("threads/kcore_dir"), 0700);
  save_records (sketch, "threads/data.0");
  sketch_sample (sketch, 1, 10);
  sketch_sample (sketch, 3, 30);
  sketch_compress (sketch, HL_RECORD_COMPRESSED, 20);
  save_records (sketch, "threads/data.1");
  sketch_sample (sketch, 2, 20);
  sketch_sample (sketch, 4, 40);
  sketch_compress (sketch, HL_RECORD_COMPRESSED, 20);
  save_records (sketch, "threads/data.12");
  sketch_words (sketch, sketch->records, "t:ffff~T~_text");
  save_records (sketch, "threads/kcore_dir/kallsyms");

  add_basic_event (sketch);
  sketch_feature (sketch, HL_FEATURE_DIR_FORMAT, "1");
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:app 0 0");
  g_autoptr (GBytes) file = sketch_as_file (sketch);
  const char *paths[] = { hl_test_path ("threads"), sketch_save (file, "threads/data") };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (Reading) reading = reading_new_for_path (paths[i]);

      g_assert_cmpstr (reading->records, ==,
                       "0 comm 7 app\n10 sample 1\n20 sample 2\n30 sample 3\n40 sample 4\n");
      g_assert_cmpstr (reading->info->damage, ==, NULL);
      g_assert_cmpuint (g_bytes_get_size (hl_reader_get_kallsyms (reading->reader)), ==, 12);
    }
}

static void
test_plain_file_named_data (Sketch *sketch)
{
  sketch_sample (sketch, 0xbad, 1);
  save_records (sketch, "data.1");
  add_basic_event (sketch);
  sketch_sample (sketch, 1, 2);

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (Reading) reading = reading_new_for_path (sketch_save (file, "data"));
  g_assert_cmpstr (reading->records, ==, "2 sample 1\n");
}

static void
test_packed (gconstpointer script)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *expected = add_random_rounds (sketch, random, 20000);

  add_basic_event (sketch);
  for (int as_pipe = 0; as_pipe < 2; as_pipe++)
    {
      g_autoptr (GBytes) bytes = as_pipe ? sketch_as_pipe (sketch) : sketch_as_file (sketch);

      hl_test_succeed ("sh", "-c", script, sketch_save (bytes, "plain"), hl_test_path ("packed"));
      g_autoptr (Reading) reading = reading_new_for_path (hl_test_path ("packed"));
      g_assert_cmpstr (reading->error, ==, NULL);
      g_assert_true (g_str_equal (reading->records, expected));
      g_assert_cmpstr (reading->info->damage, ==, NULL);
    }
}

static void
test_messages_after_the_last_record (Sketch *sketch)
{
  add_basic_event (sketch);
  sketch_sample (sketch, 1, 1);
  sketch_words (sketch, sketch->records, "t:[~perf~record:~Woken~up~1~times~to~write~data~]\n");
  reading_free (sketch_expect (sketch, "1 sample 1\n"));
}

/* Takes records until the reader would wait. */
static char *
read_until_caught_up (HlReader *reader, GCancellable *cancellable, GError **error)
{
  GString *lines = g_string_new (NULL);
  const HlRecord *record;

  while ((record = hl_reader_next (reader, cancellable, error)) != NULL
         && record->type != HL_RECORD_CAUGHT_UP)
    {
      g_autofree char *line = reading_describe_record (record);

      g_string_append (lines, line);
    }
  return g_string_free (lines, FALSE);
}

static void
test_live_pipe (Sketch *sketch)
{
  static const char *const batches[] = { "0 comm 7 app\n", "1 sample 1\n",
                                         "1000000000 sample 2\n" };
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  int ends[2];

  add_basic_event (sketch);
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:app 0 0");
  sketch_sample (sketch, 1, 1);
  sketch_sample (sketch, 2, 1000000000);
  sketch_round (sketch);

  g_autoptr (GBytes) bytes = sketch_as_pipe (sketch);
  g_assert_no_errno (pipe2 (ends, O_CLOEXEC));
  g_assert_no_errno (write (ends[1], g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)));

  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", ends[0]);
  g_autoptr (HlReader) reader = hl_reader_new_for_path (path, NULL, NULL);
  g_assert_true (hl_reader_is_stream (reader));

  /* A quiet recorder's round is shown without waiting for the next, and stopping keeps the rest. */
  for (gsize i = 0; i < G_N_ELEMENTS (batches); i++)
    {
      if (i == 2)
        g_cancellable_cancel (cancellable);

      g_autofree char *lines = read_until_caught_up (reader, cancellable, &error);
      g_assert_cmpstr (lines, ==, batches[i]);
    }
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  close (ends[0]);
  close (ends[1]);
}

static void
test_progress_and_cancel (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  guint n_read = 0;

  add_basic_event (sketch);
  for (guint i = 1; i <= 8000; i++)
    sketch_sample (sketch, 1, i);

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (HlReader) reader = hl_reader_new_for_path (sketch_save (file, "long"), NULL, NULL);
  while (hl_reader_next (reader, cancellable, &error) != NULL)
    if (++n_read == 2000)
      {
        g_assert_cmpfloat_with_epsilon (hl_reader_get_progress (reader), 0.25, 0.001);
        g_cancellable_cancel (cancellable);
      }
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (n_read, <, 4000);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  sketch_add_test ("/layouts/attr-sizes", test_attr_sizes);
  sketch_add_test ("/layouts/version-1", test_version_1);
  g_test_add_func ("/layouts/32-bit-big-endian", test_32_bit_big_endian_features);
  sketch_add_test ("/layouts/features", test_features);
  sketch_add_test ("/layouts/build-ids", test_build_ids);
  sketch_add_test ("/layouts/tracing-data", test_tracing_data);
  sketch_add_test ("/layouts/rounds", test_rounds);
  sketch_add_test ("/layouts/random-rounds", test_random_rounds);
  sketch_add_test ("/layouts/compressed-and-plain", test_compressed_and_plain_records);
  g_test_add_func ("/layouts/expands-to-megabytes", test_one_record_expands_to_megabytes);
  sketch_add_test ("/layouts/directory", test_directory);
  sketch_add_test ("/layouts/plain-file-named-data", test_plain_file_named_data);
  g_test_add_data_func ("/layouts/gzip", "gzip <\"$0\" >\"$1\"", test_packed);
  g_test_add_data_func ("/layouts/xz", "xz -0 <\"$0\" >\"$1\"", test_packed);
  g_test_add_data_func ("/layouts/gzip-members", "{ head -c 99 | gzip; gzip; } <\"$0\" >\"$1\"",
                        test_packed);
  g_test_add_data_func ("/layouts/xz-members", "{ head -c 99 | xz -0; xz -0; } <\"$0\" >\"$1\"",
                        test_packed);
  sketch_add_test ("/layouts/messages-at-the-end", test_messages_after_the_last_record);
  sketch_add_test ("/layouts/live-pipe", test_live_pipe);
  g_test_add_func ("/layouts/progress-and-cancel", test_progress_and_cancel);
  return g_test_run ();
}
