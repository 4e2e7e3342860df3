/* A jitdump or a perf map, and then questions about all that it announced. */
#include "fuzz/harness.h"
#include "symbols/jit-formats.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (HlJitCode) code = hl_jit_code_new ();
  HlJitDump dump = { .mapped_ns = 1 };

  g_assert (hl_jit_dump_parse (&dump, code, data, size) <= size);
  g_assert (hl_perf_map_parse (code, (const char *) data, size, 0) <= size);
  hl_jit_dump_clear (&dump);

  const GPtrArray *functions = hl_jit_code_get_functions (code);

  for (guint i = 0; i < functions->len; i++)
    {
      HlJitFunction *function = functions->pdata[i];

      g_assert (
          hl_jit_code_find (code, hl_jit_code_resolve (code, function->start, function->time_ns))
          != NULL);
      hl_ranges_find (&function->lines, 0);
    }
  return 0;
}
