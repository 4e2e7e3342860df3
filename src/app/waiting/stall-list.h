/* The Stalls page: the longest stretches away from a main loop. */
#pragma once

#include "app/document.h"
#include "query/stalls/stalls.h"

#include <adwaita.h>

/* The page shows only for a recording with off-CPU time. */
void hl_stall_list_add_to (AdwViewStack *stack, HlDocument *document);

/* Narrows every view to @stall, and goes to the line that is responsible. */
void hl_document_show_stall (HlDocument *document, const HlStall *stall);

/* Which thread, when, and in which states. */
char *hl_wording_dup_stall (const HlSnapshot *snapshot, const HlStall *stall);
