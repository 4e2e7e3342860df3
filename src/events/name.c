#include "events/name.h"

#include <glib/gi18n-lib.h>
#include <linux/hw_breakpoint.h>

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const HlGenericEvent generic_events[] = {
  { "cycles", "cpu-cycles", HARDWARE (CPU_CYCLES), N_ ("Processor cycles: where CPU time goes") },
  { "instructions", NULL, HARDWARE (INSTRUCTIONS), N_ ("Instructions completed") },
  { "cache-references", NULL, HARDWARE (CACHE_REFERENCES),
    N_ ("Memory accesses that reached the last cache level") },
  { "cache-misses", NULL, HARDWARE (CACHE_MISSES), N_ ("Memory accesses that missed every cache") },
  { "branches", "branch-instructions", HARDWARE (BRANCH_INSTRUCTIONS),
    N_ ("Jumps, calls and returns completed") },
  { "branch-misses", NULL, HARDWARE (BRANCH_MISSES), N_ ("Branches that were predicted wrongly") },
  { "bus-cycles", NULL, HARDWARE (BUS_CYCLES), N_ ("Cycles of the processor’s bus clock") },
  { "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE (STALLED_CYCLES_FRONTEND),
    N_ ("Cycles spent waiting for instructions to be fetched and decoded") },
  { "stalled-cycles-backend", "idle-cycles-backend", HARDWARE (STALLED_CYCLES_BACKEND),
    N_ ("Cycles spent waiting for data or an execution unit") },
  { "ref-cycles", NULL, HARDWARE (REF_CPU_CYCLES),
    N_ ("Cycles at a fixed rate, whatever the processor’s speed") },
  { "cpu-clock", NULL, SOFTWARE (CPU_CLOCK), N_ ("CPU time, measured by a timer on each CPU") },
  { "task-clock", NULL, SOFTWARE (TASK_CLOCK),
    N_ ("CPU time, measured by a timer in each thread") },
  { "page-faults", "faults", SOFTWARE (PAGE_FAULTS),
    N_ ("Uses of memory that the kernel first had to provide") },
  { "context-switches", "cs", SOFTWARE (CONTEXT_SWITCHES),
    N_ ("Times a thread left the CPU, to wait or to make way") },
  { "cpu-migrations", "migrations", SOFTWARE (CPU_MIGRATIONS),
    N_ ("Times a thread moved to another CPU") },
  { "minor-faults", NULL, SOFTWARE (PAGE_FAULTS_MIN), N_ ("Page faults served from memory") },
  { "major-faults", NULL, SOFTWARE (PAGE_FAULTS_MAJ), N_ ("Page faults that waited for a disk") },
  { "alignment-faults", NULL, SOFTWARE (ALIGNMENT_FAULTS),
    N_ ("Unaligned accesses that the kernel had to complete") },
  { "emulation-faults", NULL, SOFTWARE (EMULATION_FAULTS),
    N_ ("Instructions that the kernel had to emulate") },
  { "cgroup-switches", NULL, SOFTWARE (CGROUP_SWITCHES),
    N_ ("Context switches into another control group") },
  { "dummy", NULL, SOFTWARE (DUMMY), N_ ("Nothing: records only processes and their memory maps") },
  { "bpf-output", NULL, SOFTWARE (BPF_OUTPUT), N_ ("What a BPF program chooses to write") },
  { 0 },
};

#define LOADS (1 << PERF_COUNT_HW_CACHE_OP_READ)
#define STORES (1 << PERF_COUNT_HW_CACHE_OP_WRITE)
#define PREFETCHES (1 << PERF_COUNT_HW_CACHE_OP_PREFETCH)

/* Each list of spellings is indexed by its PERF_COUNT_HW_CACHE_ value, and starts with perf's. */
typedef const char *const Spellings[6];

static Spellings caches[] = {
  { "L1-dcache", "l1-d", "l1d", "L1-data" },
  { "L1-icache", "l1-i", "l1i", "L1-instruction" },
  { "LLC", "L2" },
  { "dTLB", "d-tlb", "Data-TLB" },
  { "iTLB", "i-tlb", "Instruction-TLB" },
  { "branch", "bpu", "btb", "bpc" },
  { "node" },
};
static const guint8 operations_of_cache[G_N_ELEMENTS (caches)] = {
  LOADS | STORES | PREFETCHES,
  LOADS | PREFETCHES,
  LOADS | STORES | PREFETCHES,
  LOADS | STORES | PREFETCHES,
  LOADS,
  LOADS,
  LOADS | STORES | PREFETCHES,
};
static Spellings operations[] = {
  { "load", "loads", "read" },
  { "store", "stores", "write" },
  { "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static Spellings results[] = {
  { "refs", "Reference", "ops", "access" },
  { "misses", "miss" },
};

const HlGenericEvent *
hl_generic_events_get (void)
{
  return generic_events;
}

static char *
dup_cache_name (guint cache, guint operation, guint result)
{
  if (cache >= G_N_ELEMENTS (caches) || operation >= G_N_ELEMENTS (operations)
      || result >= G_N_ELEMENTS (results) || !(operations_of_cache[cache] & 1 << operation))
    return NULL;
  if (result == PERF_COUNT_HW_CACHE_RESULT_ACCESS)
    return g_strjoin ("-", caches[cache][0], operations[operation][1], NULL);
  return g_strjoin ("-", caches[cache][0], operations[operation][0], results[result][0], NULL);
}

GStrv
hl_cache_events_dup_names (void)
{
  GPtrArray *names = g_ptr_array_new ();

  for (guint cache = 0; cache < G_N_ELEMENTS (caches); cache++)
    for (guint operation = 0; operation < G_N_ELEMENTS (operations); operation++)
      if (operations_of_cache[cache] & 1 << operation)
        for (guint result = 0; result < G_N_ELEMENTS (results); result++)
          g_ptr_array_add (names, dup_cache_name (cache, operation, result));
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

/* Moves @cursor past one of the spellings and a dash after it. Returns its index, or -1. */
static int
take_spelling (const char **cursor, Spellings *table, guint n_rows)
{
  for (guint row = 0; row < n_rows; row++)
    for (const char *const *word = table[row]; *word != NULL; word++)
      if (g_ascii_strncasecmp (*cursor, *word, strlen (*word)) == 0)
        {
          const char *after = *cursor + strlen (*word);

          if (*after == '\0' || (after[0] == '-' && after[1] != '\0'))
            {
              *cursor = after + (*after == '-');
              return row;
            }
        }
  return -1;
}

static gboolean
cache_name_to_attr (const char *name, struct perf_event_attr *attr)
{
  int cache = take_spelling (&name, caches, G_N_ELEMENTS (caches));
  int operation = take_spelling (&name, operations, G_N_ELEMENTS (operations));
  int result = take_spelling (&name, results, G_N_ELEMENTS (results));

  if (operation < 0)
    operation = take_spelling (&name, operations, G_N_ELEMENTS (operations));
  operation = MAX (operation, PERF_COUNT_HW_CACHE_OP_READ);
  result = MAX (result, PERF_COUNT_HW_CACHE_RESULT_ACCESS);
  if (cache < 0 || *name != '\0' || !(operations_of_cache[cache] & 1 << operation))
    return FALSE;
  attr->type = PERF_TYPE_HW_CACHE;
  attr->config = cache | operation << 8 | result << 16;
  return TRUE;
}

gboolean
hl_event_name_to_attr (const char *name, struct perf_event_attr *attr)
{
  guint64 raw;

  for (const HlGenericEvent *event = generic_events; event->name != NULL; event++)
    if (g_str_equal (name, event->name) || g_strcmp0 (name, event->alias) == 0)
      {
        attr->type = event->type;
        attr->config = event->config;
        return TRUE;
      }
  if (name[0] == 'r'
      && g_ascii_string_to_unsigned (name + (g_str_has_prefix (name, "r0x") ? 3 : 1), 16, 0,
                                     G_MAXUINT64, &raw, NULL))
    {
      attr->type = PERF_TYPE_RAW;
      attr->config = raw;
      return TRUE;
    }
  return cache_name_to_attr (name, attr);
}

static char *
dup_bare_name (const struct perf_event_attr *attr)
{
  guint64 config = attr->config;
  char *name;

  if (attr->type == PERF_TYPE_HARDWARE)
    config &= PERF_HW_EVENT_MASK;
  for (const HlGenericEvent *event = generic_events; event->name != NULL; event++)
    if (event->type == attr->type && event->config == config)
      return g_strdup (event->name);

  switch (attr->type)
    {
    case PERF_TYPE_HARDWARE:
      return g_strdup ("unknown-hardware");
    case PERF_TYPE_SOFTWARE:
      return g_strdup ("unknown-software");
    case PERF_TYPE_HW_CACHE:
      name = dup_cache_name (config & 0xff, config >> 8 & 0xff, config >> 16 & 0xff);
      return name != NULL ? name : g_strdup ("invalid-cache");
    case PERF_TYPE_RAW:
      return g_strdup_printf ("raw 0x%llx", attr->config);
    default:
      return g_strdup_printf (
          "mem:0x%llx:%s%s%s", attr->bp_addr, attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
          attr->bp_type & HW_BREAKPOINT_W ? "w" : "", attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
    }
}

char *
hl_event_name_from_attr (const struct perf_event_attr *attr)
{
  if (attr->type == PERF_TYPE_TRACEPOINT)
    return g_strdup ("unknown tracepoint");
  if (attr->type >= PERF_TYPE_MAX)
    return g_strdup_printf ("unknown attr type: %u", attr->type);

  g_autofree char *name = dup_bare_name (attr);
  g_autoptr (GString) modifiers = g_string_new (NULL);

  if (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv)
    g_string_printf (modifiers, "%s%s%s", attr->exclude_kernel ? "" : "k",
                     attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
  g_string_append_len (modifiers, "ppp", attr->precise_ip);

  /* When perf spells out H and G; it gives "cpu-clock:HG" and "cycles:uH". */
  gboolean has_modifiers = modifiers->len > 0;
  if (attr->exclude_host || attr->exclude_guest == has_modifiers)
    g_string_append_printf (modifiers, "%s%s", attr->exclude_host ? "" : "H",
                            attr->exclude_guest ? "" : "G");
  return modifiers->len > 0 ? g_strjoin (":", name, modifiers->str, NULL) : g_steal_pointer (&name);
}

gboolean
hl_event_attr_is_clock (const struct perf_event_attr *attr)
{
  return attr->type == PERF_TYPE_SOFTWARE
         && (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}
