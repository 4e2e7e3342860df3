/* How to get from one instruction's frame to its caller's, small enough to cache by the thousand.
 */
#pragma once

#include <glib.h>

typedef enum
{
  HL_RULE_UNMAPPED,      /* the address is not code */
  HL_RULE_NO_BINARY,     /* it is, but the file is not at hand */
  HL_RULE_OUTERMOST,     /* a thread starts here */
  HL_RULE_OFFSETS,       /* nearly all CFI */
  HL_RULE_ROW,           /* the rest: expressions and signal frames */
  HL_RULE_FRAME_POINTER, /* no CFI, and the frame pointer leads to this frame's record */
  HL_RULE_LINK_REGISTER, /* no CFI, and the return address is still in its register */
  HL_RULE_UNFRAMED,      /* no CFI, and the function sets no frame pointer */
} HlRuleKind;

typedef struct
{
  guint8 kind;
  guint8 cfa_register;
  /* Where registers are saved, from the CFA; 0 for one that is unchanged. */
  gint16 base_offset;
  gint32 fp_offset, return_offset;
  union
  {
    gint32 cfa_offset;
    guint32 row;             /* HL_RULE_ROW: an index among the unwinder's rows */
    guint32 function_offset; /* without CFI: how far into its function, where that is known */
  };
} HlRule;
