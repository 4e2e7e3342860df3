/* Recovering a sample's user stack from its registers and its copy of stack memory. */
#pragma once

#include "symbols/spaces.h"

#define HL_MAX_STACK_DEPTH 1024

typedef struct HlUnwinder HlUnwinder;

typedef struct
{
  guint length;
  /* Innermost first. Each points inside its instruction: a return address is given less one. */
  guint64 ips[HL_MAX_STACK_DEPTH];
} HlUnwoundStack;

HlUnwinder *hl_unwinder_new (void);
void hl_unwinder_free (HlUnwinder *unwinder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlUnwinder, hl_unwinder_free)

/* @record is a sample with user registers, taken under @attr. The first ip is the one in those
 * registers. Where the copied memory runs out, the user part of the sample's own call chain
 * continues the stack if it provably joins it. */
HlStackEnd hl_unwinder_unwind (HlUnwinder *unwinder, HlSpace *space,
                               const struct perf_event_attr *attr, const HlRecord *record,
                               HlUnwoundStack *stack);
