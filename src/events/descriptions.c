#include "events/descriptions.h"

#include <glib/gi18n-lib.h>

char *
hl_describe_cache_event (guint64 config)
{
  static const char *const caches[] = {
    N_ ("First-level data cache"),
    N_ ("First-level instruction cache"),
    N_ ("Last-level cache"),
    N_ ("Address translation cache for data"),
    N_ ("Address translation cache for instructions"),
    N_ ("Branch predictor"),
    N_ ("Memory of the local NUMA node"),
  };
  static const char *const accesses[][2] = {
    { N_ ("reads"), N_ ("reads that missed") },
    { N_ ("writes"), N_ ("writes that missed") },
    { N_ ("prefetches"), N_ ("prefetches that missed") },
  };

  return g_strdup_printf ("%s: %s", _ (caches[config & 0xff]),
                          _ (accesses[config >> 8 & 0xff][config >> 16 & 0xff]));
}

/* The first whose prefix fits. */
static const struct
{
  const char *prefix, *description;
} tracepoints[] = {
  { "raw_syscalls:sys_enter", N_ ("Any system call begins") },
  { "raw_syscalls:sys_exit", N_ ("Any system call returns") },
  { "sched:sched_switch", N_ ("A thread leaves the CPU to another") },
  { "sched:sched_wak", N_ ("A thread is woken up") },
  { "sched:sched_migrate_task", N_ ("A thread moves to another CPU") },
  { "sched:sched_process_fork", N_ ("A process or thread is created") },
  { "sched:sched_process_exec", N_ ("A process starts a program") },
  { "sched:sched_process_exit", N_ ("A process or thread ends") },
  { "block:block_rq_issue", N_ ("A request is sent to a disk") },
  { "block:block_rq_complete", N_ ("A disk completes a request") },
  { "exceptions:page_fault_user", N_ ("A page fault in a program") },
  { "exceptions:page_fault_kernel", N_ ("A page fault in the kernel") },
  { "signal:signal_generate", N_ ("A signal is sent") },
  { "signal:signal_deliver", N_ ("A signal arrives") },
  { "lock:contention_begin", N_ ("The kernel starts to wait for a lock") },
  { "sched:", N_ ("A step in the scheduler") },
  { "block:", N_ ("A step in disk input or output") },
  { "kmem:", N_ ("The kernel allocates or frees memory") },
  { "vmscan:", N_ ("A step in reclaiming memory") },
  { "filemap:", N_ ("A step in the cache of file contents") },
  { "writeback:", N_ ("A step in writing changed files to disk") },
  { "irq", N_ ("A step in handling an interrupt") },
  { "net:", N_ ("A packet passes a network device") },
  { "tcp:", N_ ("A step in a TCP connection") },
  { "timer:", N_ ("A kernel timer is set, cancelled or due") },
  { "power:", N_ ("A change of speed or sleep state") },
  { "workqueue:", N_ ("A step in the kernel’s background work") },
};

char *
hl_describe_tracepoint (const char *name)
{
  if (g_str_has_prefix (name, "syscalls:sys_enter_"))
    return g_strdup_printf (_ ("The system call %s begins"), name + strlen ("syscalls:sys_enter_"));
  if (g_str_has_prefix (name, "syscalls:sys_exit_"))
    return g_strdup_printf (_ ("The system call %s returns"), name + strlen ("syscalls:sys_exit_"));
  for (guint i = 0; i < G_N_ELEMENTS (tracepoints); i++)
    if (g_str_has_prefix (name, tracepoints[i].prefix))
      return g_strdup (_ (tracepoints[i].description));

  g_autofree char *system = g_strndup (name, strcspn (name, ":"));
  return g_strdup_printf (_ ("A step in the kernel’s %s code"), system);
}
