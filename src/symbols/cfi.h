/* Call frame information, reduced to rules that need neither libdw nor a lock to be followed.
 * It uses the files' HL_ELF_FOR_UNWINDING handles. */
#pragma once

#include "symbols/arch.h"
#include "symbols/elf-file.h"
#include "symbols/expression.h"

/* A rule that offsets cannot express. A register without an expression is unchanged. */
typedef struct
{
  gboolean is_signal_frame;
  HlExpression cfa;
  HlExpression registers[HL_MAX_REGISTERS];
  guint return_address; /* the register that holds it */
} HlCfiRow;

/* The row of code that returns to the registers that lie @context_offset above the stack pointer.
 */
HlCfiRow *hl_cfi_row_new_for_signal (const HlArch *arch, guint context_offset);
void hl_cfi_row_free (HlCfiRow *row);

typedef struct HlCfi HlCfi;

/* @file must outlive the result, which is never NULL. */
HlCfi *hl_cfi_new (HlElfFile *file);
void hl_cfi_free (HlCfi *cfi);

/* Gives a new @row along with HL_RULE_ROW. */
gboolean hl_cfi_find_rule (HlCfi *cfi, guint64 vaddr, HlRule *rule, HlCfiRow **row);
