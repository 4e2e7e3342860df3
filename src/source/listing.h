/* The instructions of one function, each with its place in the source. It never changes. */
#pragma once

#include "source/disassembler.h"
#include "symbols/binary.h"

#define HL_MAX_LISTING_BYTES (1 << 20)
#define HL_NO_INDEX G_MAXUINT32

/* Where an instruction is in the source: the innermost level first, the symbol's last. */
typedef struct
{
  const HlSourceFrame *levels;
  guint16 n_levels;
  guint16 n_own_levels; /* down to the listed function's: fewer than all if that was inlined */
} HlChain;

typedef struct
{
  guint64 address, vaddr;
  const char *mnemonic;
  const char *operands; /* printable; a target outside the function is named */
  HlChain chain;
  HlFlow flow;
  guint8 size;
  gboolean follows_gap; /* code that is not the function's lies before it */
  guint32 target;       /* the instruction that it jumps to, or HL_NO_INDEX */
  guint32 predecessor;  /* the one instruction that can run just before it, or HL_NO_INDEX */
} HlInstruction;

typedef struct
{
  guint32 n_instructions;
  const HlInstruction *instructions; /* by address */
  char *problem;                     /* translated: why there are none; else NULL */
} HlListing;

/* @symbols (HlSymbol) are sorted and hold the function. If it is inlined into them, @inlined is its
 * name in the debug info, and only its instructions are listed. @binary may be NULL. */
HlListing *hl_listing_new (HlBinary *binary, GArray *symbols, const char *inlined);
HlListing *hl_listing_ref (HlListing *listing);
void hl_listing_unref (HlListing *listing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlListing, hl_listing_unref)

/* The instruction that @address is inside, or HL_NO_INDEX. */
guint32 hl_listing_find (const HlListing *listing, guint64 address);

/* Appends the levels at @address to @pool (HlSourceFrame), and counts them. Since a pool moves as
 * it grows, hl_chain_settle() must be called on each chain in turn once the pool is complete. */
HlChain hl_chain_collect (HlBinary *binary, guint64 address, const char *inlined, GArray *pool);
void hl_chain_settle (HlChain *chain, GArray *pool, guint *position);
