/* What each kind of record becomes. */
#include "perfdata/sketch.h"

#define IN_KERNEL "0xffffffffffffff80"
#define IN_USER "0xfffffffffffffe00"
#define DEFERRED "0xfffffffffffffd80"

static void
expect (const Sketch *sketch, const char *records)
{
  reading_free (sketch_expect (sketch, records));
}

static void
test_side_band (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS), "");
  sketch_record (sketch, PERF_RECORD_MMAP, USER, "w:7 w:7 0x1000 0x100 0 s:/old w:7 w:7 1");
  sketch_record (sketch, PERF_RECORD_MMAP2, USER,
                 "w:7 w:7 0x2000 0x100 0 w:8 w:1 42 0 w:5 w:2 s:/a~b w:7 w:7 2");
  sketch_record (
      sketch, PERF_RECORD_MMAP2, USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
      "w:7 w:7 0x3000 0x100 0 b:3 zeros:3 t:abcdefghijklmnopqrst w:5 w:2 s:/id w:7 w:7 3");
  sketch_record (sketch, PERF_RECORD_MMAP2, USER | PERF_RECORD_MISC_MMAP_DATA,
                 "w:7 w:7 0x4000 0x100 0 zeros:24 w:3 w:2 s:[heap] w:7 w:7 4");
  sketch_record (sketch, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
                 "w:7 w:8 s:longer.than.fifteen w:7 w:8 5");
  sketch_record (sketch, PERF_RECORD_FORK, 0, "w:9 w:7 w:10 w:8 6 w:7 w:8 6");
  sketch_record (sketch, PERF_RECORD_EXIT, 0, "w:9 w:7 w:10 w:8 7 w:9 w:10 7");
  sketch_record (sketch, PERF_RECORD_KSYMBOL, 0, "0x5000 w:0x20 h:1 h:1 s:bpf_prog w:7 w:7 8");
  sketch_record (sketch, PERF_RECORD_SWITCH, 0, "w:7 w:8 9");
  expect (sketch, "1 map 1000+100 /old\n"
                  "2 map 2000+100 /a b inode 42\n"
                  "3 map 3000+100 /id id abc/3\n"
                  "4 data 4000+100 [heap]\n"
                  "5 exec 8 longer.than.fifteen\n"
                  "6 fork 9/10 of 7/8\n"
                  "7 exit 9/10 of 7/8\n"
                  "8 ksymbol 5000+20 bpf_prog gone\n"
                  "9 switch 7/8\n");
}

static void
test_every_sample_field (Sketch *sketch)
{
  struct perf_event_attr attr =
      sketch_attr ((PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1 - PERF_SAMPLE_WEIGHT);

  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
  attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | HL_BRANCH_COUNTERS;
  attr.sample_regs_user = 0x5;
  attr.sample_regs_intr = 0x7;
  sketch_event (sketch, attr, "3");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER | HL_STACK_TOO_DEEP << HL_MISC_STACK_END_SHIFT,
                 "3 0x10 w:7 w:8 100 0xadd 3 3 w:2 w:0 50 " /* up to the period */
                 "1 1 2 0x10 0x20 w:4 t:raw! "              /* read, chain, raw */
                 "1 0 0xa 0xb 0 9 "                         /* one branch */
                 "2 11 12 16 t:stack...unused.. 8 "         /* registers and stack */
                 "21 22 23 2 0 0 0 24 25 26 27 0");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (HlReader) reader = hl_reader_new_for_path (sketch_save (file, "data.in"), NULL, NULL);
  const HlRecord *record = hl_reader_next (reader, NULL, NULL);
  const HlSampleRecord *sample = &record->sample;
  g_autofree char *line = reading_describe_record (record);
  const guint64 late[] = { sample->weight,        sample->data_src, sample->transaction,
                           sample->phys_addr,     sample->cgroup,   sample->data_page_size,
                           sample->code_page_size };

  g_assert_cmpstr (line, ==, "100 sample 10 x50 via 10 20\n");
  g_assert_cmpint (record->pid, ==, 7);
  g_assert_cmpint (record->tid, ==, 8);
  g_assert_cmpint (record->cpu, ==, 2);
  g_assert_cmphex (sample->addr, ==, 0xadd);
  g_assert_cmpuint (sample->id, ==, 3);
  g_assert_cmpmem (sample->raw, sample->raw_size, "raw!", 4);
  g_assert_cmpuint (sample->regs[0], ==, 11);
  g_assert_cmpuint (sample->regs[1], ==, 12);
  g_assert_cmpmem (sample->stack, sample->stack_size, "stack...", 8);
  g_assert_cmpint (sample->stack_end, ==, HL_STACK_TOO_DEEP);
  for (guint i = 0; i < G_N_ELEMENTS (late); i++)
    g_assert_cmpuint (late[i], ==, 21 + i);
}

static void
test_kernel_thread_has_no_user_part (Sketch *sketch)
{
  struct perf_event_attr attr =
      sketch_attr (BASIC_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);

  attr.sample_regs_user = 1;
  sketch_event (sketch, attr, "");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 1 2 5 8 0 8");
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL, "2 w:2 w:2 2 0 0");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (HlReader) reader = hl_reader_new_for_path (sketch_save (file, "data.in"), NULL, NULL);
  g_assert_nonnull (hl_reader_next (reader, NULL, NULL)->sample.regs);

  const HlSampleRecord *sample = &hl_reader_next (reader, NULL, NULL)->sample;
  g_assert_null (sample->regs);
  g_assert_cmpuint (sample->stack_size, ==, 0);
}

static void
test_fixed_period (Sketch *sketch)
{
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS);

  attr.sample_period = 20003;
  sketch_event (sketch, attr, "");
  sketch_sample (sketch, 1, 5);
  expect (sketch, "5 sample 1 x20003\n");
}

static void
test_events_by_id (Sketch *sketch)
{
  guint64 fields = BASIC_FIELDS | PERF_SAMPLE_ID | PERF_SAMPLE_CPU;

  sketch_event (sketch, sketch_attr (fields), "11 12");
  sketch_event (sketch, sketch_attr (fields), "21 22");
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:synthesized 0 0 0 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 w:7 w:7 1 22 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "2 w:7 w:7 2 12 0");
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:second w:7 w:7 3 21 0");
  expect (sketch, "0 comm 7 synthesized\n1 #1 sample 1\n2 sample 2\n3 #1 comm 7 second\n");
}

static void
test_layout_differs_by_event (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (PERF_SAMPLE_IDENTIFIER | BASIC_FIELDS | PERF_SAMPLE_CPU), "1");
  sketch_event (sketch,
                sketch_attr (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD), "2");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "1 0xa w:7 w:7 30 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "2 20 99");
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:b 10 2");
  sketch_record (sketch, PERF_RECORD_COMM, 0, "w:7 w:7 s:a w:7 w:7 25 0 1");
  expect (sketch, "10 #1 comm 7 b\n20 #1 sample 0 x99\n25 comm 7 a\n30 sample a\n");
}

static void
add_group (Sketch *sketch, guint64 read_format, gboolean inherit)
{
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID | PERF_SAMPLE_READ);

  attr.read_format = PERF_FORMAT_ID | read_format;
  attr.inherit = inherit;
  sketch_event (sketch, attr, "1 3");
  sketch_event (sketch, attr, "2 4");
}

static void
test_group_read (Sketch *sketch)
{
  add_group (sketch, PERF_FORMAT_GROUP | PERF_FORMAT_LOST | PERF_FORMAT_TOTAL_TIME_RUNNING, FALSE);
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xa w:7 w:7 1 1 2 999 100 1 0 40 2 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xb w:7 w:7 2 3 2 999 30 3 0 20 4 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xc w:7 w:8 3 1 2 999 250 1 0 40 2 0");

  g_autoptr (Reading) reading = sketch_expect (sketch, "1 sample a x100\n1 #1 sample a x40\n"
                                                       "2 sample b x30\n2 #1 sample b x20\n"
                                                       "3 sample c x150\n");
  g_assert_cmpuint (reading->info->n_records[PERF_RECORD_SAMPLE], ==, 3);
  g_assert_cmpuint (reading->events[1].n_samples, ==, 2);
}

static void
test_inherited_read (Sketch *sketch)
{
  add_group (sketch, PERF_FORMAT_TOTAL_TIME_ENABLED, TRUE);
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xa w:7 w:7 1 1 100 999 1");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xb w:7 w:8 2 1 130 999 1");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0xc w:7 w:7 3 1 110 999 1");
  expect (sketch, "1 sample a x100\n2 sample b x130\n3 sample c x10\n");
}

static void
test_branch_call_stack (Sketch *sketch)
{
  struct perf_event_attr attr =
      sketch_attr (BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);

  attr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX;
  sketch_event (sketch, attr, "");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER,
                 "0x15 w:7 w:7 1 3 " IN_USER " 0x15 0xbad 2 0 0x25 0x10 0 0x35 0x20 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL,
                 "0xf0 w:7 w:7 2 4 " IN_KERNEL " 0xf0 " IN_USER " 0x18 1 0 0x25 0x10 0");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0x15 w:7 w:7 3 3 " IN_USER " 0x15 0x2a 0 0");
  expect (sketch,
          "1 sample 15 via U 15 26 36\n2 sample f0 via K f0 U 18 26\n3 sample 15 via U 15 2a\n");
}

static void
test_plain_branches_are_no_stack (Sketch *sketch)
{
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS | PERF_SAMPLE_BRANCH_STACK);

  attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
  sketch_event (sketch, attr, "");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0x15 w:7 w:7 1 1 0x25 0x10 0");
  expect (sketch, "1 sample 15\n");
}

static void
test_branch_counters_of_a_group (Sketch *sketch)
{
  struct perf_event_attr attr =
      sketch_attr (BASIC_FIELDS | PERF_SAMPLE_ID | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT);

  sketch_event (sketch, attr, "1");
  attr.branch_sample_type = HL_BRANCH_COUNTERS;
  sketch_event (sketch, attr, "2");
  sketch_feature (sketch, HL_FEATURE_GROUP_DESC, "w:1 S:group w:0 w:2");
  sketch_record (sketch, PERF_RECORD_SAMPLE, USER, "0x15 w:7 w:7 1 1 1 0x25 0x10 0 5 77");

  g_autoptr (GBytes) file = sketch_as_file (sketch);
  g_autoptr (HlReader) reader = hl_reader_new_for_path (sketch_save (file, "data.in"), NULL, NULL);
  g_assert_cmpuint (hl_reader_next (reader, NULL, NULL)->sample.weight, ==, 77);
}

static void
add_deferred (Sketch *sketch, guint tid, guint time, guint cookie)
{
  sketch_record (sketch, PERF_RECORD_SAMPLE, KERNEL,
                 "0xf0 w:7 w:%u %u 4 " IN_KERNEL " 0xf0 " DEFERRED " %u", tid, time, cookie);
}

static void
test_deferred_chains (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN), "");
  add_deferred (sketch, 7, 1, 500);
  add_deferred (sketch, 8, 2, 500);
  add_deferred (sketch, 7, 3, 500);
  sketch_round (sketch);
  sketch_round (sketch);
  sketch_record (sketch, HL_RECORD_CALLCHAIN_DEFERRED, USER, "500 2 0x10 0x20 w:7 w:7 4");
  sketch_record (sketch, HL_RECORD_CALLCHAIN_DEFERRED, USER, "499 1 0xbad w:7 w:8 5");
  sketch_record (sketch, HL_RECORD_CALLCHAIN_DEFERRED, USER, "500 1 0x30 w:7 w:8 6");
  expect (
      sketch,
      "1 sample f0 via K f0 U 10 20\n3 sample f0 via K f0 U 10 20\n2 sample f0 via K f0 U 30\n");
}

static void
test_deferred_chains_that_never_come (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS | PERF_SAMPLE_CALLCHAIN), "");
  add_deferred (sketch, 7, 1, 500);
  add_deferred (sketch, 7, 2, 501);
  sketch_record (sketch, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, "w:7 w:7 s:new w:7 w:7 3");
  add_deferred (sketch, 7, 4, 502);
  sketch_record (sketch, PERF_RECORD_EXIT, 0, "w:7 w:1 w:7 w:1 5 w:7 w:7 5");
  add_deferred (sketch, 8, 6, 503);
  expect (sketch, "1 sample f0 via K f0 cut\n2 sample f0 via K f0 cut\n3 exec 7 new\n"
                  "4 sample f0 via K f0 cut\n5 exit 7/7 of 1/1\n6 sample f0 via K f0 cut\n");
}

static void
test_lost_and_throttled (Sketch *sketch)
{
  struct perf_event_attr attr = sketch_attr (BASIC_FIELDS);

  attr.read_format = PERF_FORMAT_LOST;
  sketch_event (sketch, attr, "");
  sketch_record (sketch, PERF_RECORD_LOST, 0, "1 30 w:7 w:7 1");
  sketch_record (sketch, PERF_RECORD_LOST_SAMPLES, 0, "2 w:7 w:7 2");
  sketch_record (sketch, PERF_RECORD_THROTTLE, 0, "3 1 1 w:7 w:7 3");
  sketch_record (sketch, PERF_RECORD_UNTHROTTLE, 0, "4 1 1 w:7 w:7 4");
  /* The recorder's totals: the 30 again with 5 more, and what a filter rejected. */
  sketch_record (sketch, PERF_RECORD_LOST_SAMPLES, 0, "35 0 0");
  sketch_record (sketch, PERF_RECORD_LOST_SAMPLES, HL_MISC_LOST_TO_FILTER, "1000 0 0");

  g_autoptr (Reading) reading = sketch_expect (sketch, "");
  g_assert_cmpuint (reading->info->n_lost, ==, 37);
  g_assert_cmpuint (reading->events[0].n_lost_samples, ==, 37);
  g_assert_cmpuint (reading->info->n_throttled, ==, 1);
}

static void
test_passed_over (Sketch *sketch)
{
  sketch_event (sketch, sketch_attr (BASIC_FIELDS), "");
  sketch_feature (sketch, 90, "1 2 3");
  sketch_feature (sketch, HL_FEATURE_HOSTNAME, "S:box");
  sketch_sample (sketch, 1, 1);
  sketch_record (sketch, HL_RECORD_AUXTRACE, 0, "80 0 0 0 0");
  sketch_words (sketch, sketch->records, "w:9 h:0 h:32 0xbad 0 0 zeros:48");
  sketch_record (sketch, 50, 0, "w:7 w:7 2");
  sketch_record (sketch, 100, 0, "1");
  sketch_record (sketch, 70000, 5, "1");
  sketch_sample (sketch, 2, 3);

  g_autoptr (Reading) reading = sketch_expect (sketch, "1 sample 1\n3 sample 2\n");
  g_assert_cmpuint (reading->info->n_aux_bytes, ==, 80);
  g_assert_cmpuint (reading->info->n_unknown_records, ==, 3);
  g_assert_cmpuint (reading->info->n_unknown_features, ==, 1);
  g_assert_cmpstr (reading->info->host, ==, "box");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  sketch_add_test ("/records/side-band", test_side_band);
  sketch_add_test ("/records/every-sample-field", test_every_sample_field);
  sketch_add_test ("/records/kernel-thread", test_kernel_thread_has_no_user_part);
  sketch_add_test ("/records/fixed-period", test_fixed_period);
  sketch_add_test ("/records/events-by-id", test_events_by_id);
  sketch_add_test ("/records/layout-differs-by-event", test_layout_differs_by_event);
  sketch_add_test ("/records/group-read", test_group_read);
  sketch_add_test ("/records/inherited-read", test_inherited_read);
  sketch_add_test ("/records/branch-call-stack", test_branch_call_stack);
  sketch_add_test ("/records/plain-branches", test_plain_branches_are_no_stack);
  sketch_add_test ("/records/branch-counters", test_branch_counters_of_a_group);
  sketch_add_test ("/records/deferred-chains", test_deferred_chains);
  sketch_add_test ("/records/deferred-chains-never-come", test_deferred_chains_that_never_come);
  sketch_add_test ("/records/lost-and-throttled", test_lost_and_throttled);
  sketch_add_test ("/records/passed-over", test_passed_over);
  return g_test_run ();
}
