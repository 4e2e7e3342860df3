/* A sample's whole stack as run-time addresses, from whichever of its instruction pointer, call
 * chain and stack memory it has. */
#pragma once

#include "symbols/unwind.h"

#define HL_MAX_CHAIN_LENGTH (2 * HL_MAX_STACK_DEPTH)
#define HL_MAX_CHAIN_PARTS 8

/* A run of addresses in one context. */
typedef struct
{
  guint64 context; /* PERF_CONTEXT_* */
  guint32 begin, end;
} HlChainPart;

typedef struct
{
  /* Innermost first, the sampled instruction leading, each part after its marker. Every address
   * points inside its instruction. */
  guint64 entries[HL_MAX_CHAIN_LENGTH];
  guint32 length;
  HlChainPart parts[HL_MAX_CHAIN_PARTS]; /* at least one, and none empty */
  guint32 n_parts;

  HlStackEnd end;
  gboolean by_frame_pointers; /* then only its outermost address can tell how it ended */
} HlChain;

void hl_chain_build (HlChain *chain, const HlRecord *record, const struct perf_event_attr *attr,
                     HlUnwinder *unwinder, HlSpace *process);

/* Drops the kernel's part where there is a user part. */
void hl_chain_keep_user_part (HlChain *chain);
