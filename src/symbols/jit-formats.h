/* The two formats in which runtimes announce their code. Both parsers take whole entries only and
 * return the number of bytes used, so that a file can be read while it grows. */
#pragma once

#include "symbols/jit-code.h"

/* perf-PID.map has no times, so its functions all get @time_ns. */
gsize hl_perf_map_parse (HlJitCode *code, const char *text, gsize size, guint64 time_ns);

/* Zeroed at the start of a file, but for @mapped_ns. */
typedef struct
{
  guint64 mapped_ns; /* when the runtime mapped the file, by the recording's clock; 0 if unknown */

  gboolean has_header, invalid;
  gboolean has_usable_times;
  guint64 clock_offset_ns;
  gboolean is_v8;
  GBytes *lines;             /* of the function that is announced next */
  GHashTable *files_by_tail; /* V8's scripts, by what is left of a damaged path */
} HlJitDump;

gsize hl_jit_dump_parse (HlJitDump *dump, HlJitCode *code, const guint8 *bytes, gsize size);
void hl_jit_dump_clear (HlJitDump *dump);
