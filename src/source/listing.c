#include "source/listing.h"

#include "symbols/demangle.h"

#include <glib/gi18n.h>
#include <stdlib.h>

typedef struct
{
  HlListing listing;
  GArray *instructions, *levels;
  GStringChunk *strings;
} Listing;

typedef struct
{
  Listing *self;
  HlBinary *binary;
  const char *inlined;
  HlDisassembler *disassembler;
  GArray *targets;  /* the vaddr that each listed instruction jumps to, or 0 */
  GArray *arrivals; /* the vaddrs that instructions which are not listed jump to */
} Builder;

HlChain
hl_chain_collect (HlBinary *binary, guint64 address, const char *inlined, GArray *pool)
{
  guint first = pool->len;
  HlChain chain = { 0 };

  hl_binary_find_source (binary, address, pool);
  g_array_set_size (pool, MIN (pool->len, first + G_MAXUINT16));
  chain.n_own_levels = chain.n_levels = pool->len - first;
  while (inlined && chain.n_own_levels > 0
         && g_strcmp0 (g_array_index (pool, HlSourceFrame, first + chain.n_own_levels - 1).function,
                       inlined)
                != 0)
    chain.n_own_levels--;
  return chain;
}

void
hl_chain_settle (HlChain *chain, GArray *pool, guint *position)
{
  chain->levels = chain->n_levels > 0 ? &g_array_index (pool, HlSourceFrame, *position) : NULL;
  *position += chain->n_levels;
}

static const char *
name_target (Builder *builder, const HlSymbol *host, const HlDecoded *decoded)
{
  g_autofree char *name = NULL;
  g_autofree char *text = NULL;
  guint64 address;
  HlSymbol symbol;

  if (decoded->target_vaddr == 0
      || !hl_binary_vaddr_to_address (builder->binary, decoded->target_vaddr, &address)
      || (decoded->flow != HL_FLOW_CALL && address >= host->start && address < host->end)
      || !hl_binary_find_symbol (builder->binary, address, &symbol) || !symbol.name)
    return g_string_chunk_insert (builder->self->strings, decoded->operands);

  name = hl_demangle (symbol.name, HL_NAME_SHORT);
  text = address == symbol.start
             ? g_strdup_printf ("%s <%s>", decoded->operands, name)
             : g_strdup_printf ("%s <%s+0x%" G_GINT64_MODIFIER "x>", decoded->operands, name,
                                address - symbol.start);
  return g_string_chunk_insert (builder->self->strings, text);
}

static void
add_instruction (Builder *builder, const HlSymbol *host, guint64 address, guint64 vaddr,
                 const HlDecoded *decoded)
{
  Listing *self = builder->self;
  HlChain chain = hl_chain_collect (builder->binary, address, builder->inlined, self->levels);
  guint64 target = decoded->flow == HL_FLOW_CALL ? 0 : decoded->target_vaddr;
  HlInstruction instruction = { .address = address,
                                .vaddr = vaddr,
                                .chain = chain,
                                .flow = decoded->flow,
                                .size = decoded->size,
                                .predecessor = HL_NO_INDEX };

  if (builder->inlined && chain.n_own_levels == 0)
    {
      g_array_set_size (self->levels, self->levels->len - chain.n_levels);
      if (target != 0)
        g_array_append_val (builder->arrivals, target);
      return;
    }

  instruction.mnemonic = g_string_chunk_insert_const (self->strings, decoded->mnemonic);
  instruction.operands = name_target (builder, host, decoded);
  g_array_append_val (self->instructions, instruction);
  g_array_append_val (builder->targets, target);
}

static void
add_symbol (Builder *builder, const HlSymbol *symbol)
{
  g_autoptr (GBytes) bytes = hl_binary_read (builder->binary, symbol->start, symbol->end);
  const guint8 *code;
  guint64 vaddr;
  gsize size;

  if (!bytes || !hl_binary_address_to_vaddr (builder->binary, symbol->start, &vaddr))
    return;

  code = g_bytes_get_data (bytes, &size);
  for (gsize at = 0; at < size;)
    {
      HlDecoded decoded =
          hl_disassembler_decode (builder->disassembler, code + at, size - at, vaddr + at);

      add_instruction (builder, symbol, symbol->start + at, vaddr + at, &decoded);
      at += decoded.size;
    }
}

static guint32
find_vaddr (const Builder *builder, guint64 vaddr)
{
  const HlListing *listing = &builder->self->listing;
  guint32 index = HL_NO_INDEX;
  guint64 address;

  if (vaddr != 0 && hl_binary_vaddr_to_address (builder->binary, vaddr, &address))
    index = hl_listing_find (listing, address);
  return index != HL_NO_INDEX && listing->instructions[index].vaddr == vaddr ? index : HL_NO_INDEX;
}

static gboolean
is_padding (const HlInstruction *instruction, guint n_ways_in)
{
  return n_ways_in == 0 && strstr (instruction->mnemonic, "nop");
}

static void
link_instructions (Builder *builder)
{
  guint32 count = builder->self->instructions->len;
  HlInstruction *all = (HlInstruction *) builder->self->instructions->data;
  g_autofree guint *n_ways_in = g_new0 (guint, count);

  for (guint i = 0; i < builder->arrivals->len; i++)
    {
      guint32 target = find_vaddr (builder, g_array_index (builder->arrivals, guint64, i));

      if (target != HL_NO_INDEX)
        n_ways_in[target]++;
    }
  for (guint32 i = 0; i < count; i++)
    {
      guint32 target = find_vaddr (builder, g_array_index (builder->targets, guint64, i));

      all[i].target = target;
      if (target != HL_NO_INDEX)
        {
          n_ways_in[target]++;
          all[target].predecessor = i;
        }
    }

  for (guint32 i = 0; i < count; i++)
    {
      all[i].follows_gap = i > 0 && all[i - 1].address + all[i - 1].size != all[i].address;

      /* After a call, what ran last is the callee's return. */
      if (i == 0 || all[i].follows_gap || all[i - 1].flow == HL_FLOW_CALL)
        {
          n_ways_in[i]++;
          all[i].predecessor = HL_NO_INDEX;
        }
      else if ((all[i - 1].flow == HL_FLOW_NEXT || all[i - 1].flow == HL_FLOW_BRANCH)
               && !is_padding (&all[i - 1], n_ways_in[i - 1]))
        {
          n_ways_in[i]++;
          all[i].predecessor = i - 1;
        }
      if (n_ways_in[i] != 1)
        all[i].predecessor = HL_NO_INDEX;
    }
}

static char *
explain_absence (HlBinary *binary, const Builder *builder, guint64 n_bytes)
{
  if (!binary)
    return g_strdup (_ ("This profile has no samples in the function’s code."));
  switch (hl_binary_query_file (binary, NULL))
    {
    case HL_FILE_NONE:
      return g_strdup (_ ("This code is in no file, so its instructions cannot be shown."));
    case HL_FILE_FOUND:
      break;
    default:
      return hl_binary_dup_problem (binary);
    }
  if (!builder->disassembler)
    return g_strdup (_ ("Assembly is shown only for x86 and AArch64."));
  if (n_bytes > HL_MAX_LISTING_BYTES)
    return g_strdup (_ ("The function has more than 1 MiB of code, which is too much to show."));
  return g_strdup (_ ("It is not known where this function begins and ends."));
}

HlListing *
hl_listing_new (HlBinary *binary, GArray *symbols, const char *inlined)
{
  Listing *self = g_atomic_rc_box_new0 (Listing);
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) arrivals = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (HlDisassembler) disassembler = NULL;
  Builder builder = { self, binary, inlined, .targets = targets, .arrivals = arrivals };
  guint64 n_bytes = 0, end = 0;
  HlFileInfo info;

  self->instructions = g_array_new (FALSE, FALSE, sizeof (HlInstruction));
  self->levels = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  self->strings = g_string_chunk_new (4096);
  if (binary && hl_binary_query_file (binary, &info) == HL_FILE_FOUND)
    builder.disassembler = disassembler = hl_disassembler_new (info.machine);

  for (guint i = 0; i < symbols->len && disassembler; i++)
    {
      const HlSymbol *symbol = &g_array_index (symbols, HlSymbol, i);

      n_bytes += MIN (symbol->end - symbol->start, HL_MAX_LISTING_BYTES + 1);
      if (n_bytes <= HL_MAX_LISTING_BYTES && symbol->start >= end)
        add_symbol (&builder, symbol);
      end = MAX (end, symbol->end);
    }

  self->listing.n_instructions = self->instructions->len;
  self->listing.instructions = (const HlInstruction *) self->instructions->data;
  for (guint i = 0, position = 0; i < self->instructions->len; i++)
    hl_chain_settle (&g_array_index (self->instructions, HlInstruction, i).chain, self->levels,
                     &position);
  link_instructions (&builder);
  if (self->instructions->len == 0)
    self->listing.problem = explain_absence (binary, &builder, n_bytes);
  return &self->listing;
}

HlListing *
hl_listing_ref (HlListing *listing)
{
  return g_atomic_rc_box_acquire (listing);
}

static void
listing_clear (gpointer data)
{
  Listing *self = data;

  g_array_unref (self->instructions);
  g_array_unref (self->levels);
  g_string_chunk_free (self->strings);
  g_free (self->listing.problem);
}

void
hl_listing_unref (HlListing *listing)
{
  g_atomic_rc_box_release_full (listing, listing_clear);
}

static int
compare_address (const void *key, const void *item)
{
  guint64 address = *(const guint64 *) key;
  const HlInstruction *instruction = item;

  return address < instruction->address ? -1 : address - instruction->address >= instruction->size;
}

guint32
hl_listing_find (const HlListing *listing, guint64 address)
{
  const HlInstruction *found = NULL;

  if (listing->n_instructions > 0)
    found = bsearch (&address, listing->instructions, listing->n_instructions, sizeof *found,
                     compare_address);
  return found ? (guint32) (found - listing->instructions) : HL_NO_INDEX;
}
