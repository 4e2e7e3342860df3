#include "symbols/arch.h"

#include <elf.h>
#include <string.h>

enum
{
  RBX = 3,
  RBP = 6,
  RSP = 7,
  RIP = 16
};

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define JUMP_THROUGH_SLOT "\xff\x25"
#define MOVE_RSP_TO_RBP "\x48\x89\xe5"
#define ALIGN_RSP "\x48\x83\xe4"
#define PUSH_RBP 0x55
#define PUSH_IMMEDIATE 0x68
#define RETURN 0xc3
#define CALL 0xe8
#define JUMP 0xe9
#define POP_RBP 0x5d
#define LEAVE 0xc9

static gint32
read_displacement (const guint8 *code)
{
  gint32 value;

  memcpy (&value, code, sizeof value);
  return GINT32_FROM_LE (value);
}

static HlRule
after_pushes (int n_pushes)
{
  return (HlRule){ HL_RULE_OFFSETS, RSP, .return_offset = -8, .cfa_offset = 8 + 8 * n_pushes };
}

static gsize
decode_stub (const guint8 *code, gsize size, guint64 vaddr, guint64 *slot)
{
  /* A stub that never binds lazily is a jump and two bytes of padding. */
  gboolean is_short = size >= 8 && memcmp (code, JUMP_THROUGH_SLOT, 2) == 0
                      && (code[6] == 0x66 || (code[6] == 0xcc && size > 8 && code[8] != 0xcc));
  gsize length = MIN (size, is_short ? 8 : 16);
  const guint8 *jump = length >= 6 ? memmem (code, length - 4, JUMP_THROUGH_SLOT, 2) : NULL;

  *slot = jump != NULL ? vaddr + (guint64) (jump + 6 - code + read_displacement (jump + 2)) : 0;
  return length;
}

static HlRule
describe_stub (const guint8 *code, guint64 offset)
{
  gboolean marked = memcmp (code, ENDBR64, 4) == 0;
  guint push = marked ? 4 : 6;

  if (code[push] == PUSH_IMMEDIATE)
    return after_pushes (offset % 16 > push);
  if (memcmp (code, "\xff\x35", 2) == 0) /* the header, reached with an index pushed */
    return after_pushes (offset % 16 == 0 ? 1 : 2);
  if (marked && memcmp (code + 4, "\x41\x53", 2) == 0) /* mold's header, which pushes both */
    return after_pushes ((offset > 4) + (offset > 6));
  return after_pushes (0);
}

static gboolean
is_leaving (const HlCodeExcerpt *code)
{
  return code->instruction[0] == RETURN
         || (code->instruction[0] == JUMP
             && (code->byte_before == POP_RBP || code->byte_before == LEAVE));
}

static HlRule
describe_function (const HlCodeExcerpt *code)
{
  guint push = memcmp (code->prologue, ENDBR64, 4) == 0 ? 4 : 0;
  const guint8 *move = memmem (code->prologue, sizeof code->prologue, MOVE_RSP_TO_RBP, 3);
  HlRule rule = after_pushes (1);

  if (is_leaving (code)
      || (code->has_start ? code->offset <= push : memcmp (code->instruction, ENDBR64, 4) == 0))
    return after_pushes (0);
  if (!code->has_start)
    return (HlRule){ HL_RULE_FRAME_POINTER };
  /* A function that realigns the stack first has a record that does not end its frame. */
  if (move == NULL || memchr (code->prologue, PUSH_RBP, (gsize) (move - code->prologue)) == NULL
      || memmem (code->prologue, (gsize) (move - code->prologue), ALIGN_RSP, 3) != NULL)
    return (HlRule){ HL_RULE_UNFRAMED };
  if (code->offset > (guint64) (move - code->prologue))
    return (HlRule){ HL_RULE_FRAME_POINTER };
  if (code->prologue[push] != PUSH_RBP)
    return (HlRule){ HL_RULE_UNFRAMED };
  rule.fp_offset = -16;
  return rule;
}

static gboolean
decode_call (const guint8 *code, gint64 *distance)
{
  *distance = read_displacement (code + 4);
  return code[3] == CALL;
}

const HlArch hl_arch_x86_64 = {
  .machine = EM_X86_64,
  .n_registers = 17,
  .sp = RSP,
  .fp = RBP,
  .ip = RIP,
  .return_address = RIP,
  .base = RBX, /* the dynamic linker's resolver realigns the stack around it */
  .from_perf = { 0, 3,  2,  1,  4,  5,  6,  7,  16, -1, -1, -1, -1, -1, -1, -1, 8,
                 9, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1 },
  .code_address_mask = G_MAXUINT64,
  .record_ends_frame = TRUE,
  .decode_stub = decode_stub,
  .describe_stub = describe_stub,
  .describe_function = describe_function,
  .decode_call = decode_call,
};
