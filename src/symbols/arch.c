#include "symbols/arch.h"

const HlArch *
hl_arch_for_name (const char *name)
{
  if (g_str_equal (name, "x86_64"))
    return &hl_arch_x86_64;
  return g_str_equal (name, "aarch64") || g_str_equal (name, "arm64") ? &hl_arch_aarch64 : NULL;
}

const HlArch *
hl_arch_for_machine (guint16 machine)
{
  if (machine == hl_arch_x86_64.machine)
    return &hl_arch_x86_64;
  return machine == hl_arch_aarch64.machine ? &hl_arch_aarch64 : NULL;
}
