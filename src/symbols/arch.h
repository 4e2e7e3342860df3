/* All that is particular to a processor. Registers have their DWARF numbers. */
#pragma once

#include "symbols/rule.h"

#define HL_MAX_REGISTERS 33

/* A look at a function that has no CFI. */
typedef struct
{
  gboolean has_start;    /* else the next two are unknown */
  guint8 prologue[64];   /* its first bytes, padded with zeros */
  guint64 offset;        /* of the instruction in it */
  guint8 instruction[4]; /* the bytes there */
  guint8 byte_before;
} HlCodeExcerpt;

typedef struct
{
  guint16 machine;
  guint8 n_registers;
  guint8 sp, fp, ip;
  guint8 return_address; /* the link register, else @ip */
  guint8 base;           /* the one other register from which callers' frames are measured */
  gint8 from_perf[HL_MAX_REGISTERS]; /* by perf's number; -1 where of no use */
  guint64 code_address_mask;         /* clears signatures from return addresses */
  gboolean record_ends_frame;        /* whether the caller's stack begins right above it */

  /* Returns the length of the PLT entry at @code, and the GOT @slot that it jumps through or 0. */
  gsize (*decode_stub) (const guint8 *code, gsize size, guint64 vaddr, guint64 *slot);
  /* For an instruction @offset bytes into a PLT without CFI; @code is the 16-byte entry. */
  HlRule (*describe_stub) (const guint8 *code, guint64 offset);
  HlRule (*describe_function) (const HlCodeExcerpt *code);
  /* The distance from a return address to the target of the direct call that ends there, given the
   * 8 bytes before it. */
  gboolean (*decode_call) (const guint8 *code, gint64 *distance);
  /* Where the 8 bytes at @code return from a signal, the distance from the stack pointer to the
   * interrupted registers, in DWARF's order; else 0. NULL where such code always has CFI. */
  guint (*find_signal_context) (const guint8 *code);
} HlArch;

extern const HlArch hl_arch_x86_64, hl_arch_aarch64;

/* Both return NULL for any other processor. @name is as uname gives it. */
const HlArch *hl_arch_for_name (const char *name);
const HlArch *hl_arch_for_machine (guint16 machine);
