#include "symbols/expression.h"

#include <dwarf.h>

#define MAX_OPERANDS 32

typedef struct
{
  const HlRegisters *registers;
  const HlStackMemory *memory;
  guint64 cfa;
  guint64 operands[MAX_OPERANDS];
  guint n_operands;
  HlResultKind kind;
} Evaluation;

static void
push (Evaluation *self, guint64 value)
{
  if (self->n_operands == MAX_OPERANDS)
    self->kind = HL_RESULT_INVALID;
  else
    self->operands[self->n_operands++] = value;
}

static guint64
peek (Evaluation *self, guint64 depth)
{
  if (depth < self->n_operands)
    return self->operands[self->n_operands - 1 - depth];
  self->kind = HL_RESULT_INVALID;
  return 0;
}

static guint64
pop (Evaluation *self)
{
  guint64 value = peek (self, 0);

  self->n_operands -= self->n_operands > 0;
  return value;
}

static void
push_register (Evaluation *self, guint64 number, guint64 offset)
{
  if (number < HL_MAX_REGISTERS && (self->registers->known & hl_register_bit ((guint) number)))
    push (self, self->registers->values[number] + offset);
  else
    self->kind = HL_RESULT_INVALID;
}

static void
push_memory (Evaluation *self, guint64 address, guint64 size)
{
  guint64 value;

  if (hl_stack_memory_read (self->memory, address, &value))
    push (self, size < 8 ? value & ((G_GUINT64_CONSTANT (1) << size * 8) - 1) : value);
  else if (self->kind != HL_RESULT_INVALID)
    self->kind = HL_RESULT_BEYOND_STACK;
}

static gboolean
combine (guint8 atom, guint64 a, guint64 b, guint64 *result)
{
  /* clang-format off */
  switch (atom)
    {
    case DW_OP_plus:  *result = a + b; break;
    case DW_OP_minus: *result = a - b; break;
    case DW_OP_mul:   *result = a * b; break;
    case DW_OP_and:   *result = a & b; break;
    case DW_OP_or:    *result = a | b; break;
    case DW_OP_xor:   *result = a ^ b; break;
    case DW_OP_shl:   *result = b < 64 ? a << b : 0; break;
    case DW_OP_shr:   *result = b < 64 ? a >> b : 0; break;
    case DW_OP_shra:  *result = (guint64) ((gint64) a >> MIN (b, 63)); break;
    case DW_OP_eq:    *result = a == b; break;
    case DW_OP_ne:    *result = a != b; break;
    case DW_OP_ge:    *result = (gint64) a >= (gint64) b; break;
    case DW_OP_gt:    *result = (gint64) a > (gint64) b; break;
    case DW_OP_le:    *result = (gint64) a <= (gint64) b; break;
    case DW_OP_lt:    *result = (gint64) a < (gint64) b; break;
    default:          return FALSE;
    }
  /* clang-format on */
  return TRUE;
}

static void
apply_binary (Evaluation *self, guint8 atom)
{
  guint64 b = pop (self), a = pop (self), result;

  if (combine (atom, a, b, &result))
    push (self, result);
  else
    self->kind = HL_RESULT_INVALID;
}

/* Branches are left out: CFI has no use for them, and without them every evaluation ends. */
static void
apply (Evaluation *self, const Dwarf_Op *op)
{
  switch (op->atom)
    {
    case DW_OP_lit0 ... DW_OP_lit31:
      push (self, op->atom - DW_OP_lit0);
      break;
    case DW_OP_const1u ... DW_OP_consts:
      push (self, op->number);
      break;
    case DW_OP_breg0 ... DW_OP_breg31:
      push_register (self, op->atom - DW_OP_breg0, op->number);
      break;
    case DW_OP_bregx:
      push_register (self, op->number, op->number2);
      break;
    case DW_OP_regx:
      self->kind = HL_RESULT_VALUE;
      push_register (self, op->number, 0);
      break;
    case DW_OP_call_frame_cfa:
      push (self, self->cfa);
      break;
    case DW_OP_deref:
    case DW_OP_deref_size:
      push_memory (self, pop (self), op->atom == DW_OP_deref ? 8 : op->number);
      break;
    case DW_OP_plus_uconst:
      push (self, pop (self) + op->number);
      break;
    case DW_OP_neg:
    case DW_OP_not:
      push (self, ~pop (self) + (op->atom == DW_OP_neg));
      break;
    case DW_OP_dup:
    case DW_OP_over:
    case DW_OP_pick:
      push (self, peek (self, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over));
      break;
    case DW_OP_drop:
      pop (self);
      break;
    case DW_OP_stack_value:
      self->kind = HL_RESULT_VALUE;
      break;
    case DW_OP_nop:
      break;
    default:
      apply_binary (self, op->atom);
    }
}

HlResultKind
hl_expression_evaluate (const HlExpression *expression, const HlRegisters *registers,
                        const HlStackMemory *memory, guint64 cfa, guint64 *result)
{
  Evaluation self = { registers, memory, cfa, .kind = HL_RESULT_ADDRESS };

  for (gsize i = 0; i < expression->n_ops && self.kind == HL_RESULT_ADDRESS; i++)
    apply (&self, &expression->ops[i]);
  if (self.kind != HL_RESULT_BEYOND_STACK)
    *result = peek (&self, 0);
  return self.kind;
}
