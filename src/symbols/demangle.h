/* C++ and Rust names as people read them. Results are printable; other names pass through. */
#pragma once

#include <glib.h>

typedef enum
{
  HL_NAME_SHORT, /* template arguments elided: std::sort<…> */
  HL_NAME_PLAIN, /* as perf shows it: no parameters */
  HL_NAME_FULL,
  HL_N_NAME_STYLES
} HlNameStyle;

char *hl_demangle (const char *name, HlNameStyle style);
