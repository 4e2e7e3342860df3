#include "query/charts/activity.h"
#include "query/describe.h"
#include "support/made-up.h"
#include "support/support.h"

#define MS ((guint64) HL_MADE_UP_PERIOD_NS)

static const HlQuery all;
static const HlActivitySpec roomy = { .max_buckets = 100, .max_lanes = 10 };

static const char busy[] = "editor/20/20;main 30\n"
                           "saver/20/22;save 5\n"
                           "shell/10/10;main 10\n"
                           "spell/20/21;check 20\n";

static const HlActivity *
make_activity (const char *profile, const HlQuery *query, HlActivitySpec spec)
{
  HlActivity *activity = hl_activity_new (analyze (profile, query), &spec);

  g_test_queue_destroy ((GDestroyNotify) hl_activity_free, activity);
  return activity;
}

/* A line "NAME SAMPLES" for each lane, indented by its depth. */
static const char *
list_lanes (const HlActivity *activity)
{
  GString *text = g_string_new (NULL);

  for (const HlLane *lane = activity->lanes; lane < activity->lanes + activity->n_lanes; lane++)
    g_string_append_printf (text, "%*s%s %g\n", lane->depth, "",
                            lane->place.keys != 0 ? lane->place.comm : "all", lane->total.samples);

  char *list = g_string_free (text, FALSE);
  g_test_queue_free (list);
  return list;
}

static void
test_lanes (void)
{
  g_assert_cmpstr (list_lanes (make_activity (busy, &all, roomy)), ==,
                   "all 65\n shell 10\n editor 55\n  editor 30\n  spell 20\n  saver 5\n");
  g_assert_cmpstr (list_lanes (make_activity ("app;main 3\n", &all, roomy)), ==, "app 3\n");
}

static void
test_the_busiest_get_the_room (void)
{
  const HlActivity *activity =
      make_activity (busy, &all, (HlActivitySpec){ .max_buckets = 100, .max_lanes = 3 });

  g_assert_cmpstr (list_lanes (activity), ==, "all 65\n editor 55\n  editor 30\n");
  g_assert_cmpuint (activity->n_hidden_lanes, ==, 3);
}

static void
test_obeys_filters_but_not_the_range (void)
{
  HlQuery query = { .from_ns = MS, .to_ns = 2 * MS };

  hl_query_add_filter (&query, HL_VIEW_FILTER_PID, "20", FALSE);
  g_assert_cmpstr (list_lanes (make_activity (busy, &query, roomy)), ==,
                   "editor 55\n editor 30\n spell 20\n saver 5\n");

  hl_query_add_filter (&query, HL_VIEW_FILTER_SYMBOL, "absent", FALSE);
  g_assert_cmpuint (make_activity (busy, &query, roomy)->n_lanes, ==, 0);
}

static void
test_zoom (void)
{
  HlActivitySpec spec = { 29 * MS, 38 * MS, 100, 10 };

  g_assert_cmpstr (list_lanes (make_activity (busy, &all, spec)), ==,
                   "all 9\n shell 2\n editor 7\n  editor 2\n  saver 5\n");
}

static void
test_buckets_hold_each_sample_at_its_time (void)
{
  for (guint max_buckets = 1; max_buckets < 200; max_buckets += 7)
    {
      const HlActivity *activity = make_activity (
          busy, &all, (HlActivitySpec){ .max_buckets = max_buckets, .max_lanes = 10 });
      const HlLane *shell = &activity->lanes[1];

      g_assert_cmpuint (activity->n_buckets, <=, max_buckets);
      g_assert_cmpuint (activity->from_ns + activity->n_buckets * activity->bucket_ns, >, 65 * MS);
      for (guint bucket = 0; bucket < activity->n_buckets; bucket++)
        {
          guint64 expected = 0;

          for (guint64 time_ns = 36 * MS; time_ns <= 45 * MS; time_ns += MS)
            expected += (time_ns - activity->from_ns) / activity->bucket_ns == bucket ? MS : 0;
          g_assert_cmpfloat (shell->periods[bucket], ==, expected);
          g_assert_cmpfloat (shell->peak, >=, expected);
          g_assert_cmpfloat (activity->lanes[0].periods[bucket], ==,
                             expected + activity->lanes[2].periods[bucket]);
        }
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/activity/lanes", test_lanes);
  g_test_add_func ("/activity/the-busiest-get-the-room", test_the_busiest_get_the_room);
  g_test_add_func ("/activity/obeys-filters-but-not-the-range",
                   test_obeys_filters_but_not_the_range);
  g_test_add_func ("/activity/zoom", test_zoom);
  g_test_add_func ("/activity/buckets-hold-each-sample-at-its-time",
                   test_buckets_hold_each_sample_at_its_time);
  return g_test_run ();
}
