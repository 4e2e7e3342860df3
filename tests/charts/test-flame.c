#include "query/charts/flame.h"
#include "query/describe.h"
#include "support/made-up.h"
#include "support/support.h"

#include <math.h>

static const HlQuery all;

static const char walks[] = "app;main;walk;walk;leaf 4\n"
                            "app;main;walk;visit 2\n"
                            "app;main;leaf 1\n"
                            "app;main 1\n";

static const HlFlame *
make_flame (HlAnalysis *analysis, HlKeys keys, HlFlameSpec spec)
{
  HlTree *tree = hl_tree_get (analysis, keys | HL_KEY_DSO | HL_KEY_SYMBOL, FALSE);
  HlFlame *flame = hl_flame_new (tree, &spec);

  g_test_queue_destroy ((GDestroyNotify) hl_flame_free, flame);
  return flame;
}

/* A line for each level, with "NAME LEFT+WIDTH" in eighths for each box. */
static const char *
draw (const HlFlame *flame)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < flame->n_boxes; i++)
    {
      const HlFlameBox *box = &flame->boxes[i];

      if (i > 0)
        g_string_append (text, box->depth > box[-1].depth ? "\n" : " ");
      g_string_append_printf (text, "%s%s %g+%g", box->matches ? "*" : "",
                              hl_flame_box_get_name (box, HL_NAME_PLAIN), box->x * 8,
                              box->width * 8);
    }

  char *drawing = g_string_free (text, FALSE);
  g_test_queue_free (drawing);
  return drawing;
}

static const HlFlameBox *
find_box (const HlFlame *flame, const char *name)
{
  for (guint i = 0; i < flame->n_boxes; i++)
    if (g_str_equal (hl_flame_box_get_name (&flame->boxes[i], HL_NAME_PLAIN), name))
      return &flame->boxes[i];
  g_error ("no box is called %s", name);
}

static guint32
get_color (const HlFlame *flame, const char *name)
{
  return hl_flame_get_color (flame, find_box (flame, name), FALSE);
}

static void
test_layout (void)
{
  const HlFlame *flame = make_flame (analyze (walks, &all), 0, (HlFlameSpec){ 0 });

  g_assert_cmpstr (draw (flame), ==,
                   "all 0+8\nmain 0+8\nleaf 0+1 walk 1+6\nvisit 1+2 walk 3+4\nleaf 3+4");
  g_assert_cmpuint (flame->n_levels, ==, 5);
  g_assert_true (hl_flame_get_box_at (flame, 3, 0.2) == find_box (flame, "visit"));
  g_assert_null (hl_flame_get_box_at (flame, 2, 0.9));
}

static void
test_commands (void)
{
  HlAnalysis *analysis = analyze ("make;main 2\ncc;main 6\n", &all);

  g_assert_cmpstr (draw (make_flame (analysis, HL_KEY_COMM, (HlFlameSpec){ 0 })), ==,
                   "all 0+8\ncc 0+6 make 6+2\nmain 0+6 main 6+2");
}

static void
test_no_samples (void)
{
  HlQuery nothing = { 0 };

  hl_query_add_filter (&nothing, HL_VIEW_FILTER_COMM, "other", FALSE);
  g_assert_cmpuint (make_flame (analyze (walks, &nothing), 0, (HlFlameSpec){ 0 })->n_boxes, ==, 0);
}

static void
test_limits (void)
{
  HlAnalysis *analysis = analyze (walks, &all);

  g_assert_cmpstr (draw (make_flame (analysis, 0, (HlFlameSpec){ .min_width = 0.2 })), ==,
                   "all 0+8\nmain 0+8\nwalk 0+6\nvisit 0+2 walk 2+4\nleaf 2+4");
  g_assert_cmpstr (draw (make_flame (analysis, 0, (HlFlameSpec){ .percent_limit = 60 })), ==,
                   "all 0+8\nmain 0+8\nwalk 0+6");
}

static void
test_zoom_outlasts_a_change_of_query (void)
{
  HlAnalysis *analysis = analyze (walks, &all);
  HlFlameSpec spec = { find_box (make_flame (analysis, 0, (HlFlameSpec){ 0 }), "visit")->id };
  HlSnapshot *snapshot = analysis->sides[HL_SIDE_CURRENT].snapshot;
  HlQuery late = { .from_ns = 6 * HL_MADE_UP_PERIOD_NS, .to_ns = 9 * HL_MADE_UP_PERIOD_NS };
  HlQuery early = { .from_ns = 1, .to_ns = 3 * HL_MADE_UP_PERIOD_NS };
  g_autoptr (HlAnalysis) with = hl_analysis_new (analysis->analyzer, snapshot, NULL, &late);
  g_autoptr (HlAnalysis) without = hl_analysis_new (analysis->analyzer, snapshot, NULL, &early);
  const HlFlame *zoomed = make_flame (with, 0, spec);

  g_assert_cmpstr (draw (zoomed), ==, "all 0+8\nmain 0+8\nwalk 0+8\nvisit 0+8");
  g_assert_true (hl_flame_get_box_by_id (zoomed, spec.zoom_id) == &zoomed->boxes[zoomed->zoom]);
  g_assert_cmpuint (make_flame (without, 0, spec)->zoom, ==, 0);
}

static void
test_search_counts_each_sample_once (void)
{
  HlAnalysis *analysis = analyze (walks, &all);
  const HlFlame *flame = make_flame (analysis, 0, (HlFlameSpec){ .search = "WAL" });

  g_assert_cmpstr (draw (flame), ==,
                   "all 0+8\nmain 0+8\nleaf 0+1 *walk 1+6\nvisit 1+2 *walk 3+4\nleaf 3+4");
  g_assert_cmpfloat (flame->matched.samples, ==, 6);

  flame = make_flame (analysis, 0, (HlFlameSpec){ .search = "leaf", .min_width = 0.9 });
  g_assert_cmpfloat (flame->matched.period, ==, 5 * HL_MADE_UP_PERIOD_NS);
}

static void
test_colors_follow_class_and_name (void)
{
  const HlFlame *flame = make_flame (analyze ("app;main;libc.so.6!read;kernel!vfs_read 1\n", &all),
                                     0, (HlFlameSpec){ 0 });
  const HlFlame *other =
      make_flame (analyze ("app;start;libc.so.6!read 5\n", &all), 0, (HlFlameSpec){ 0 });

  g_assert_cmpint (hl_flame_box_get_class (find_box (flame, "all")), ==, HL_FLAME_OTHER);
  g_assert_cmpint (hl_flame_box_get_class (find_box (flame, "main")), ==, HL_FLAME_PROGRAM);
  g_assert_cmpint (hl_flame_box_get_class (find_box (flame, "read")), ==, HL_FLAME_LIBRARY);
  g_assert_cmpint (hl_flame_box_get_class (find_box (flame, "vfs_read")), ==, HL_FLAME_KERNEL);
  g_assert_cmphex (get_color (flame, "read"), ==, get_color (other, "read"));
}

static void
test_comparison (void)
{
  g_autoptr (HlSnapshot) after = hl_test_snapshot_new ("app;main;grew 300\napp;main;same 104\n");
  g_autoptr (HlSnapshot) before =
      hl_test_snapshot_new ("app;main;grew 100\napp;main;same 96\napp;main;went 200\n");
  HlAnalysis *analysis = analyze_snapshots (after, before, &all);
  const HlFlame *flame = make_flame (analysis, 0, (HlFlameSpec){ 0 });

  g_assert_cmpstr (draw (flame), ==, "all 0+8\nmain 0+8\ngrew 0+4 same 4+2 went 6+2");
  g_assert_cmphex (get_color (flame, "grew"), ==, hl_flame_change_get_color (2 / 3.0, FALSE));
  g_assert_cmphex (get_color (flame, "same"), ==, hl_flame_change_get_color (0, FALSE));
  g_assert_cmphex (get_color (flame, "went"), ==, hl_flame_change_get_color (-1, FALSE));
}

static double
get_luminance (guint32 color)
{
  static const double shares[] = { 0.0722, 0.7152, 0.2126 };
  double luminance = 0;

  for (guint i = 0; i < G_N_ELEMENTS (shares); i++)
    luminance += shares[i] * pow (((color >> 8 * i & 0xff) / 255.0 + 0.055) / 1.055, 2.4);
  return luminance;
}

static void
assert_legible (guint32 color, gboolean dark)
{
  double luminance = get_luminance (color) + 0.05;

  g_assert_cmpfloat (dark ? 1.05 / luminance : luminance / 0.05, >=, 4.5);
}

static void
test_text_has_contrast (void)
{
  for (gboolean dark = FALSE; dark <= TRUE; dark++)
    {
      for (HlFlameClass code_class = 0; code_class < HL_N_FLAME_CLASSES; code_class++)
        assert_legible (hl_flame_class_get_color (code_class, dark), dark);
      for (int tenths = -10; tenths <= 10; tenths++)
        assert_legible (hl_flame_change_get_color (tenths / 10.0, dark), dark);
    }
}

static char *
make_up_profile (void)
{
  GString *text = g_string_new (NULL);

  for (int line = g_test_rand_int_range (1, 40); line > 0; line--)
    {
      g_string_append (text, "app");
      for (int depth = g_test_rand_int_range (1, 7); depth > 0; depth--)
        g_string_append_printf (text, ";f%d", g_test_rand_int_range (0, 4));
      g_string_append_printf (text, " %d\n", g_test_rand_int_range (1, 9));
    }
  return g_string_free (text, FALSE);
}

static void
assert_boxes_nest (const HlFlame *flame)
{
  for (const HlFlameBox *box = flame->boxes + 1; box < flame->boxes + flame->n_boxes; box++)
    {
      const HlFlameBox *parent = &flame->boxes[box->parent];

      g_assert_cmpuint (box->depth, ==, parent->depth + 1);
      g_assert_cmpfloat (box->x, >=, parent->x);
      g_assert_cmpfloat (box->x + box->width, <=, parent->x + parent->width + 1e-9);
      g_assert_true (box[-1].depth < box->depth || box[-1].x + box[-1].width <= box->x + 1e-9);
      g_assert_true (hl_flame_get_box_by_id (flame, box->id) == box);
    }
}

static void
test_agrees_with_the_table (void)
{
  for (int round = 0; round < 30; round++)
    {
      g_autofree char *profile = make_up_profile ();
      HlAnalysis *analysis = analyze (profile, &all);
      const HlTable *table = make_table (analysis, FUNCTIONS);

      for (const HlRow *row = table->rows; row < table->rows + table->n_rows; row++)
        {
          HlFlameSpec spec = { .search =
                                   hl_function_get_name (row->place->function, HL_NAME_PLAIN) };
          const HlFlame *flame = make_flame (analysis, 0, spec);
          double self = 0;

          assert_boxes_nest (flame);
          for (guint i = 0; i < flame->n_boxes; i++)
            self += flame->boxes[i].matches * flame->boxes[i].costs[HL_SIDE_CURRENT].self.samples;
          g_assert_cmpfloat (self, ==, row->costs[HL_SIDE_CURRENT].self.samples);
          g_assert_cmpfloat (flame->matched.samples, ==, row->costs[HL_SIDE_CURRENT].total.samples);
        }
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/flame/layout", test_layout);
  g_test_add_func ("/flame/commands", test_commands);
  g_test_add_func ("/flame/no-samples", test_no_samples);
  g_test_add_func ("/flame/limits", test_limits);
  g_test_add_func ("/flame/zoom-outlasts-a-change-of-query", test_zoom_outlasts_a_change_of_query);
  g_test_add_func ("/flame/search-counts-each-sample-once", test_search_counts_each_sample_once);
  g_test_add_func ("/flame/colors-follow-class-and-name", test_colors_follow_class_and_name);
  g_test_add_func ("/flame/comparison", test_comparison);
  g_test_add_func ("/flame/text-has-contrast", test_text_has_contrast);
  g_test_add_func ("/flame/agrees-with-the-table", test_agrees_with_the_table);
  return g_test_run ();
}
