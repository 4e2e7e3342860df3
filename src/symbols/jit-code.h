/* The functions that one process generated. Where one takes the place of others it goes on a layer
 * above them, and the layer, put in an ip's top bits, makes the binary's own address. */
#pragma once

#include "symbols/ranges.h"

#define HL_JIT_LAYER_SHIFT 48
#define HL_JIT_MAX_LAYERS 4096

typedef struct
{
  guint64 start, end, time_ns;
  guint32 layer;
  char *name;
  GBytes *code;   /* NULL where unknown */
  HlRanges lines; /* from @start; a range's data is its interned file, and its tag the line */
} HlJitFunction;

typedef struct HlJitCode HlJitCode;

HlJitCode *hl_jit_code_new (void);
void hl_jit_code_free (HlJitCode *code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJitCode, hl_jit_code_free)

/* Both lend the new function, or return NULL for one that is invalid or already there. */
HlJitFunction *hl_jit_code_add (HlJitCode *code, guint64 start, guint64 size, guint64 time_ns,
                                const char *name);
HlJitFunction *hl_jit_code_add_to_layer (HlJitCode *code, guint32 layer, guint64 start,
                                         guint64 size, guint64 time_ns, const char *name);

/* In order of addition. */
const GPtrArray *hl_jit_code_get_functions (const HlJitCode *code);
/* How many functions had replaced others by @time_ns. */
guint hl_jit_code_count_replacements (const HlJitCode *code, guint64 time_ns);

guint64 hl_jit_code_resolve (const HlJitCode *code, guint64 ip, guint64 time_ns);
HlJitFunction *hl_jit_code_find (const HlJitCode *code, guint64 address);

static inline guint64
hl_jit_address_get_ip (guint64 address)
{
  return address & ((G_GUINT64_CONSTANT (1) << HL_JIT_LAYER_SHIFT) - 1);
}
