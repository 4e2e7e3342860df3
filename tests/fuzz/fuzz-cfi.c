/* An ELF file whose code is named and unwound from everywhere, on a stack of the same bytes. */
#include "fuzz/harness.h"
#include "symbols/unwind.h"

#include <sys/mman.h>
#include <unistd.h>

#define STACK 0x7000

static void
unwind_everywhere (HlSpace *space, const uint8_t *data, size_t size)
{
  g_autoptr (HlUnwinder) unwinder = hl_unwinder_new ();
  const struct perf_event_attr attr = { .sample_regs_user = 0x1ff };
  guint64 regs[] = { 0, STACK + 32, 0, 0, 0, 0, STACK + 16, STACK, 0 };
  HlRecord record = { .sample = { .regs_abi = PERF_SAMPLE_REGS_ABI_64,
                                  .regs = regs,
                                  .stack = data,
                                  .stack_size = size } };
  HlUnwoundStack stack;
  HlSymbol symbol;

  for (guint64 ip = 0; ip < size; ip += 1 + size / 256)
    {
      HlLocation location = hl_space_resolve (space, ip, 0);

      regs[8] = ip;
      hl_unwinder_unwind (unwinder, space, &attr, &record, &stack);
      g_assert (stack.length > 0 && stack.ips[0] == ip);
      hl_binary_find_symbol (location.binary, location.address, &symbol);
    }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  int fd = memfd_create ("input", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  HlRecord map = { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
                   .map = { 1, 1, 0, size, 0, path, TRUE } };

  g_assert (write (fd, data, size) == (gssize) size);
  hl_binaries_set_machine (binaries, "x86_64", NULL, FALSE);
  hl_spaces_apply (spaces, &map);
  unwind_everywhere (hl_spaces_get_process (spaces, 1), data, size);
  close (fd);
  return 0;
}
