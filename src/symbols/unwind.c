#include "symbols/unwind.h"

#include "symbols/rules.h"

/* What a step returns when it has reached the caller. */
#define STEPPED HL_STACK_UNCHECKED

/* A frame record is the caller's frame pointer, and above it the return address. */
#define RECORD_SIZE 16
#define RECORD_RETURN_OFFSET 8

#define CACHE_LINE_SIZE 64
#define MIN_PREFETCH_SIZE 1024

struct HlUnwinder
{
  HlRules rules;
  const char *architecture;
  const HlArch *arch;
  guint64 last_walked_size; /* of stack memory */
};

typedef struct
{
  HlRules *rules;
  HlCodeView view;
  HlStackMemory memory;
  HlRegisters registers;
  guint64 preserved; /* the bits of the registers that are followed from frame to frame */
  guint64 ip;
  gboolean interrupted; /* the frame is not in a call, so all its registers are known */
  gboolean sp_exact;    /* else it is only a lower bound */
} Walk;

HlUnwinder *
hl_unwinder_new (void)
{
  return g_new0 (HlUnwinder, 1);
}

void
hl_unwinder_free (HlUnwinder *unwinder)
{
  hl_rules_clear (&unwinder->rules);
  g_free (unwinder);
}

static inline guint64 *
get_register (Walk *walk, guint number)
{
  return &walk->registers.values[number];
}

static inline gboolean
has_link_register (const HlArch *arch)
{
  return arch->return_address != arch->ip;
}

static inline gboolean
is_known (const Walk *walk, guint number)
{
  return (walk->registers.known & hl_register_bit (number)) != 0;
}

static inline HlStackEnd
return_to (Walk *walk, guint64 return_address, guint64 sp)
{
  const HlArch *arch = walk->view.arch;

  return_address &= arch->code_address_mask;
  if (return_address == 0)
    return HL_STACK_NO_UNWIND_INFO;
  /* Only a function that has not touched the stack shares its caller's stack pointer. */
  if (sp < *get_register (walk, arch->sp) + !walk->interrupted)
    return HL_STACK_NO_UNWIND_INFO;
  *get_register (walk, arch->sp) = sp;
  *get_register (walk, arch->ip) = return_address;
  walk->registers.known &= walk->preserved;
  walk->ip = return_address - 1;
  walk->interrupted = FALSE;
  return STEPPED;
}

/* A slot below the stack pointer belongs to an epilogue, which has already restored it. */
static inline void
restore (Walk *walk, guint number, guint64 cfa, gint32 offset)
{
  guint64 slot = cfa + (guint64) offset;

  if (offset == 0 || slot < walk->memory.start)
    return;
  if (hl_stack_memory_read (&walk->memory, slot, get_register (walk, number)))
    walk->registers.known |= hl_register_bit (number);
  else
    walk->registers.known &= ~hl_register_bit (number);
}

static gboolean
keeps_frame_record (const HlArch *arch, const HlRule *rule)
{
  if (rule->kind != HL_RULE_OFFSETS)
    return rule->kind == HL_RULE_FRAME_POINTER;
  return rule->fp_offset != 0
         && rule->return_offset == (gint64) rule->fp_offset + RECORD_RETURN_OFFSET
         && (rule->cfa_register == arch->fp || !arch->record_ends_frame);
}

static inline HlStackEnd
step_by_offsets (Walk *walk, const HlRule *rule)
{
  const HlArch *arch = walk->view.arch;
  guint64 cfa = *get_register (walk, rule->cfa_register) + (guint64) rule->cfa_offset;
  guint64 return_address = *get_register (walk, arch->return_address);

  if (G_UNLIKELY (!is_known (walk, rule->cfa_register)))
    return HL_STACK_NO_UNWIND_INFO;
  if (G_UNLIKELY (!walk->sp_exact) && rule->cfa_register == arch->sp)
    {
      if (!keeps_frame_record (arch, rule))
        return HL_STACK_NO_UNWIND_INFO;
      cfa = *get_register (walk, arch->fp) - (guint64) rule->fp_offset;
    }
  if (G_UNLIKELY (rule->return_offset == 0
                  || cfa + (guint64) rule->return_offset < walk->memory.start))
    {
      if (!walk->interrupted || !has_link_register (arch))
        return HL_STACK_NO_UNWIND_INFO;
    }
  else if (!hl_stack_memory_read (&walk->memory, cfa + (guint64) rule->return_offset,
                                  &return_address))
    return HL_STACK_COPY_TOO_SHORT;

  restore (walk, arch->fp, cfa, rule->fp_offset);
  restore (walk, arch->base, cfa, rule->base_offset);
  walk->sp_exact = TRUE;
  return return_to (walk, return_address, cfa);
}

static HlStackEnd
explain (HlResultKind failure)
{
  return failure == HL_RESULT_BEYOND_STACK ? HL_STACK_COPY_TOO_SHORT : HL_STACK_NO_UNWIND_INFO;
}

static HlResultKind
recover_register (Walk *walk, const HlExpression *expression, guint64 cfa, guint64 *value)
{
  HlResultKind kind =
      hl_expression_evaluate (expression, &walk->registers, &walk->memory, cfa, value);

  if (kind != HL_RESULT_ADDRESS)
    return kind;
  return hl_stack_memory_read (&walk->memory, *value, value) ? HL_RESULT_VALUE
                                                             : HL_RESULT_BEYOND_STACK;
}

static HlStackEnd
step_by_row (Walk *walk, const HlCfiRow *row)
{
  const HlArch *arch = walk->view.arch;
  HlRegisters caller = walk->registers;
  guint64 cfa, value;
  HlResultKind kind = hl_expression_evaluate (&row->cfa, &walk->registers, &walk->memory, 0, &cfa);

  if (kind != HL_RESULT_ADDRESS || !walk->sp_exact)
    return explain (kind);
  caller.values[arch->sp] = cfa;
  for (guint number = 0; number < arch->n_registers; number++)
    {
      if (row->registers[number].n_ops == 0)
        continue;
      kind = recover_register (walk, &row->registers[number], cfa, &value);
      if (kind == HL_RESULT_VALUE)
        {
          caller.values[number] = value;
          caller.known |= hl_register_bit (number);
        }
      else if (number == row->return_address || number == arch->sp)
        return explain (kind);
      else if (!walk->interrupted) /* else an epilogue has restored it */
        caller.known &= ~hl_register_bit (number);
    }
  if (!(caller.known & hl_register_bit (row->return_address)))
    return HL_STACK_NO_UNWIND_INFO;

  guint64 sp = caller.values[arch->sp];

  if (!row->is_signal_frame)
    caller.values[arch->sp] = *get_register (walk, arch->sp);
  walk->registers = caller;
  if (!row->is_signal_frame)
    return return_to (walk, caller.values[row->return_address], sp);
  walk->ip = caller.values[row->return_address];
  walk->interrupted = TRUE;
  return STEPPED;
}

/* With @only_into_runtime, the record counts only if it leads to more code without CFI. */
static HlStackEnd
step_by_frame_pointer (Walk *walk, gboolean only_into_runtime)
{
  const HlArch *arch = walk->view.arch;
  guint64 record = *get_register (walk, arch->fp), return_address, caller_fp;

  if (!is_known (walk, arch->fp) || record % 8 != 0 || record < *get_register (walk, arch->sp))
    return HL_STACK_NO_UNWIND_INFO;
  if (!hl_stack_memory_read (&walk->memory, record, &caller_fp)
      || !hl_stack_memory_read (&walk->memory, record + RECORD_RETURN_OFFSET, &return_address))
    return only_into_runtime ? HL_STACK_NO_UNWIND_INFO : HL_STACK_COPY_TOO_SHORT;

  guint8 caller =
      hl_rules_find (walk->rules, &walk->view, (return_address & arch->code_address_mask) - 1).kind;

  if (only_into_runtime && caller != HL_RULE_FRAME_POINTER && caller != HL_RULE_UNFRAMED)
    return HL_STACK_NO_UNWIND_INFO;
  *get_register (walk, arch->fp) = caller_fp;
  walk->registers.known &= ~hl_register_bit (arch->base);
  walk->sp_exact = arch->record_ends_frame;
  return return_to (walk, return_address, record + RECORD_SIZE);
}

static HlStackEnd
step_by_link_register (Walk *walk)
{
  const HlArch *arch = walk->view.arch;

  if (!walk->interrupted)
    return HL_STACK_NO_UNWIND_INFO;
  walk->sp_exact = FALSE;
  return return_to (walk, *get_register (walk, arch->return_address),
                    *get_register (walk, arch->sp));
}

/* Whether the return address is where a call leaves it, as its call of this very function proves.
 */
static gboolean
has_no_frame_yet (Walk *walk, const HlRule *rule, guint64 *return_address)
{
  const HlArch *arch = walk->view.arch;

  *return_address = *get_register (walk, arch->return_address);
  return walk->interrupted && rule->function_offset != 0
         && (has_link_register (arch)
             || hl_stack_memory_read (&walk->memory, *get_register (walk, arch->sp),
                                      return_address))
         && hl_code_view_follows_call (&walk->view, *return_address & arch->code_address_mask,
                                       walk->ip - rule->function_offset);
}

static HlStackEnd
step_without_cfi (Walk *walk, const HlRule *rule)
{
  const HlArch *arch = walk->view.arch;
  gboolean framed = rule->kind == HL_RULE_FRAME_POINTER;
  guint64 return_address;

  if (!has_link_register (arch) && has_no_frame_yet (walk, rule, &return_address))
    return return_to (walk, return_address, *get_register (walk, arch->sp) + 8);
  if (framed)
    return step_by_frame_pointer (walk, FALSE);
  if (has_link_register (arch) && has_no_frame_yet (walk, rule, &return_address))
    return step_by_link_register (walk);
  /* The frame pointer would skip this function's caller, except in runtimes whose routines run in
   * the frame of the code that they serve. */
  return hl_space_generates_code (walk->view.space) ? step_by_frame_pointer (walk, TRUE)
                                                    : HL_STACK_NO_UNWIND_INFO;
}

static inline HlStackEnd
step (Walk *walk, const HlRule *rule)
{
  if (G_LIKELY (rule->kind == HL_RULE_OFFSETS))
    return step_by_offsets (walk, rule);
  switch (rule->kind)
    {
    case HL_RULE_ROW:
      return step_by_row (walk, hl_rules_get_row (walk->rules, rule));

    case HL_RULE_LINK_REGISTER:
      return step_by_link_register (walk);
    case HL_RULE_FRAME_POINTER:
    case HL_RULE_UNFRAMED:
      return step_without_cfi (walk, rule);
    case HL_RULE_OUTERMOST:
      return HL_STACK_COMPLETE;
    default:
      return HL_STACK_NO_BINARY;
    }
}

static HlStackEnd
walk_copied_stack (Walk *walk, HlUnwoundStack *stack)
{
  HlStackEnd end = STEPPED;

  while (end == STEPPED)
    {
      HlRule rule = hl_rules_find (walk->rules, &walk->view, walk->ip);

      if (rule.kind == HL_RULE_UNMAPPED && stack->length > 0)
        return HL_STACK_NO_UNWIND_INFO;
      if (stack->length == HL_MAX_STACK_DEPTH)
        return HL_STACK_TOO_DEEP;
      stack->ips[stack->length++] = walk->ip;
      /* A signal handler returns to the first instruction of code that never called it. */
      if (G_UNLIKELY (rule.kind == HL_RULE_ROW) && !walk->interrupted
          && hl_rules_get_row (walk->rules, &rule)->is_signal_frame)
        stack->ips[stack->length - 1]++;
      end = step (walk, &rule);
    }
  return end;
}

/* The kernel followed the frame pointer through the same memory, from @fp. Returns the index in the
 * call chain of the return address that it found in the record at @wanted, or 0. */
static guint32
find_record_in_chain (const Walk *walk, const HlSampleRecord *sample, guint64 fp, guint64 wanted)
{
  guint32 index = 0;

  while (index < sample->callchain_length && sample->callchain[index] != PERF_CONTEXT_USER)
    index++;
  /* The marker is followed by the ip, and that by the first record's return address. */
  for (index += 2; index < sample->callchain_length; index++)
    {
      guint64 return_address;

      if (fp == wanted)
        return index;
      if (!hl_stack_memory_read (&walk->memory, fp + RECORD_RETURN_OFFSET, &return_address)
          || (return_address & walk->view.arch->code_address_mask) != sample->callchain[index]
          || !hl_stack_memory_read (&walk->memory, fp, &fp))
        break;
    }
  return 0;
}

static HlStackEnd
continue_by_chain (Walk *walk, const HlSampleRecord *sample, guint64 first_fp,
                   HlUnwoundStack *stack)
{
  const HlArch *arch = walk->view.arch;
  HlRule rule = hl_rules_find (walk->rules, &walk->view, walk->ip);
  guint32 index = is_known (walk, arch->fp) ? find_record_in_chain (walk, sample, first_fp,
                                                                    *get_register (walk, arch->fp))
                                            : 0;

  /* An entry is the caller only of a function that set the frame pointer. */
  for (; index > 0 && index < sample->callchain_length && keeps_frame_record (arch, &rule); index++)
    {
      guint64 ip = sample->callchain[index] - !sample->returns_adjusted;

      rule = hl_rules_find (walk->rules, &walk->view, ip);
      if (rule.kind == HL_RULE_UNMAPPED)
        break;
      if (stack->length == HL_MAX_STACK_DEPTH)
        return HL_STACK_TOO_DEEP;
      stack->ips[stack->length++] = ip;
    }
  return HL_STACK_COPY_TOO_SHORT;
}

/* Not every runtime marks its outermost function in its CFI, and frame pointers never do. */
static gboolean
ends_at_thread_start (const Walk *walk, const HlUnwoundStack *stack)
{
  HlLocation last =
      hl_space_resolve (walk->view.space, stack->ips[stack->length - 1], walk->view.time_ns);

  return hl_binary_starts_thread (last.binary, last.address);
}

static void
load_registers (Walk *walk, guint64 mask, const guint64 *values)
{
  for (; mask != 0; mask &= mask - 1, values++)
    {
      int perf_number = __builtin_ctzll (mask);
      int number = perf_number < HL_MAX_REGISTERS ? walk->view.arch->from_perf[perf_number] : -1;

      if (number < 0)
        continue;
      *get_register (walk, (guint) number) = *values;
      walk->registers.known |= hl_register_bit ((guint) number);
    }
}

static const HlArch *
get_arch (HlUnwinder *unwinder, HlSpace *space)
{
  const char *architecture = hl_space_get_architecture (space);

  if (unwinder->architecture != architecture)
    unwinder->arch = hl_arch_for_name (architecture);
  unwinder->architecture = architecture;
  return unwinder->arch;
}

/* Each step waits for the one before, so without this they would miss the cache one at a time. */
static void
prefetch_stack (const HlUnwinder *unwinder, const HlSampleRecord *sample)
{
  guint64 size = MIN (sample->stack_size, MAX (unwinder->last_walked_size, MIN_PREFETCH_SIZE));

  for (guint64 offset = 0; offset < size; offset += CACHE_LINE_SIZE)
    __builtin_prefetch (sample->stack + offset);
}

/* For code that cannot be unwound at all. */
static HlStackEnd
keep_only_ip (const HlRecord *record, HlUnwoundStack *stack)
{
  if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
    stack->ips[stack->length++] = record->sample.ip;
  return HL_STACK_NO_UNWIND_INFO;
}

HlStackEnd
hl_unwinder_unwind (HlUnwinder *unwinder, HlSpace *space, const struct perf_event_attr *attr,
                    const HlRecord *record, HlUnwoundStack *stack)
{
  const HlSampleRecord *sample = &record->sample;
  const HlArch *arch = get_arch (unwinder, space);

  stack->length = 0;
  if (arch == NULL || sample->regs == NULL || sample->regs_abi != PERF_SAMPLE_REGS_ABI_64)
    return keep_only_ip (record, stack);

  prefetch_stack (unwinder, sample);

  Walk walk = {
    .rules = &unwinder->rules,
    .view = { space, record->time_ns, hl_space_get_stamp (space, record->time_ns), arch },
    .preserved =
        hl_register_bit (arch->sp) | hl_register_bit (arch->fp) | hl_register_bit (arch->base),
    .interrupted = TRUE,
    .sp_exact = TRUE,
  };

  load_registers (&walk, attr->sample_regs_user, sample->regs);
  if (!is_known (&walk, arch->ip) || !is_known (&walk, arch->sp))
    return keep_only_ip (record, stack);
  walk.ip = *get_register (&walk, arch->ip);
  walk.memory =
      (HlStackMemory){ *get_register (&walk, arch->sp), sample->stack_size, sample->stack };

  guint64 first_fp = *get_register (&walk, arch->fp);
  HlStackEnd end = walk_copied_stack (&walk, stack);

  unwinder->last_walked_size = *get_register (&walk, arch->sp) - walk.memory.start;
  if (end == HL_STACK_COPY_TOO_SHORT)
    end = continue_by_chain (&walk, sample, first_fp, stack);
  return end != HL_STACK_COMPLETE && ends_at_thread_start (&walk, stack) ? HL_STACK_COMPLETE : end;
}
