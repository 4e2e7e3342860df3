#include "events/catalogue.h"
#include "events/name.h"
#include "events/syntax.h"
#include "machine.h"
#include "support/support.h"

#define EVENT(events, i) ((const HlEvent *) (events)->pdata[i])
#define ATTR(events, i) (&EVENT (events, i)->parts[0].attr)

/* A member of the first attr that perf prints; it leaves out those that are 0. */
static guint64
printed_member (const char *printed, const char *member)
{
  g_autofree char *pattern = g_strdup_printf ("^  (?:{ \\w+, )?%s(?: })? +(\\w+)", member);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  const char *start = strstr (printed, "perf_event_attr:");
  g_autoptr (GMatchInfo) match = NULL;

  g_assert_nonnull (start);
  if (!g_regex_match_full (regex, start, strstr (start, "\n---") - start, 0, 0, &match, NULL))
    return 0;

  g_autofree char *value = g_match_info_fetch (match, 1);
  return g_ascii_strtoull (value, NULL, 0);
}

static void
assert_like_perf (HlEventSources *machine, const char *text)
{
  g_autoptr (GPtrArray) events = machine_parse (machine, text, NULL);
  g_autofree char *sysfs = g_strconcat ("SYSFS_PATH=", hl_test_path ("sys"), NULL);
  g_autoptr (HlTestRun) perf =
      hl_test_run ("env", sysfs, "perf", "record", "-vv", "-B", "-N", "--no-bpf-event",
                   "--synth=no", "-e", text, "-o", hl_test_path ("perf.data"), "true");
  const struct perf_event_attr *attr = ATTR (events, 0);

  g_test_message ("%s", text);
#define ASSERT_SAME(member)                                                                        \
  g_assert_cmphex ((guint64) attr->member, ==, printed_member (perf->err, #member))
  ASSERT_SAME (type);
  ASSERT_SAME (config);
  ASSERT_SAME (config1);
  ASSERT_SAME (config2);
  ASSERT_SAME (bp_type);
  ASSERT_SAME (exclude_user);
  ASSERT_SAME (exclude_kernel);
  ASSERT_SAME (exclude_hv);
  ASSERT_SAME (exclude_host);
  ASSERT_SAME (exclude_guest);
  ASSERT_SAME (exclude_idle);
  ASSERT_SAME (precise_ip);
  ASSERT_SAME (pinned);
  ASSERT_SAME (exclusive);
  if (attr->sample_period != 0)
    {
      ASSERT_SAME (freq);
      g_assert_cmpuint (attr->sample_freq, ==, printed_member (perf->err, "sample_freq"));
    }
}

static void
test_like_perf (void)
{
  static const char *const texts[] = {
    "instructions",
    "instructions:u",
    "instructions:k",
    "instructions:h",
    "instructions:uk",
    "instructions:G",
    "instructions:H",
    "instructions:GH",
    "instructions:uG",
    "instructions:I",
    "instructions:p",
    "instructions:kpp",
    "instructions:ppp",
    "instructions:D",
    "instructions:e",
    "branch-instructions:W",
    "ref-cycles",
    "idle-cycles-backend",
    "faults:u",
    "cgroup-switches",
    "L1-dcache-load-misses",
    "LLC-misses",
    "dTLB-stores:u",
    "l1i-prefetch-miss",
    "branch-loads",
    "r1a8",
    "r1a8:kp",
    "mem:0x1000",
    "mem:0x1000:x",
    "mem:0x1000/2:w:u",
    "mem:4096:u",
    "{instructions:k,branches}:u",
    "{instructions:G,branches:p}:kp",
    "{instructions,branches:k}:D",
    "{instructions:p,branches}:pp",
    "{instructions,branches}:k",
    "instructions/period=1234/u",
    "instructions/freq=77/",
    "cpu/event=0xabc,umask=2,edge/k",
    "cpu/mem-loads,ldlat=31/pp",
    "cpu/config=0x10,config1=3,config2=4/",
    "cpu/r1a8/",
    "mem-loads:u",
  };
  g_autoptr (HlEventSources) machine = machine_new (FALSE);

  if (!hl_test_need_program ("perf"))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_like_perf (machine, texts[i]);
}

static void
test_lists_and_groups (void)
{
  g_autoptr (HlEventSources) machine = machine_new (FALSE);
  g_autoptr (GPtrArray) events = machine_parse (
      machine,
      "cpu-clock:u, cpu-clock:k,{cycles:W,cpu/event=1,umask=2/,branches:k}:SD,mem:8/8:w,"
      "faults/name='a,b/c',call-graph=fp,stack-size=100,max-stack=9/P",
      NULL);
  static const char *const names[] = { "cpu-clock:u",  "cpu-clock:k",
                                       "cycles:WSD",   "cpu/event=1,umask=2/SD",
                                       "branches:kSD", "mem:8/8:w",
                                       "a,b/c" };
  static const guint leaders[] = { 0, 1, 2, 2, 2, 5, 6 };

  g_assert_cmpuint (events->len, ==, G_N_ELEMENTS (names));
  for (guint i = 0; i < events->len; i++)
    {
      g_assert_cmpstr (EVENT (events, i)->name, ==, names[i]);
      g_assert_cmpuint (EVENT (events, i)->leader, ==, leaders[i]);
      g_assert_cmpint (EVENT (events, i)->weak, ==, leaders[i] == 2);
      g_assert_cmpint (EVENT (events, i)->sample_read, ==, leaders[i] == 2);
      g_assert_cmpint (ATTR (events, i)->pinned, ==, i == 2);
      g_assert_cmpint (EVENT (events, i)->max_precision, ==, i == 6);
    }
  g_assert_cmpint (EVENT (events, 6)->stack, ==, HL_EVENT_STACK_FP);
  g_assert_cmpuint (EVENT (events, 6)->stack_size, ==, 104);
  g_assert_cmpuint (ATTR (events, 6)->sample_max_stack, ==, 9);
}

static void
test_tracepoints (void)
{
  g_autoptr (HlEventSources) machine = machine_new (FALSE);
  g_autoptr (GPtrArray) events = machine_parse (
      machine, "sched:sched_switch,sched:sched_switch:k,probe:up,probe:up:u,cs:u,sched:*:k,cs:k",
      NULL);
  static const guint ids[] = { 300, 300, 302, 302, 303, 300, 301 };

  g_assert_cmpuint (events->len, ==, G_N_ELEMENTS (ids) + 1);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      g_assert_cmpuint (ATTR (events, i)->type, ==, PERF_TYPE_TRACEPOINT);
      g_assert_cmpuint (ATTR (events, i)->config, ==, ids[i]);
      g_assert_cmpint (ATTR (events, i)->exclude_kernel, ==, i == 3);
      g_assert_cmpint (ATTR (events, i)->exclude_user, ==, i == 1 || i >= 5);
    }
  g_assert_cmpstr (EVENT (events, 6)->name, ==, "sched:sched_wakeup:k");
  g_assert_cmpuint (ATTR (events, 7)->type, ==, PERF_TYPE_SOFTWARE);
}

static void
test_unreadable_tracefs (void)
{
  g_autoptr (HlEventSources) machine =
      hl_event_sources_new (hl_test_path ("none"), hl_test_path ("none"));
  g_autoptr (GPtrArray) unknown = machine_parse (machine, "a:b:k,a:*,probe:up", "anything == 1");

  for (guint i = 0; i < 3; i++)
    g_assert_true (EVENT (unknown, i)->unresolved);
  machine_assert_refuses (machine, &(Refusal){ "cylces:u", NULL, 0, "cycles" });
  machine_assert_refuses (machine, &(Refusal){ "a:b", "x == ", 5 });

  hl_event_sources_supply_tracepoints (machine, HL_TEST_ARGV ("a:b"));
  machine_assert_refuses (machine, &(Refusal){ "a:bb", NULL, 0, "a:b" });
  hl_event_sources_supply_format (machine, "a:b", "name: b\nID: 7\n");

  g_autoptr (GPtrArray) known = machine_parse (machine, "a:b", NULL);
  g_assert_false (EVENT (known, 0)->unresolved);
  g_assert_cmpuint (ATTR (known, 0)->config, ==, 7);
}

static void
test_hybrid (void)
{
  g_autoptr (HlEventSources) machine = machine_new (TRUE);
  g_autoptr (GPtrArray) events = machine_parse (
      machine, "instructions:u,LLC-misses,r3c,mem-loads,cpu_atom/instructions/,cpu-clock", NULL);
  static const guint64 expected[][4] = {
    { PERF_TYPE_HARDWARE, 0xa00000001, PERF_TYPE_HARDWARE, 0x400000001 },
    { PERF_TYPE_HW_CACHE, 0xa00010002, PERF_TYPE_HW_CACHE, 0x400010002 },
    { 10, 0x3c, 4, 0x3c },
    { 10, 0x1cd, 4, 0x1cd },
  };

  g_assert_cmpuint (events->len, ==, 6);
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    {
      g_assert_cmpuint (EVENT (events, i)->n_parts, ==, 2);
      for (guint j = 0; j < 2; j++)
        {
          const HlEventPart *part = &EVENT (events, i)->parts[j];

          g_assert_cmpstr (part->cpus, ==, j == 0 ? "8-15" : "0-7");
          g_assert_cmpuint (part->attr.type, ==, expected[i][2 * j]);
          g_assert_cmphex (part->attr.config, ==, expected[i][2 * j + 1]);
          g_assert_cmpint (part->attr.exclude_kernel, ==, i == 0);
        }
    }
  g_assert_cmpuint (EVENT (events, 4)->n_parts, ==, 1);
  g_assert_cmphex (ATTR (events, 4)->config, ==, 0xa00000001);
  g_assert_cmpuint (EVENT (events, 5)->n_parts, ==, 1);
  g_assert_null (EVENT (events, 5)->parts[0].cpus);
}

/* perf 6.1 ORs the two together. */
static void
test_term_overrides_alias (void)
{
  g_autoptr (HlEventSources) machine = machine_new (FALSE);
  g_autoptr (GPtrArray) events =
      machine_parse (machine, "cpu/mem-loads,ldlat=30/,cpu/open-ended,umask=2/", NULL);

  g_assert_cmpuint (ATTR (events, 0)->config1, ==, 30);
  g_assert_cmphex (ATTR (events, 1)->config, ==, 0x210);
}

static void
test_uncore (void)
{
  g_autoptr (HlEventSources) machine = machine_new (FALSE);
  g_autoptr (GPtrArray) events = machine_parse (machine, "imc/reads/", NULL);
  const HlEvent *event = EVENT (events, 0);

  g_assert_true (event->system_wide);
  g_assert_cmpuint (event->n_parts, ==, 2);
  g_assert_cmpuint (event->parts[1].attr.type, ==, 21);
  g_assert_cmpuint (event->parts[1].attr.config, ==, 4);
  g_assert_false (event->parts[1].attr.exclude_guest);
  g_assert_cmpfloat (event->scale, ==, 0.5);
  g_assert_cmpstr (event->unit, ==, "MiB");
}

static void
test_mistakes (void)
{
  static const Refusal refusals[] = {
    { "cylces", NULL, 0, "cycles" },
    { "cycles,cpu-clok:u", NULL, 7, "cpu-clock" },
    { "cpu-clok:u:k", NULL, 0, "cpu-clock" },
    { "sched:sched_swich", NULL, 0, "sched:sched_switch" },
    { "sched_switch", NULL, 0, "sched:sched_switch" },
    { "L1-icache-stores", NULL, 0, "L1-dcache-stores" },
    { "cycles:uK", NULL, 8, "k" },
    { "cycles:pppp", NULL, 10 },
    { "{cycles:pp}:pp", NULL, 12 },
    { "cycles:uu", NULL, 8 },
    { "cycles:", NULL, 7 },
    { "", NULL, 0 },
    { "cycles,", NULL, 7 },
    { "{}", NULL, 1 },
    { "{cycles", NULL, 7 },
    { "{cycles,{cs}}", NULL, 8 },
    { "{cycles,branches:D}", NULL, 17 },
    { "cpu/event=1", NULL, 11 },
    { "cpu/evnt=1/", NULL, 4, "event" },
    { "cpu/event=0x1000/", NULL, 10 },
    { "cpu/event=x/", NULL, 10 },
    { "imc/future=1/", NULL, 4 },
    { "cpu/open-ended/", NULL, 4 },
    { "cpuu/event=1/", NULL, 0, "cpu" },
    { "cycles/period=0/", NULL, 14 },
    { "cycles/call-graph=dwraf/", NULL, 18, "dwarf" },
    { "uprobe/config1=0x1000/", NULL, 0 },
    { "mem:", NULL, 4 },
    { "mem:1/9", NULL, 6 },
    { "mem:1:rwx", NULL, 6, "rw" },
  };
  g_autoptr (HlEventSources) machine = machine_new (FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    machine_assert_refuses (machine, &refusals[i]);
  g_assert_null (hl_event_sources_get_format (machine, "..:events/probe/up"));
}

static void
test_limits (void)
{
  g_autoptr (HlEventSources) machine = machine_new (FALSE);
  g_autoptr (GString) many = g_string_new ("cs");
  g_autofree char *long_text = g_strnfill (HL_MAX_EVENT_TEXT + 1, '{');

  for (guint i = 1; i < HL_MAX_EVENTS; i++)
    g_string_append (many, ",cs");

  g_autoptr (GPtrArray) events = machine_parse (machine, many->str, NULL);
  g_assert_cmpuint (events->len, ==, HL_MAX_EVENTS);
  machine_assert_refuses (machine, &(Refusal){ many->str, NULL, many->len - 2 });
  machine_assert_refuses (machine, &(Refusal){ long_text, NULL, HL_MAX_EVENT_TEXT });
}

static void
test_names_from_attrs (void)
{
  static const struct
  {
    struct perf_event_attr attr;
    const char *name;
  } cases[] = {
    { { .exclude_guest = 1 }, "cycles" },
    { { .type = PERF_TYPE_SOFTWARE }, "cpu-clock:HG" },
    { { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1, .exclude_hv = 1 }, "cpu-clock:u" },
    { { .config = 1, .exclude_kernel = 1, .exclude_hv = 1, .exclude_guest = 1 },
      "instructions:uH" },
    { { .config = 4ULL << 32, .precise_ip = 2 }, "cycles:pp" },
    { { .type = PERF_TYPE_HW_CACHE, .config = 0x10002, .exclude_guest = 1 }, "LLC-load-misses" },
    { { .type = PERF_TYPE_HW_CACHE, .config = 0xffffff, .exclude_guest = 1 }, "invalid-cache" },
    { { .type = PERF_TYPE_RAW, .config = 0x1a8, .exclude_guest = 1 }, "raw 0x1a8" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = hl_event_name_from_attr (&cases[i].attr);

      g_assert_cmpstr (name, ==, cases[i].name);
    }
}

static void
test_changing_modifiers (void)
{
  static const char *const cases[][3] = {
    { "cycles", "u", "cycles:u" },     { "cycles:kp", "", "cycles" },
    { "probe:up", "k", "probe:up:k" }, { "cpu/event=1/u", "pp", "cpu/event=1/pp" },
    { "mem:1:w:u", "k", "mem:1:w:k" }, { "{cs:k,faults}:u", "S", "{cs:k,faults}:S" },
  };
  g_autoptr (HlEventSources) machine = machine_new (FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = hl_syntax_dup_with_modifiers (machine, cases[i][0], cases[i][1]);

      g_assert_cmpstr (text, ==, cases[i][2]);
    }
}

static void
test_catalogue_names_parse (void)
{
  g_autoptr (HlEventSources) machine = machine_new (TRUE);
  g_autoptr (GPtrArray) catalogue = hl_catalogue_new (machine);
  guint n_of_kind[HL_EVENT_KIND_TRACEPOINT + 1] = { 0 };

  for (guint i = 0; i < catalogue->len; i++)
    {
      const HlCatalogueEntry *entry = catalogue->pdata[i];

      n_of_kind[entry->kind]++;
      g_assert_cmpstr (entry->description, !=, "");
      if (strstr (entry->name, "open-ended") == NULL)
        g_ptr_array_unref (machine_parse (machine, entry->name, NULL));
    }

  static const guint expected[] = { 10, 12, 32, 6, 4 };
  g_assert_cmpmem (n_of_kind, sizeof n_of_kind, expected, sizeof expected);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/grammar/like-perf", test_like_perf);
  g_test_add_func ("/grammar/lists-and-groups", test_lists_and_groups);
  g_test_add_func ("/grammar/tracepoints", test_tracepoints);
  g_test_add_func ("/grammar/unreadable-tracefs", test_unreadable_tracefs);
  g_test_add_func ("/grammar/hybrid", test_hybrid);
  g_test_add_func ("/grammar/term-overrides-alias", test_term_overrides_alias);
  g_test_add_func ("/grammar/uncore", test_uncore);
  g_test_add_func ("/grammar/mistakes", test_mistakes);
  g_test_add_func ("/grammar/limits", test_limits);
  g_test_add_func ("/grammar/names-from-attrs", test_names_from_attrs);
  g_test_add_func ("/grammar/changing-modifiers", test_changing_modifiers);
  g_test_add_func ("/grammar/catalogue-names-parse", test_catalogue_names_parse);
  return g_test_run ();
}
