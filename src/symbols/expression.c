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
push (Evaluation *evaluation, guint64 value)
{
  if (evaluation->n_operands == MAX_OPERANDS)
    evaluation->kind = HL_RESULT_INVALID;
  else
    evaluation->operands[evaluation->n_operands++] = value;
}

static guint64
peek (Evaluation *evaluation, guint64 depth)
{
  if (depth < evaluation->n_operands)
    return evaluation->operands[evaluation->n_operands - 1 - depth];
  evaluation->kind = HL_RESULT_INVALID;
  return 0;
}

static guint64
pop (Evaluation *evaluation)
{
  guint64 value = peek (evaluation, 0);

  evaluation->n_operands -= evaluation->n_operands > 0;
  return value;
}

static void
push_register (Evaluation *evaluation, guint64 number, guint64 offset)
{
  if (number < HL_MAX_REGISTERS
      && (evaluation->registers->known & hl_register_bit ((guint) number)))
    push (evaluation, evaluation->registers->values[number] + offset);
  else
    evaluation->kind = HL_RESULT_INVALID;
}

static void
push_memory (Evaluation *evaluation, guint64 address, guint64 size)
{
  guint64 value;

  if (hl_stack_memory_read (evaluation->memory, address, &value))
    push (evaluation, size < 8 ? value & ((G_GUINT64_CONSTANT (1) << size * 8) - 1) : value);
  else if (evaluation->kind != HL_RESULT_INVALID)
    evaluation->kind = HL_RESULT_BEYOND_STACK;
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
apply_binary (Evaluation *evaluation, guint8 atom)
{
  guint64 b = pop (evaluation), a = pop (evaluation), result;

  if (combine (atom, a, b, &result))
    push (evaluation, result);
  else
    evaluation->kind = HL_RESULT_INVALID;
}

/* Branches are left out: CFI has no use for them, and without them every evaluation ends. */
static void
apply (Evaluation *evaluation, const Dwarf_Op *op)
{
  switch (op->atom)
    {
    case DW_OP_lit0 ... DW_OP_lit31:
      push (evaluation, op->atom - DW_OP_lit0);
      break;
    case DW_OP_const1u ... DW_OP_consts:
      push (evaluation, op->number);
      break;
    case DW_OP_breg0 ... DW_OP_breg31:
      push_register (evaluation, op->atom - DW_OP_breg0, op->number);
      break;
    case DW_OP_bregx:
      push_register (evaluation, op->number, op->number2);
      break;
    case DW_OP_regx:
      evaluation->kind = HL_RESULT_VALUE;
      push_register (evaluation, op->number, 0);
      break;
    case DW_OP_call_frame_cfa:
      push (evaluation, evaluation->cfa);
      break;
    case DW_OP_deref:
    case DW_OP_deref_size:
      push_memory (evaluation, pop (evaluation), op->atom == DW_OP_deref ? 8 : op->number);
      break;
    case DW_OP_plus_uconst:
      push (evaluation, pop (evaluation) + op->number);
      break;
    case DW_OP_neg:
    case DW_OP_not:
      push (evaluation, ~pop (evaluation) + (op->atom == DW_OP_neg));
      break;
    case DW_OP_dup:
    case DW_OP_over:
    case DW_OP_pick:
      push (evaluation,
            peek (evaluation, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over));
      break;
    case DW_OP_drop:
      pop (evaluation);
      break;
    case DW_OP_stack_value:
      evaluation->kind = HL_RESULT_VALUE;
      break;
    case DW_OP_nop:
      break;
    default:
      apply_binary (evaluation, op->atom);
    }
}

HlResultKind
hl_expression_evaluate (const HlExpression *expression, const HlRegisters *registers,
                        const HlStackMemory *memory, guint64 cfa, guint64 *result)
{
  Evaluation evaluation = { registers, memory, cfa, .kind = HL_RESULT_ADDRESS };

  for (gsize i = 0; i < expression->n_ops && evaluation.kind == HL_RESULT_ADDRESS; i++)
    apply (&evaluation, &expression->ops[i]);
  if (evaluation.kind != HL_RESULT_BEYOND_STACK)
    *result = peek (&evaluation, 0);
  return evaluation.kind;
}
