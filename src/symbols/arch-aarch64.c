#include "symbols/arch.h"

#include <elf.h>
#include <string.h>

enum
{
  X19 = 19,
  X29 = 29,
  X30 = 30,
  SP = 31,
  PC = 32
};

#define BTI_C 0xd503245f
#define BR_X17 0xd61f0220
#define RET 0xd65f03c0
#define MOV_X8_SIGRETURN 0xd2801168
#define SVC_0 0xd4000001
#define IS_ADRP_X16(word) (((word) &0x9f00001f) == 0x90000010)
#define IS_LDR_X17_FROM_X16(word) (((word) &0xffc003ff) == 0xf9400211)
#define IS_ADD_X29_TO_SP(word) (((word) &0xffc003ff) == 0x910003fd)
#define IS_BL(word) ((word) >> 26 == 0x25)

/* A siginfo, the head of a ucontext and the fault address come before the registers. */
#define SIGNAL_REGISTERS_OFFSET (128 + 176 + 8)

static guint32
read_instruction (const guint8 *code)
{
  guint32 word;

  memcpy (&word, code, sizeof word);
  return GUINT32_FROM_LE (word);
}

static gint64
extend_sign (guint32 value, int n_bits)
{
  return (gint32) (value << (32 - n_bits)) >> (32 - n_bits);
}

static gsize
decode_stub (const guint8 *code, gsize size, guint64 vaddr, guint64 *slot)
{
  gsize at = size >= 4 && read_instruction (code) == BTI_C ? 4 : 0;

  *slot = 0;
  if (size < at + 16)
    return size;

  guint32 adrp = read_instruction (code + at), load = read_instruction (code + at + 4);

  if (!IS_ADRP_X16 (adrp) || !IS_LDR_X17_FROM_X16 (load))
    return 4;

  gint64 pages = extend_sign ((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);

  *slot = ((vaddr + at) & ~(guint64) 0xfff) + (guint64) (pages * 4096) + (load >> 10 & 0xfff) * 8;
  return MIN (size, at + (read_instruction (code + at + 12) == BR_X17 ? 16 : 20));
}

static HlRule
describe_stub (const guint8 *code, guint64 offset)
{
  return offset < 32 ? (HlRule){ HL_RULE_LINK_REGISTER } : (HlRule){ HL_RULE_OFFSETS, SP };
}

static HlRule
describe_function (const HlCodeExcerpt *code)
{
  if ((code->has_start && code->offset == 0) || read_instruction (code->instruction) == RET)
    return (HlRule){ HL_RULE_OFFSETS, SP };
  if (!code->has_start)
    return (HlRule){ HL_RULE_FRAME_POINTER };
  for (gsize at = 0; at < sizeof code->prologue; at += 4)
    if (IS_ADD_X29_TO_SP (read_instruction (code->prologue + at)))
      return (HlRule){ code->offset > at ? HL_RULE_FRAME_POINTER : HL_RULE_LINK_REGISTER };
  return (HlRule){ HL_RULE_UNFRAMED };
}

static gboolean
decode_call (const guint8 *code, gint64 *distance)
{
  guint32 word = read_instruction (code + 4);

  *distance = extend_sign (word, 26) * 4 - 4;
  return IS_BL (word);
}

static guint
find_signal_context (const guint8 *code)
{
  return read_instruction (code) == MOV_X8_SIGRETURN && read_instruction (code + 4) == SVC_0
             ? SIGNAL_REGISTERS_OFFSET
             : 0;
}

const HlArch hl_arch_aarch64 = {
  .machine = EM_AARCH64,
  .n_registers = 33,
  .sp = SP,
  .fp = X29,
  .ip = PC,
  .return_address = X30,
  .base = X19,
  .from_perf = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
  .code_address_mask = (G_GUINT64_CONSTANT (1) << 48) - 1,
  .decode_stub = decode_stub,
  .describe_stub = describe_stub,
  .describe_function = describe_function,
  .decode_call = decode_call,
  .find_signal_context = find_signal_context,
};
