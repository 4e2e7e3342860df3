/* A function as views show it. Equal functions of one analyzer are equal pointers, and live as
 * long as it does. Any thread may use these. */
#pragma once

#include "symbols/binary.h"
#include "symbols/demangle.h"

typedef struct
{
  HlBinary *binary; /* NULL only for [truncated] */
  HlSymbol symbol;  /* an inlined function has no bounds */
  gboolean inlined;

  /* private */
  guint32 id;
  char *names[HL_N_NAME_STYLES];
} HlFunction;

/* Demangles on first use. Code without a name is called module+0xoffset. */
const char *hl_function_get_name (const HlFunction *function, HlNameStyle style);

/* Whether @name is its plain or its mangled name. */
gboolean hl_function_has_name (const HlFunction *function, const char *name);
