#include "machine.h"
#include "support/support.h"

#include <sys/mman.h>
#include <sys/syscall.h>

static gboolean
matches (const char *text, HlFilterSample sample)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlFilter) filter = hl_filter_new_for_samples (text, NULL, &error);

  hl_test_offer_seed ("filters", text, strlen (text));
  g_assert_no_error (error);
  return hl_filter_matches (filter, &sample);
}

#define MATCHES(text, ...) matches (text, (HlFilterSample){ __VA_ARGS__ })

static void
test_comma_binds_looser (void)
{
  for (guint bits = 0; bits < 8; bits++)
    {
      guint a = bits & 1, b = bits >> 1 & 1, c = bits >> 2;

      g_assert_cmpint (MATCHES ("pid == 1 || tid == 1, cpu == 1", .pid = a, .tid = b, .cpu = c), ==,
                       (a || b) && c);
      g_assert_cmpint (MATCHES ("pid==1,tid==1||cpu==1", .pid = a, .tid = b, .cpu = c), ==,
                       a && (b || c));
    }
}

static void
test_terms (void)
{
  guint64 load = PERF_MEM_S (OP, LOAD) | PERF_MEM_S (LVLNUM, L2) | PERF_MEM_S (SNOOPX, FWD)
                 | PERF_MEM_S (TLB, L1) | PERF_MEM_S (TLB, MISS);

  g_assert_true (MATCHES ("ip > 0x7fffffffffffffff", .ip = G_MAXUINT64));
  g_assert_false (MATCHES ("period & 6", .period = 9));
  g_assert_true (
      MATCHES ("weight1 == 3, ins_lat == 2, retire_lat == 1", .weight = 0x1000200000003));
  g_assert_true (MATCHES ("mem_op == load, mem_lvl > l1, mem_snoop == fwd, mem_dtlb == l1_miss",
                          .data_src = load));
  g_assert_false (MATCHES ("mem_op == store || mem_snoop & hit", .data_src = load));
}

static void
test_where_clauses_run (void)
{
  g_autoptr (HlFilter) plain = hl_filter_new_for_samples ("addr > 1, cpu == 0", NULL, NULL);
  g_autoptr (HlFilter) mixed = hl_filter_new_for_samples ("uid == 1 || ip > 2, tid != 3", 0, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (hl_filter_needs_bpf (plain));
  g_assert_cmphex (hl_filter_get_sample_type (plain), ==, PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU);
  g_assert_true (hl_filter_needs_bpf (mixed));
  g_assert_cmphex (hl_filter_get_sample_type (mixed), ==, PERF_SAMPLE_TID);

  g_assert_true (hl_filter_check_recorded (plain, PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU, NULL));
  g_assert_false (hl_filter_check_recorded (mixed, G_MAXUINT64, NULL));
  g_assert_false (hl_filter_check_recorded (plain, PERF_SAMPLE_ADDR, &error));
  g_assert_cmpuint (hl_mistake_from_error (error)->offset, ==, 10);
}

static void
test_mistakes (void)
{
  static const Refusal refusals[] = {
    { "cpu-clock", "udi == 1", 0, "uid" },
    { "cpu-clock", "uid = 1", 4, "==" },
    { "cpu-clock", "uid 1", 4 },
    { "cpu-clock", "uid == -1", 7 },
    { "cpu-clock", "ip == 0x10000000000000000", 6 },
    { "cpu-clock", "uid == 1 && pid == 2", 9, "," },
    { "cpu-clock", "uid == 1 or pid == 2", 9, "||" },
    { "cpu-clock", "(uid == 1)", 0 },
    { "cpu-clock", "uid == 1,", 9 },
    { "cpu-clock", " ", 1 },
    { "cpu-clock", "mem_op == laod", 10, "load" },
    { "cpu-clock", "uid == 1 || weight > 2", 12 },
    { "cpu-clock", "weight > 1, weight1 > 2", 12 },
    { "cpu-clock", "cgroup > /", 7, "==" },
    { "cpu-clock", "cgroup == /no/such/group", 10 },
    { "sched:sched_switch", "prev_pdi == 1", 0, "prev_pid" },
    { "sched:sched_switch", "prev_comm == bash", 13, "\"bash\"" },
    { "sched:sched_switch", "prev_comm == \"bash", 18 },
    { "sched:sched_switch", "prev_comm > \"a\"", 10, "~" },
    { "sched:sched_switch", "prev_pid == \"1\"", 12 },
    { "sched:sched_switch", "flags == -1", 9 },
    { "sched:sched_switch", "flags == 1, prev_pid == 2", 10, "&&" },
    { "sched:sched_switch", "(flags == 1", 11 },
    { "sched:sched_switch", "flags == 1)", 10 },
    { "sched:sched_switch", "flags == 1 &&", 13 },
    { "cpu-clock,sched:sched_switch", "period > 1", 0, "prev_pid" },
  };
  g_autoptr (HlEventSources) machine = machine_new (FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    machine_assert_refuses (machine, &refusals[i]);
}

static void
test_message (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hl_filter_new_for_samples ("cpu == 1, pdi > 2", "cycles:u", &error));
  g_assert_cmpstr (error->message, ==,
                   "In the filter “cpu == 1, pdi > 2” of cycles:u, at column 11: Samples have no "
                   "term “pdi”. Did you mean “pid”?");
}

static void
test_limits (void)
{
  g_autoptr (HlEventSources) machine = machine_new (FALSE);
  g_autoptr (GString) many = g_string_new ("cpu<9");
  g_autofree char *long_text = g_strnfill (HL_MAX_FILTER_TEXT + 1, '(');

  for (guint i = 1; i < HL_MAX_FILTER_COMPARISONS; i++)
    g_string_append (many, ",cpu<9");
  g_assert_true (MATCHES (many->str, .cpu = 1));
  g_string_append (many, ",cpu<9");
  machine_assert_refuses (machine, &(Refusal){ "cycles", many->str, many->len - 5 });
  machine_assert_refuses (machine, &(Refusal){ "cycles", long_text, HL_MAX_FILTER_TEXT });
  machine_assert_refuses (machine, &(Refusal){ "probe:up", long_text, HL_MAX_FILTER_TEXT });
}

static int
open_on_self (struct perf_event_attr attr)
{
  int fd = syscall (SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

  g_assert_no_errno (fd);
  return fd;
}

/* What is accepted here, the kernel accepts, and the other way round. */
static void
test_tracepoint_filters_like_kernel (void)
{
  static const char *const texts[] = {
    "prev_pid == 1",
    "prev_pid>=-1",
    "prev_pid == 0x10",
    "prev_pid == 010",
    "prev_pid == 09",
    "prev_pid == 1x",
    "prev_pid = 1",
    "prev_pid ~ 1",
    "prev_pid",
    "prev_state & 3",
    "prev_comm == \"a b\"",
    "prev_comm ~ 'a*'",
    "prev_comm == a",
    "prev_comm == 1",
    "prev_comm < \"a\"",
    "comm != \"x\" && cpu == 0",
    "common_pid != 0",
    "nothing == 1",
    "!(prev_pid == 1 || (next_pid == 2 && !prev_prio < 3))",
    "((prev_pid == 1)",
    "prev_pid == 1)",
    "prev_pid == 1 | next_pid == 2",
    "prev_pid == 1 next_pid == 2",
    "()",
    "common_type == -1",
  };

  if (!hl_test_need_root ())
    return;

  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  g_autoptr (GPtrArray) events = machine_parse (sources, "sched:sched_switch", NULL);
  const HlEvent *event = events->pdata[0];
  const char *format = hl_event_sources_get_format (sources, event->tracepoint);
  int keeps_tracepoint_registered = open_on_self (event->parts[0].attr);

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (HlFilter) filter = hl_filter_new_for_tracepoint (texts[i], NULL, format, NULL);
      int fd = open_on_self (event->parts[0].attr);

      hl_test_offer_seed ("filters", texts[i], strlen (texts[i]));
      g_test_message ("%s", texts[i]);
      g_assert_cmpint (filter != NULL, ==,
                       syscall (SYS_ioctl, fd, PERF_EVENT_IOC_SET_FILTER, texts[i]) == 0);
      close (fd);
    }
  close (keeps_tracepoint_registered);
}

#define N_PAGES 16

static char *
dup_random_filter (const char *pages, gsize page_size)
{
  static const char *const operators[] = { "==", "!=", "<", "<=", ">", ">=" };
  GString *text = g_string_new (NULL);

  g_string_printf (text, "pid == %d, tid == %d, addr >= %p, addr < %p", getpid (), gettid (), pages,
                   pages + N_PAGES * page_size);
  for (int i = g_test_rand_int_range (1, 5); i > 0; i--)
    g_string_append_printf (text, "%s addr %s %p", i % 2 && g_test_rand_bit () ? "," : " ||",
                            operators[g_test_rand_int_range (0, G_N_ELEMENTS (operators))],
                            pages + g_test_rand_int_range (0, N_PAGES) * page_size);
  g_string_append_printf (text, ", addr < %p, addr & %#zx", pages + N_PAGES * page_size,
                          g_test_rand_int_range (1, 8) * page_size);
  return g_string_free (text, FALSE);
}

/* Page faults at known addresses: the BPF program and the test in user space must agree. */
static void
test_bpf_like_user_space (void)
{
  gsize page_size = getpagesize ();
  guint64 n_passed = 0;

  if (!hl_test_need_root ())
    return;
  for (guint round = 0; round < 100; round++)
    {
      char *pages = mmap (NULL, N_PAGES * page_size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      g_autofree char *text = dup_random_filter (pages, page_size);
      g_autoptr (HlFilter) filter = hl_filter_new_for_samples (text, "faults", NULL);
      struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof attr,
                                      PERF_COUNT_SW_PAGE_FAULTS_MIN };
      g_autoptr (GError) error = NULL;
      guint64 expected = 0;

      hl_filter_prepare_counter (filter, &attr);

      int fd = open_on_self (attr);
      hl_filter_attach_counter (filter, fd, -1, &error);
      g_assert_no_error (error);
      for (char *page = pages; page < pages + N_PAGES * page_size; page += page_size)
        {
          HlFilterSample sample = { .pid = getpid (), .tid = gettid (), .addr = (guintptr) page };

          *(volatile char *) page = 1;
          expected += hl_filter_matches (filter, &sample);
        }
      g_assert_cmpuint (hl_filter_read_count (filter), ==, expected);
      n_passed += expected;
      close (fd);
      munmap (pages, N_PAGES * page_size);
    }
  g_assert_cmpuint (n_passed, >, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/filters/comma-binds-looser", test_comma_binds_looser);
  g_test_add_func ("/filters/terms", test_terms);
  g_test_add_func ("/filters/where-clauses-run", test_where_clauses_run);
  g_test_add_func ("/filters/mistakes", test_mistakes);
  g_test_add_func ("/filters/message", test_message);
  g_test_add_func ("/filters/limits", test_limits);
  g_test_add_func ("/filters/tracepoint-like-kernel", test_tracepoint_filters_like_kernel);
  g_test_add_func ("/filters/bpf-like-user-space", test_bpf_like_user_space);
  return g_test_run ();
}
