/* simpleperf's own records and features, as far as the names that a user sees. */
#include "perfdata/sketch.h"

#define IN_KERNEL "0xffffffffffffff80"
#define IN_USER "0xfffffffffffffe00"

static Sketch *
new_sketch (void)
{
  Sketch *sketch = sketch_new (FALSE);

  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN), "1");
  sketch_feature (sketch, HL_FEATURE_ARCH, "S:aarch64");
  sketch_feature (sketch, HL_FEATURE_SIMPLEPERF_META, "z:simpleperf_version z:1.0");
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:app 0 0");
  sketch_record (sketch, PERF_RECORD_MMAP, KERNEL, "w:-1 w:0 0 -1 0 s:[kernel.kallsyms] 0 0");
  return sketch;
}

static void
add_map (Sketch *sketch, guint start, guint file_offset, guint prot, const char *path)
{
  sketch_record (sketch, PERF_RECORD_MMAP2, USER | (prot & 4 ? 0 : PERF_RECORD_MISC_MMAP_DATA),
                 "w:7 w:7 %u 0x1000 %u zeros:24 w:%u w:2 s:%s 0 0", start, file_offset, prot, path);
}

/* The frame of the stack's outermost end is left out, as it may be [truncated]. */
static void
expect_stack (const Sketch *sketch, const char *frames)
{
  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autofree char *folded =
      hl_test_output (HL_TEST_CLI, "export", "-i", sketch_save (file, "perf.data"));
  g_autoptr (GString) line = g_string_new (folded);

  g_string_replace (line, ";[truncated]", "", 1);
  g_assert_cmpstr (line->str, ==, frames);
}

/* Puts the size in front of a file's entry. */
static void
add_file (Sketch *sketch, guint feature, const char *words)
{
  g_autoptr (GByteArray) entry = g_byte_array_new ();

  sketch_words (sketch, entry, "%s", words);
  g_autofree char *sized = g_strdup_printf ("w:%u %s", entry->len, words);
  sketch_feature (sketch, feature, sized);
}

static void
test_plain_symbols (void)
{
  g_autoptr (Sketch) sketch = new_sketch ();

  add_file (sketch, HL_FEATURE_SIMPLEPERF_FILES,
            "z:[kernel.kallsyms] w:0 0 w:1 0xffffff8000001000 w:0x10 z:el0_svc");
  add_file (sketch, HL_FEATURE_SIMPLEPERF_FILES,
            "z:/system/old.so w:2 0x400 w:1 0x410 w:0x10 z:_Z3oldv");
  add_file (sketch, HL_FEATURE_SIMPLEPERF_FILES,
            "z:/system/new.so w:2 0x9000 w:2 0x9120 w:0x10 z:first 0x9110 w:0x10 z:before 0x8000");
  add_map (sketch, 0x10000, 0, 5, "/system/old.so");
  add_map (sketch, 0x20000, 0x8000, 5, "/system/new.so");

  /* The caller's address is the first of its function, which only an adjusted one can be. */
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL,
                 "0xffffff8000001004 w:7 w:7 1 5 " IN_KERNEL " 0xffffff8000001004 " IN_USER
                 " 0x10014 0x20120");
  expect_stack (sketch, "app;first;old;el0_svc 1\n");
}

static void
test_protobuf_symbols (void)
{
  g_autoptr (Sketch) sketch = new_sketch ();

  /* Path, type, address of the code, a symbol of 16 bytes, and the details of its type. */
  add_file (sketch, HL_FEATURE_SIMPLEPERF_FILES2,
            "b:0x0a b:5 t:/a.so b:0x10 b:2 b:0x18 b:0x40 b:0x22 b:9 b:8 b:0x50 b:0x10 b:16 b:0x1a "
            "b:3 t:elf b:0x32 b:2 b:8 b:0x20");
  add_file (sketch, HL_FEATURE_SIMPLEPERF_FILES2,
            "b:0x0a b:5 t:/b.dx b:0x10 b:3 b:0x22 b:10 b:8 b:0x90 b:0x20 b:0x10 b:16 b:0x1a b:3 "
            "t:dex b:0x2a b:0");
  add_file (sketch, HL_FEATURE_SIMPLEPERF_FILES2,
            "b:0x0a b:5 t:cache b:0x10 b:2 b:0x22 b:11 b:8 b:0x80 b:0x80 b:0x0c b:0x10 b:16 b:0x1a "
            "b:3 t:jit b:0x32 b:0");
  add_map (sketch, 0x10000, 0, 5, "/a.so");
  add_map (sketch, 0x20000, 0x1000, 1, "/b.dx"); /* Bytecode is data to the kernel. */
  add_map (sketch, 0x30000, 0x700, 0x4005, "cache");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER,
                 "0x10034 w:7 w:7 1 4 " IN_USER " 0x10034 0x20014 0x30004");
  expect_stack (sketch, "app;jit;dex;elf 1\n");
}

#define KALLSYMS "t:ffffff8000001000~T~do_idle\nffffff8000002000~T~next\n"
#define IDLE_SAMPLE "0xffffff8000001004 w:7 w:7 1 0"

static void
test_kallsyms_in_a_long_record (void)
{
  g_autoptr (Sketch) sketch = new_sketch ();

  sketch_words (sketch, sketch->records, "w:%d h:1 h:64 w:51 " KALLSYMS " zeros:65537",
                HL_RECORD_SIMPLEPERF_KALLSYMS);
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL, IDLE_SAMPLE);
  expect_stack (sketch, "app;do_idle 1\n");
}

static void
test_kallsyms_in_pieces (void)
{
  g_autoptr (Sketch) sketch = new_sketch ();

  sketch_record (sketch, HL_RECORD_SIMPLEPERF_SPLIT, 0, "w:%d h:0 h:63 w:51",
                 HL_RECORD_SIMPLEPERF_KALLSYMS);
  sketch_record (sketch, HL_RECORD_SIMPLEPERF_SPLIT, 0, KALLSYMS);
  sketch_record (sketch, HL_RECORD_SIMPLEPERF_SPLIT_END, 0, " ");
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL, IDLE_SAMPLE);
  expect_stack (sketch, "app;do_idle 1\n");
}

static void
test_late_ids_names_and_initial_maps (void)
{
  g_autoptr (Sketch) sketch = sketch_new (FALSE);
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID);

  sketch_event (sketch, attr, "1");
  attr.type = PERF_TYPE_TRACEPOINT;
  sketch_event (sketch, attr, "2");
  sketch_feature (sketch, HL_FEATURE_SIMPLEPERF_META,
                  "z:event_type_info z:cpu-clock,1,0\nsched:sched_switch,2,47");
  sketch_feature (sketch, HL_FEATURE_SIMPLEPERF_INITIAL_MAPS, "w:3 h:0 h:48 w:7 w:7 s:app 0 0 0");
  sketch_record (sketch, HL_RECORD_SIMPLEPERF_EVENT_IDS, 0, "1 1 55");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xa w:7 w:7 1 55");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (Reading) reading = reading_new_for_file (file);
  g_assert_cmpstr (reading->records, ==, "0 comm 7 app\n1 #1 sample a\n");
  g_assert_cmpstr (reading->events[1].name, ==, "sched:sched_switch");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/simpleperf/plain-symbols", test_plain_symbols);
  g_test_add_func ("/simpleperf/protobuf-symbols", test_protobuf_symbols);
  g_test_add_func ("/simpleperf/kallsyms-long-record", test_kallsyms_in_a_long_record);
  g_test_add_func ("/simpleperf/kallsyms-in-pieces", test_kallsyms_in_pieces);
  g_test_add_func ("/simpleperf/late-ids", test_late_ids_names_and_initial_maps);
  return g_test_run ();
}
