#include "profile/chain.h"

static guint64
get_sampled_context (const HlRecord *record)
{
  switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK)
    {
    case PERF_RECORD_MISC_KERNEL:
      return PERF_CONTEXT_KERNEL;
    case PERF_RECORD_MISC_USER:
      return PERF_CONTEXT_USER;
    case PERF_RECORD_MISC_GUEST_KERNEL:
      return PERF_CONTEXT_GUEST_KERNEL;
    case PERF_RECORD_MISC_GUEST_USER:
      return PERF_CONTEXT_GUEST_USER;
    default:
      return PERF_CONTEXT_HV;
    }
}

static void
begin_part (HlChain *chain, guint64 context, guint64 ip)
{
  chain->entries[chain->length++] = context;
  chain->parts[chain->n_parts++] = (HlChainPart){ context, chain->length, chain->length + 1 };
  chain->entries[chain->length++] = ip;
}

/* @ips is a context's stack from its innermost instruction outwards. The first such stack in the
 * sampled context starts with that instruction again, or with where the interrupt skidded to. */
static void
append (HlChain *chain, guint64 context, const guint64 *ips, guint32 n_ips, guint64 adjustment)
{
  if (n_ips == 0)
    return;
  if (chain->n_parts == HL_MAX_CHAIN_PARTS || chain->length + n_ips + 1 > HL_MAX_CHAIN_LENGTH)
    {
      chain->end = HL_STACK_TOO_DEEP;
      if (chain->n_parts == HL_MAX_CHAIN_PARTS || chain->length + 2 > HL_MAX_CHAIN_LENGTH)
        return;
      n_ips = HL_MAX_CHAIN_LENGTH - chain->length - 1;
    }

  if (chain->length > 2 || chain->parts[0].context != context)
    begin_part (chain, context, ips[0]);

  guint64 *out = &chain->entries[chain->length];
  for (guint32 i = 1; i < n_ips; i++)
    out[i - 1] = ips[i] - (ips[i] != 0 ? adjustment : 0);
  chain->length += n_ips - 1;
  chain->parts[chain->n_parts - 1].end = chain->length;
}

static void
append_recorded (HlChain *chain, const HlSampleRecord *sample, gboolean with_user)
{
  guint64 context = chain->parts[0].context;

  for (guint32 begin = 0, end; begin < sample->callchain_length; begin = end + 1)
    {
      for (end = begin; end < sample->callchain_length; end++)
        if (sample->callchain[end] >= PERF_CONTEXT_MAX)
          break;
      if (with_user || context != PERF_CONTEXT_USER)
        append (chain, context, &sample->callchain[begin], end - begin, !sample->returns_adjusted);
      if (end < sample->callchain_length)
        context = sample->callchain[end];
    }
}

void
hl_chain_build (HlChain *chain, const HlRecord *record, const struct perf_event_attr *attr,
                HlUnwinder *unwinder, HlSpace *process)
{
  const HlSampleRecord *sample = &record->sample;
  gboolean can_unwind = sample->regs != NULL && (attr->sample_type & PERF_SAMPLE_STACK_USER) != 0;

  chain->length = chain->n_parts = 0;
  chain->end = sample->stack_end;
  chain->by_frame_pointers = FALSE;
  begin_part (chain, get_sampled_context (record), sample->ip);
  append_recorded (chain, sample, !can_unwind);
  if (chain->end != HL_STACK_UNCHECKED)
    return;

  if (can_unwind)
    {
      HlUnwoundStack unwound;

      chain->end = hl_unwinder_unwind (unwinder, process, attr, record, &unwound);
      append (chain, PERF_CONTEXT_USER, unwound.ips, unwound.length, 0);
    }
  else if (sample->callchain_length == 0)
    return;
  else if (chain->parts[chain->n_parts - 1].context == PERF_CONTEXT_USER)
    chain->by_frame_pointers = TRUE;
  else if (!attr->exclude_callchain_user || (attr->sample_type & PERF_SAMPLE_STACK_USER) != 0)
    chain->end = HL_STACK_COMPLETE; /* a thread with no user side */
}

void
hl_chain_keep_user_part (HlChain *chain)
{
  HlChainPart user = chain->parts[chain->n_parts - 1];

  if (user.context != PERF_CONTEXT_USER)
    return;
  chain->length = user.end - user.begin + 1;
  memmove (chain->entries, &chain->entries[user.begin - 1], chain->length * sizeof (guint64));
  chain->parts[0] = (HlChainPart){ PERF_CONTEXT_USER, 1, chain->length };
  chain->n_parts = 1;
}
