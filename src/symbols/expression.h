/* Evaluating the DWARF expressions of CFI on a sample's registers and stack memory. */
#pragma once

#include "symbols/arch.h"

#include <elfutils/libdw.h>
#include <string.h>

typedef struct
{
  guint64 values[HL_MAX_REGISTERS];
  guint64 known; /* a bit for each */
} HlRegisters;

typedef struct
{
  guint64 start, size;
  const guint8 *bytes;
} HlStackMemory;

typedef struct
{
  Dwarf_Op *ops;
  gsize n_ops;
} HlExpression;

typedef enum
{
  HL_RESULT_VALUE,
  HL_RESULT_ADDRESS,      /* of the value, where the expression is a register's */
  HL_RESULT_BEYOND_STACK, /* it reads memory that was not copied */
  HL_RESULT_INVALID,
} HlResultKind;

HlResultKind hl_expression_evaluate (const HlExpression *expression, const HlRegisters *registers,
                                     const HlStackMemory *memory, guint64 cfa, guint64 *result);

static inline guint64
hl_register_bit (guint number)
{
  return G_GUINT64_CONSTANT (1) << number;
}

static inline gboolean
hl_stack_memory_read (const HlStackMemory *memory, guint64 address, guint64 *value)
{
  guint64 offset = address - memory->start;

  if (offset >= memory->size || memory->size - offset < sizeof *value)
    return FALSE;
  memcpy (value, memory->bytes + offset, sizeof *value);
  return TRUE;
}
