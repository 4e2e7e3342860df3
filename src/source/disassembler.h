/* Machine code as text, with where each instruction sends control. */
#pragma once

#include <glib.h>

typedef enum
{
  HL_FLOW_NEXT,
  HL_FLOW_BRANCH, /* to the target or to the next instruction */
  HL_FLOW_JUMP,
  HL_FLOW_CALL,
  HL_FLOW_STOP, /* a return or a trap */
} HlFlow;

typedef struct
{
  guint8 size;
  HlFlow flow;
  guint64 target_vaddr;            /* of a direct branch, jump or call; else 0 */
  const char *mnemonic, *operands; /* valid until the next instruction is decoded */
} HlDecoded;

typedef struct HlDisassembler HlDisassembler;

/* @machine is ELF's EM_ number. Returns NULL for any but x86-64, x86 and AArch64. */
HlDisassembler *hl_disassembler_new (guint16 machine);
void hl_disassembler_free (HlDisassembler *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlDisassembler, hl_disassembler_free)

/* @size is at least 1. Bytes that are no known instruction are given as data. */
HlDecoded hl_disassembler_decode (HlDisassembler *self, const guint8 *code, gsize size,
                                  guint64 vaddr);
