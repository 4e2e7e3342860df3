/* An analyzer's functions, each made once. */
#pragma once

#include "profile/snapshot.h"
#include "query/function.h"

typedef struct HlFunctions HlFunctions;

/* With @match_by_name, functions of different builds that have the same name are one. */
HlFunctions *hl_functions_new (gboolean match_by_name);
void hl_functions_free (HlFunctions *functions);

const HlFunction *hl_functions_get_truncated (HlFunctions *functions);
const HlFunction *hl_functions_intern_symbol (HlFunctions *functions, const HlFrame *frame);
const HlFunction *hl_functions_intern_inlined (HlFunctions *functions, HlBinary *binary,
                                               const char *name);
