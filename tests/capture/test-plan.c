/* The paths that need hardware, on made-up machines and with the kernel's refusals played in. */
#include "capture/kernel/event-set.h"
#include "capture/kernel/site.h"
#include "capture/tally.h"
#include "events/machine.h"

#include <errno.h>

static HlPlan *
plan_on (gboolean hybrid, HlOpenFlags flags, const char *line)
{
  g_autoptr (HlEventSources) machine = machine_new (hybrid);
  g_autoptr (GError) error = NULL;
  HlPlan *plan = hl_plan_new (test_spec ("%s", line), flags, machine, &error);

  g_assert_no_error (error);
  return plan;
}

static const struct perf_event_attr *
get_attr (const HlPlan *plan, guint event, guint part)
{
  return &plan->events[event].event->parts[part].attr;
}

static void
test_default_falls_back (void)
{
  g_autoptr (HlPlan) plan = plan_on (TRUE, 0, "-- true");

  g_assert_cmpuint (plan->events[0].event->n_parts, ==, 2);
  for (int precision = 3; precision >= 0; precision--)
    {
      g_assert_cmpuint (get_attr (plan, 0, 1)->type, ==, PERF_TYPE_HARDWARE);
      g_assert_cmpint (get_attr (plan, 0, 1)->precise_ip, ==, precision);
      g_assert_cmpuint (plan->fallbacks, ==, 0);
      g_assert_false (hl_plan_fall_back (plan, 0, EACCES));
      g_assert_true (hl_plan_fall_back (plan, 0, precision > 0 ? EOPNOTSUPP : ENOENT));
    }

  g_assert_cmpstr (plan->events[0].event->name, ==, "cpu-clock");
  g_assert_cmpuint (plan->events[0].event->n_parts, ==, 1);
  g_assert_cmpuint (get_attr (plan, 0, 0)->config, ==, PERF_COUNT_SW_CPU_CLOCK);
  g_assert_cmpuint (plan->fallbacks, ==, HL_FALLBACK_CLOCK);
  g_assert_false (hl_plan_fall_back (plan, 0, ENOENT));
}

static void
test_typed_events_stay (void)
{
  g_autoptr (HlPlan) plan = plan_on (FALSE, 0, "-e 'cycles:pp,{cycles,instructions}' -- true");

  g_assert_false (hl_plan_fall_back (plan, 0, EOPNOTSUPP));
  g_assert_false (hl_plan_fall_back (plan, 1, ENOENT));
  g_assert_false (hl_plan_fall_back (plan, 2, EINVAL));
}

static void
test_weak_group (void)
{
  g_autoptr (HlPlan) plan = plan_on (FALSE, 0, "-e '{cycles,instructions,branches}:W' -- true");

  g_assert_true (hl_plan_fall_back (plan, 2, EINVAL));
  for (guint i = 0; i < 3; i++)
    g_assert_cmpuint (plan->events[i].event->leader, ==, i);
  g_assert_cmpuint (plan->fallbacks, ==, HL_FALLBACK_UNGROUPED);
  g_assert_false (hl_plan_fall_back (plan, 2, EINVAL));
}

static guint64
get_printed_number (const char *printed, const char *member)
{
  g_autofree char *pattern = g_strdup_printf ("^  (?:{.*\\b%s\\b.*}|%s) +(\\w+)", member, member);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *number =
      g_regex_match (regex, printed, 0, &match) ? g_match_info_fetch (match, 1) : NULL;

  return number != NULL ? g_ascii_strtoull (number, NULL, 0) : 0;
}

static void
test_attrs_agree_with_perf (void)
{
  const char *const cases[] = {
    "-e cycles:u -F 500 --call-graph dwarf,8192",
    "-e instructions:k -c 100000 --call-graph fp",
    "-e branches:pp -c 1000 -b --call-graph fp",
  };

  if (!hl_test_need_root () || !hl_test_need_program ("perf"))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *line = g_strconcat (cases[i], " -- true", NULL);
      g_autofree char *command = g_strconcat ("perf record -vv -N -o /dev/null ", line, NULL);
      g_autoptr (HlTestRun) run = hl_test_run ("sh", "-c", command);
      g_autoptr (HlPlan) plan = plan_on (FALSE, HL_OPEN_ON_EXEC, line);
      const struct perf_event_attr *attr = get_attr (plan, 0, 0);

      /* The first attempt, before perf falls back. */
      g_assert_nonnull (strstr (run->err, "perf_event_attr:"));
      *strstr (strstr (run->err, "perf_event_attr:"), "-----") = '\0';

#define ASSERT_SAME(member)                                                                        \
  g_assert_cmpuint (attr->member, ==, get_printed_number (run->err, #member))
      ASSERT_SAME (type);
      ASSERT_SAME (config);
      ASSERT_SAME (sample_period);
      ASSERT_SAME (freq);
      ASSERT_SAME (inherit);
      ASSERT_SAME (enable_on_exec);
      ASSERT_SAME (exclude_user);
      ASSERT_SAME (exclude_kernel);
      ASSERT_SAME (precise_ip);
      ASSERT_SAME (sample_regs_user);
      ASSERT_SAME (sample_stack_user);
      g_assert_cmpint (
          attr->branch_sample_type == PERF_SAMPLE_BRANCH_ANY, ==,
          g_regex_match_simple ("branch_sample_type +ANY$", run->err, G_REGEX_MULTILINE, 0));
      g_assert_cmpint ((attr->sample_type & PERF_SAMPLE_PERIOD) != 0, ==,
                       strstr (run->err, "PERIOD") != NULL);
    }
}

static void
add_core_type (const char *name, const char *cpus)
{
  g_autofree char *script = g_strdup_printf ("mkdir -p pmus/%s/events; cd pmus/%s; echo 1 >type; "
                                             "echo %s >cpus; echo config=2 >events/misses",
                                             name, name, cpus);

  hl_test_succeed ("sh", "-c", script);
}

/* Both core types are really the kernel's software PMU, so they open and count page faults. */
static void
test_hybrid_opens_as_one (void)
{
  g_autoptr (HlEventSources) sources = hl_event_sources_new (hl_test_path ("pmus"), NULL);
  HlOpenRequest request = { test_spec ("-e '{misses,misses}' -t %d", getpid ()),
                            0,
                            -1,
                            sources,
                            NULL,
                            G_MAXUINT,
                            G_MAXUINT,
                            G_MAXSIZE };
  g_autoptr (GVariant) description = NULL;
  g_autoptr (GError) error = NULL;

  add_core_type ("cpu_core", "0");
  add_core_type ("cpu_atom", "1-8191");

  g_autoptr (HlEventSet) set = hl_event_set_open (&request, &description, &error);
  g_assert_no_error (error);

  g_autoptr (GVariant) events = g_variant_get_child_value (description, HL_DESCRIPTION_EVENTS);
  g_autoptr (GVariant) ids = g_variant_get_child_value (description, HL_DESCRIPTION_IDS);
  g_assert_cmpuint (g_variant_n_children (events), ==, 2);
  g_assert_cmpuint (g_variant_n_children (ids), ==, 2 * hl_event_set_get_rings (set)->len);
}

/* Stands in for a counter's descriptor. */
static void
add_reading (GArray *site, guint64 count, guint64 enabled_ns, guint64 running_ns)
{
  int ends[2];

  g_assert_no_errno (pipe (ends));
  g_assert_cmpint (write (ends[1], (guint64[]){ count, enabled_ns, running_ns }, 24), ==, 24);
  close (ends[1]);
  g_array_append_vals (site, &(HlDescriptor){ ends[0], -1, 0 }, 1);
}

static HlReading
read_site (const HlPlan *plan, GArray *site)
{
  HlReading reading = { 0 };

  hl_site_read (plan, site, &reading);
  for (guint i = 0; i < site->len; i++)
    close (g_array_index (site, HlDescriptor, i).fd);
  g_array_set_size (site, 0);
  return reading;
}

static void
test_multiplexed_counts (void)
{
  g_autoptr (HlPlan) plan = plan_on (TRUE, HL_OPEN_COUNTING, "-e cycles -- true");
  g_autoptr (GArray) site = g_array_new (FALSE, FALSE, sizeof (HlDescriptor));

  /* Between them, the core types saw all of the time. */
  add_reading (site, 700, 1000, 600);
  add_reading (site, 200, 1000, 400);
  HlReading whole = read_site (plan, site);
  g_assert_cmpuint (whole.count, ==, 900);
  g_assert_cmpuint (whole.running_ns, ==, whole.enabled_ns);

  add_reading (site, 300, 1000, 150);
  add_reading (site, 100, 1000, 100);
  HlReading quarter = read_site (plan, site);
  g_assert_cmpuint (quarter.count, ==, 1600);
  g_assert_cmpuint (quarter.running_ns, ==, 250);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/plan/default-falls-back", test_default_falls_back);
  g_test_add_func ("/plan/typed-events-stay", test_typed_events_stay);
  g_test_add_func ("/plan/weak-group", test_weak_group);
  g_test_add_func ("/plan/attrs-agree-with-perf", test_attrs_agree_with_perf);
  test_add_as_root ("/plan/hybrid-opens-as-one", test_hybrid_opens_as_one);
  g_test_add_func ("/plan/multiplexed-counts", test_multiplexed_counts);
  return g_test_run ();
}
