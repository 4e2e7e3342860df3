/* What the rest of this folder knows of binaries. */
#pragma once

#include "symbols/binaries.h"
#include "symbols/image.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/known.h"

/* What all the binaries of a recording have in common. */
typedef struct
{
  const HlMachine *machine; /* atomic; those that it replaces stay valid */
  guint generation;         /* atomic */
  HlKernel *kernel;
} HlSurroundings;

typedef enum
{
  HL_KERNEL_PART_NONE,
  HL_KERNEL_PART_CORE,
  HL_KERNEL_PART_MODULE,
  HL_KERNEL_PART_PROGRAM, /* BPF or a trampoline, which its record names */
} HlKernelPart;

struct HlBinary
{
  guint32 id;
  HlBinaryKind kind;
  HlKernelPart kernel_part;
  const char *name;
  HlProvenance provenance; /* as first seen */
  HlSurroundings *surroundings;
  GPtrArray *keys; /* under which records find it; guarded by the HlBinaries */
  /* The next build that ran from the same inode; guarded likewise. */
  HlBinary *successor;
  GData *datalist;

  HlKnown *known;
  HlImage *image; /* for files and the vdso */
  HlJit *jit;
};

/* Copies the strings. */
HlBinary *hl_binary_new (HlSurroundings *surroundings, HlBinaryKind kind, HlKernelPart kernel_part,
                         const char *name, const HlProvenance *provenance);
void hl_binary_free (HlBinary *binary);

HlSurroundings *hl_binaries_get_surroundings (HlBinaries *binaries);

/* The one binary that such a provenance stands for, made when it is first seen. */
HlBinary *hl_binaries_intern (HlBinaries *binaries, HlBinaryKind kind, HlKernelPart kernel_part,
                              const char *name, const HlProvenance *provenance);

static inline const HlMachine *
hl_surroundings_get_machine (HlSurroundings *surroundings)
{
  return g_atomic_pointer_get (&surroundings->machine);
}
