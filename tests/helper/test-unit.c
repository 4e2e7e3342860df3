#include "support/support.h"

static void
test_unit_is_sandboxed (void)
{
  if (!hl_test_need_program ("systemd-analyze"))
    return;

  /* It fails above an exposure of 3.0, on a scale where an unconfined service has 9.6. */
  g_autoptr (HlTestRun) run =
      hl_test_run ("systemd-analyze", "security", "--offline=true", "--threshold=30",
                   hl_test_built ("data/helper/hotline-helper.service"));
  g_assert_cmpint (run->status, ==, 0);
  g_assert_null (strstr (run->err, "hotline-helper.service"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/unit/is-sandboxed", test_unit_is_sandboxed);
  return g_test_run ();
}
