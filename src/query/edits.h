/* Carries a baseline's lines over to where they are in the current profile's source files. */
#pragma once

#include "query/tree.h"

typedef struct HlEdits HlEdits;

HlEdits *hl_edits_new (void);
void hl_edits_free (HlEdits *edits);

/* Returns TRUE if @file is new, and so earlier answers about it may no longer hold. */
gboolean hl_edits_note_current (HlEdits *edits, HlBinary *binary, const char *file);

/* Renumbers a line of the baseline's @binary. One that was removed, or whose fate cannot be known,
 * moves to a file of its own, so that it is not taken for the line that now has its number. */
void hl_edits_carry_over (HlEdits *edits, HlBinary *binary, HlPlace *place);

gboolean hl_builds_are_same (HlBinary *a, HlBinary *b);
