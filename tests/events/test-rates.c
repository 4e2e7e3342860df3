#include "machine.h"
#include "query/counts.h"
#include "support/support.h"

typedef struct
{
  const char *event, *filter;
  HlCount count;
  const char *value, *rate, *note;
} Case;

#define EXACT(count)                                                                               \
  {                                                                                                \
    NULL, TRUE, count, FALSE, 100, 100                                                             \
  }

static void
test_rates (void)
{
  static const Case cases[] = {
    { "task-clock", NULL, EXACT (3000000000), "3.00 s", "1.50 CPUs in use", "" },
    { "cycles", NULL, EXACT (6000000000), "6000000000", "2.00 GHz", "" },
    { "instructions",
      NULL,
      { NULL, TRUE, 9000000000, TRUE, 100, 25 },
      "9000000000",
      "1.50 per cycle",
      "scaled: counted 25.0% of the time" },
    { "instructions:u", NULL, EXACT (800), "800", "400 per second", "" },
    { "instructions", "cpu == 0", EXACT (800), "800", "400 per second",
      "estimated: filtered by sampling" },
    { "branch-misses", NULL, EXACT (5), "5", "2.50% of branches", "" },
    { "branches", NULL, EXACT (200), "200", "100 per second", "" },
    { "LLC-load-misses", NULL, EXACT (1), "1", "20.00% of accesses", "" },
    { "LLC-loads", NULL, EXACT (5), "5", "2.50 per second", "" },
    { "imc/reads/", NULL, EXACT (10), "5.00 MiB", "2.50 MiB per second", "" },
    { "faults", "cpu == 0", EXACT (40), "40", "20 per second", "" },
    { "ref-cycles", NULL, { NULL, FALSE }, "not supported", "", "" },
    { "bus-cycles", NULL, { NULL, TRUE, 0, TRUE, 100, 0 }, "not counted", "", "" },
  };
  g_autoptr (HlEventSources) machine = machine_new (TRUE);
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();
  g_autoptr (GArray) counts = g_array_new (FALSE, FALSE, sizeof (HlCount));

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      hl_capture_spec_add_event (spec, cases[i].event, cases[i].filter);
      g_array_append_val (counts, cases[i].count);
      g_array_index (counts, HlCount, i).name = cases[i].event;
    }

  g_autoptr (GArray) rows = hl_count_rows_new (spec, machine, counts, 2);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const HlCountRow *row = &g_array_index (rows, HlCountRow, i);

      g_assert_cmpstr (row->value, ==, cases[i].value);
      g_assert_cmpstr (row->rate, ==, cases[i].rate);
      g_assert_cmpstr (row->note, ==, cases[i].note);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/rates", test_rates);
  return g_test_run ();
}
