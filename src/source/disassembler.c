#include "source/disassembler.h"

#include <capstone.h>
#include <elf.h>
#include <string.h>

#define AARCH64_INSTRUCTION_SIZE 4

struct HlDisassembler
{
  csh handle;
  cs_insn *instruction;
  gboolean is_x86;
  char data[64];
};

HlDisassembler *
hl_disassembler_new (guint16 machine)
{
  HlDisassembler self = { .is_x86 = machine == EM_X86_64 || machine == EM_386 };
  cs_mode x86_mode = machine == EM_386 ? CS_MODE_32 : CS_MODE_64;

  if (!self.is_x86 && machine != EM_AARCH64)
    return NULL;
  if (cs_open (self.is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, self.is_x86 ? x86_mode : CS_MODE_ARM,
               &self.handle)
      != CS_ERR_OK)
    return NULL;

  cs_option (self.handle, CS_OPT_DETAIL, CS_OPT_ON);
  self.instruction = cs_malloc (self.handle);
  return g_memdup2 (&self, sizeof self);
}

void
hl_disassembler_free (HlDisassembler *self)
{
  cs_free (self->instruction, 1);
  cs_close (&self->handle);
  g_free (self);
}

static HlFlow
find_x86_flow (const HlDisassembler *self)
{
  switch (self->instruction->id)
    {
    case X86_INS_CALL:
      return HL_FLOW_CALL;
    case X86_INS_JMP:
      return HL_FLOW_JUMP;
    case X86_INS_RET:
    case X86_INS_UD2:
    case X86_INS_HLT:
    case X86_INS_INT3:
      return HL_FLOW_STOP;
    default:
      return cs_insn_group (self->handle, self->instruction, CS_GRP_BRANCH_RELATIVE)
                 ? HL_FLOW_BRANCH
                 : HL_FLOW_NEXT;
    }
}

static HlFlow
find_aarch64_flow (const HlDisassembler *self)
{
  switch (self->instruction->id)
    {
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
      return HL_FLOW_CALL;
    case ARM64_INS_B:
      return strchr (self->instruction->mnemonic, '.') ? HL_FLOW_BRANCH : HL_FLOW_JUMP;
    case ARM64_INS_BR:
      return HL_FLOW_JUMP;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
      return HL_FLOW_BRANCH;
    case ARM64_INS_RET:
    case ARM64_INS_BRK:
      return HL_FLOW_STOP;
    default:
      return HL_FLOW_NEXT;
    }
}

static guint64
find_target (const HlDisassembler *self)
{
  const cs_x86 *x86 = &self->instruction->detail->x86;
  const cs_arm64 *arm = &self->instruction->detail->arm64;

  if (self->is_x86)
    return x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM ? x86->operands[0].imm : 0;
  if (arm->op_count > 0 && arm->operands[arm->op_count - 1].type == ARM64_OP_IMM)
    return arm->operands[arm->op_count - 1].imm;
  return 0;
}

/* The length of an instruction with a VEX or EVEX prefix, or 0. Capstone lacks many of these, and
 * skipping only a byte of one would turn its other bytes into instructions that do not exist. */
static gsize
measure_vector_instruction (const guint8 *code, gsize size)
{
  gsize prefix = code[0] == 0x62 ? 4 : code[0] == 0xc4 ? 3 : code[0] == 0xc5 ? 2 : 0;
  gsize length = prefix + 2;
  guint map, opcode, mod, base;

  if (prefix == 0 || size < length)
    return 0;

  map = prefix == 2 ? 1 : code[1] & 7;
  opcode = code[prefix];
  mod = code[prefix + 1] >> 6;
  base = code[prefix + 1] & 7;
  if (mod != 3 && base == 4 && length < size)
    base = code[length++] & 7;
  length += mod == 1 ? 1 : mod == 2 || (mod == 0 && base == 5) ? 4 : 0;
  length += map == 3
            || (map == 1
                && ((opcode >= 0x70 && opcode <= 0x73) || opcode == 0xc2
                    || (opcode >= 0xc4 && opcode <= 0xc6)));
  return length;
}

static HlDecoded
decode_as_data (HlDisassembler *self, const guint8 *code, gsize size)
{
  gsize length = self->is_x86 ? measure_vector_instruction (code, size) : AARCH64_INSTRUCTION_SIZE;
  gsize used = 0;

  length = CLAMP (length, 1, size);
  for (gsize i = 0; i < length; i++)
    used +=
        g_snprintf (self->data + used, sizeof self->data - used, i > 0 ? " %02x" : "%02x", code[i]);
  return (HlDecoded){ .size = length, .mnemonic = ".byte", .operands = self->data };
}

HlDecoded
hl_disassembler_decode (HlDisassembler *self, const guint8 *code, gsize size, guint64 vaddr)
{
  const guint8 *cursor = code;
  size_t left = size;
  uint64_t address = vaddr;
  HlDecoded decoded;

  if (!cs_disasm_iter (self->handle, &cursor, &left, &address, self->instruction))
    return decode_as_data (self, code, size);

  decoded = (HlDecoded){ .size = self->instruction->size,
                         .flow = self->is_x86 ? find_x86_flow (self) : find_aarch64_flow (self),
                         .mnemonic = self->instruction->mnemonic,
                         .operands = self->instruction->op_str };
  if (decoded.flow != HL_FLOW_NEXT && decoded.flow != HL_FLOW_STOP)
    decoded.target_vaddr = find_target (self);
  return decoded;
}
