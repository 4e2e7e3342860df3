#include "base/column.h"
#include "base/id-map.h"
#include "base/sort.h"
#include "base/text.h"
#include "support/support.h"

static void
test_id_map_keeps_first_id (void)
{
  g_auto (HlIdMap) map = { 0 };

  g_assert_cmpuint (hl_id_map_lookup (&map, 0), ==, 0);
  for (guint32 i = 0; i < 10000; i++)
    g_assert_cmpuint (hl_id_map_intern (&map, hl_id_pair (i, 0), i + 1), ==, i + 1);
  for (guint32 i = 0; i < 10000; i++)
    g_assert_cmpuint (hl_id_map_intern (&map, hl_id_pair (i, 0), 77), ==, i + 1);
  g_assert_cmpuint (hl_id_map_lookup (&map, 1), ==, 0);
}

static void
test_column_share_outlives_growth (void)
{
  HlColumn column = { 0 };

  hl_column_append (&column, int) = 7;
  g_auto (HlColumn) share = hl_column_share (&column);
  for (int i = 0; i < 10000; i++)
    hl_column_append (&column, int) = i;
  g_assert_cmpint (hl_column_at (&column, int, 0), ==, 7);
  hl_column_clear (&column);

  g_assert_cmpuint (share.length, ==, 1);
  g_assert_cmpint (hl_column_at (&share, int, 0), ==, 7);
}

static void
test_sort_is_stable (void)
{
  const guint64 ranks[] = { 0x100, G_MAXUINT64, 7, 0x100, 0, G_GUINT64_CONSTANT (1) << 40 };
  const guint32 expected[] = { 4, 2, 0, 3, 5, 1 };
  g_autofree guint32 *order = hl_sort_new_order (G_N_ELEMENTS (ranks));

  hl_sort_by_rank (&order, ranks, G_N_ELEMENTS (ranks));
  g_assert_cmpmem (order, sizeof expected, expected, sizeof expected);
}

static void
test_printable (void)
{
  g_assert_cmpstr (hl_text_intern_printable ("é\t\033[2J\n\xff", -1), ==, "é\t�[2J��");
  g_assert_cmpstr (hl_text_intern_printable ("ab\0cd", 5), ==, "ab");
}

static void
test_duration (void)
{
  const struct
  {
    double nanoseconds;
    const char *text;
  } cases[] = { { 0, "0 ms" },       { 12, "12 ns" },       { 1500, "1.50 µs" },
                { 243e6, "243 ms" }, { 999.9e6, "1.00 s" }, { 61.25e9, "61.2 s" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = hl_text_format_duration (cases[i].nanoseconds);
      g_assert_cmpstr (text, ==, cases[i].text);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/id-map/keeps-first-id", test_id_map_keeps_first_id);
  g_test_add_func ("/column/share-outlives-growth", test_column_share_outlives_growth);
  g_test_add_func ("/sort/is-stable", test_sort_is_stable);
  g_test_add_func ("/text/printable", test_printable);
  g_test_add_func ("/text/duration", test_duration);
  return g_test_run ();
}
