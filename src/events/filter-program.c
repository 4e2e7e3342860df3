#include "events/filter-program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/bpf_perf_event.h>
#include <sys/stat.h>

#if defined(__x86_64__)
#define IP_OFFSET offsetof (struct bpf_perf_event_data, regs.rip)
#else
#define IP_OFFSET offsetof (struct bpf_perf_event_data, regs.pc)
#endif

#define INITIAL_PID_NAMESPACE_INODE 0xEFFFFFFC

/* Helpers return in R0 and take R1 to R5; R6 survives calls, and R10 points above the stack. */
#define CONTEXT BPF_REG_6
#define SCRATCH (-8)

static guint
emit (GArray *code, guint8 opcode, guint8 target, guint8 source, gint16 offset, gint32 immediate)
{
  struct bpf_insn instruction = { opcode, target, source, offset, immediate };

  g_array_append_val (code, instruction);
  return code->len - 1;
}

static void
emit_constant (GArray *code, guint8 target, guint8 kind, guint64 value)
{
  emit (code, BPF_LD | BPF_DW, target, kind, 0, (guint32) value);
  emit (code, 0, 0, 0, 0, value >> 32);
}

static void
emit_move (GArray *code, guint8 target, guint8 source)
{
  emit (code, BPF_ALU64 | BPF_MOV | BPF_X, target, source, 0, 0);
}

static void
emit_call (GArray *code, enum bpf_func_id helper)
{
  emit (code, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

static void
emit_return (GArray *code, gint32 value)
{
  emit_constant (code, BPF_REG_0, 0, value);
  emit (code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

/* Points @target at eight zero bytes. */
static void
emit_scratch (GArray *code, guint8 target)
{
  emit (code, BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, SCRATCH, 0);
  emit_move (code, target, BPF_REG_10);
  emit (code, BPF_ALU64 | BPF_ADD, target, 0, 0, SCRATCH);
}

static void
emit_context_field (GArray *code, guint8 target, gsize offset)
{
  emit (code, BPF_LDX | BPF_MEM | BPF_DW, target, CONTEXT, offset, 0);
}

static void
emit_half (GArray *code, gboolean upper)
{
  if (upper)
    emit (code, BPF_ALU64 | BPF_RSH, BPF_REG_0, 0, 0, 32);
  else
    emit (code, BPF_ALU | BPF_MOV | BPF_X, BPF_REG_0, BPF_REG_0, 0, 0);
}

/* Samples number tasks as the opener's namespace does, so the program must too. */
static void
emit_task_id (GArray *code, gboolean of_process)
{
  struct stat namespace;

  if (stat ("/proc/self/ns/pid", &namespace) != 0
      || namespace.st_ino == INITIAL_PID_NAMESPACE_INODE)
    {
      emit_call (code, BPF_FUNC_get_current_pid_tgid);
      emit_half (code, of_process);
      return;
    }
  emit_constant (code, BPF_REG_1, 0, namespace.st_dev);
  emit_constant (code, BPF_REG_2, 0, namespace.st_ino);
  emit_scratch (code, BPF_REG_3);
  emit_constant (code, BPF_REG_4, 0, sizeof (struct bpf_pidns_info));
  emit_call (code, BPF_FUNC_get_ns_current_pid_tgid);
  emit (code, BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0, BPF_REG_10,
        SCRATCH + (of_process ? (int) offsetof (struct bpf_pidns_info, tgid) : 0), 0);
}

/* Leaves the term's value in R0. */
static void
emit_term (GArray *code, HlTermSource source)
{
  switch (source)
    {
    case HL_SOURCE_IP:
      emit_context_field (code, BPF_REG_0, IP_OFFSET);
      break;
    case HL_SOURCE_ADDR:
      emit_context_field (code, BPF_REG_0, offsetof (struct bpf_perf_event_data, addr));
      break;
    case HL_SOURCE_PERIOD:
      emit_context_field (code, BPF_REG_0, offsetof (struct bpf_perf_event_data, sample_period));
      break;
    case HL_SOURCE_PID:
    case HL_SOURCE_TID:
      emit_task_id (code, source == HL_SOURCE_PID);
      break;
    case HL_SOURCE_CPU:
      emit_call (code, BPF_FUNC_get_smp_processor_id);
      break;
    case HL_SOURCE_TIME:
      emit_call (code, BPF_FUNC_ktime_get_ns);
      break;
    case HL_SOURCE_UID:
    case HL_SOURCE_GID:
      emit_call (code, BPF_FUNC_get_current_uid_gid);
      emit_half (code, source == HL_SOURCE_GID);
      break;
    default:
      g_assert_not_reached ();
    }
}

/* Makes the jump at @index land on the next instruction to be emitted. */
static void
land_jump (GArray *code, guint index)
{
  g_array_index (code, struct bpf_insn, index).off = code->len - index - 1;
}

/* Each comparison that holds jumps over the rest of its clause, which ends by returning. */
static void
emit_clauses (GArray *code, GArray *comparisons, const HlProgramOptions *options)
{
  static const guint8 jumps[] = {
    [HL_OP_EQUAL] = BPF_JEQ,    [HL_OP_NOT_EQUAL] = BPF_JNE, [HL_OP_LESS] = BPF_JLT,
    [HL_OP_AT_MOST] = BPF_JLE,  [HL_OP_GREATER] = BPF_JGT,   [HL_OP_AT_LEAST] = BPF_JGE,
    [HL_OP_ANY_BIT] = BPF_JSET,
  };
  guint pending[HL_MAX_FILTER_COMPARISONS], n_pending = 0;

  for (guint i = 0; i < comparisons->len; i++)
    {
      const HlComparison *comparison = &g_array_index (comparisons, HlComparison, i);

      if (!comparison->in_kernel && options->count_map_fd < 0)
        continue;
      emit_term (code, comparison->term->source);
      emit_constant (code, BPF_REG_1, 0, comparison->value);
      pending[n_pending++] =
          emit (code, BPF_JMP | BPF_X | jumps[comparison->op], BPF_REG_0, BPF_REG_1, 0, 0);
      if (!comparison->ends_clause)
        continue;
      emit_return (code, options->on_tracepoint);
      while (n_pending > 0)
        land_jump (code, pending[--n_pending]);
    }
}

static void
emit_count (GArray *code, const HlProgramOptions *options)
{
  emit_constant (code, BPF_REG_1, BPF_PSEUDO_MAP_FD, options->count_map_fd);
  emit_scratch (code, BPF_REG_2);
  emit_call (code, BPF_FUNC_map_lookup_elem);

  guint without_slot = emit (code, BPF_JMP | BPF_JEQ, BPF_REG_0, 0, 0, 0);
  emit_move (code, BPF_REG_1, BPF_REG_0);
  if (options->on_tracepoint)
    emit_constant (code, BPF_REG_0, 0, 1);
  else
    emit_term (code, HL_SOURCE_PERIOD);
  emit (code, BPF_STX | BPF_ATOMIC | BPF_DW, BPF_REG_1, BPF_REG_0, 0, BPF_ADD);
  land_jump (code, without_slot);
}

static void
emit_output (GArray *code, const HlProgramOptions *options)
{
  emit_move (code, BPF_REG_1, CONTEXT);
  emit_constant (code, BPF_REG_2, BPF_PSEUDO_MAP_FD, options->output_map_fd);
  emit_constant (code, BPF_REG_3, 0, BPF_F_CURRENT_CPU);
  emit_scratch (code, BPF_REG_4);
  emit_constant (code, BPF_REG_5, 0, sizeof (guint32));
  emit_call (code, BPF_FUNC_perf_event_output);
}

int
hl_filter_program_load (GArray *comparisons, const HlProgramOptions *options)
{
  g_autoptr (GArray) code = g_array_new (FALSE, FALSE, sizeof (struct bpf_insn));

  emit_move (code, CONTEXT, BPF_REG_1);
  emit_clauses (code, comparisons, options);
  if (options->count_map_fd >= 0)
    emit_count (code, options);
  if (options->output_map_fd >= 0)
    emit_output (code, options);
  emit_return (code, options->on_tracepoint || options->count_map_fd < 0);

  int fd =
      bpf_prog_load (options->on_tracepoint ? BPF_PROG_TYPE_TRACEPOINT : BPF_PROG_TYPE_PERF_EVENT,
                     "hotline_filter", "GPL", (struct bpf_insn *) code->data, code->len, NULL);
  return MAX (fd, -1);
}

int
hl_filter_count_map_new (void)
{
  int fd = bpf_map_create (BPF_MAP_TYPE_PERCPU_ARRAY, "hotline_count", sizeof (guint32),
                           sizeof (guint64), 1, NULL);

  return MAX (fd, -1);
}

int
hl_filter_output_map_new (void)
{
  int fd = bpf_map_create (BPF_MAP_TYPE_PERF_EVENT_ARRAY, "hotline_output", sizeof (guint32),
                           sizeof (guint32), libbpf_num_possible_cpus (), NULL);

  return MAX (fd, -1);
}
