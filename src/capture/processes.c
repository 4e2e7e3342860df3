#include "capture/processes.h"

#include "base/text.h"
#include "capture/kernel/system.h"

static void
process_free (gpointer data)
{
  HlProcess *process = data;

  g_free (process->name);
  g_free (process->command_line);
  g_free (process);
}

static char *
read_command_line (GPid pid)
{
  gsize length = 0;
  g_autofree char *line = hl_proc_read (pid, "cmdline", &length);

  if (line == NULL)
    return g_strdup ("");
  for (gsize i = 0; i < length; i++)
    if (line[i] == '\0' || line[i] == '\n')
      line[i] = ' ';
  return hl_text_dup_printable (g_strchomp (line), -1);
}

static int
compare_by_falling_time (gconstpointer a, gconstpointer b)
{
  const HlProcess *first = *(HlProcess *const *) a, *second = *(HlProcess *const *) b;

  return (first->cpu_time_ns < second->cpu_time_ns) - (first->cpu_time_ns > second->cpu_time_ns);
}

GPtrArray *
hl_processes_list (void)
{
  g_autoptr (GArray) pids = hl_ids_list ("/proc");
  GPtrArray *processes = g_ptr_array_new_with_free_func (process_free);
  guint64 tick_ns = G_GUINT64_CONSTANT (1000000000) / sysconf (_SC_CLK_TCK);

  for (guint i = 0; i < pids->len; i++)
    {
      GPid pid = g_array_index (pids, gint32, i);
      HlTaskStat stat;

      if (pid == getpid () || !hl_proc_read_stat (pid, 0, &stat)
          || (stat.flags & HL_TASK_KERNEL_THREAD) || (stat.state == 'Z' && stat.n_threads <= 1))
        continue;

      HlProcess process = {
        .pid = pid,
        .uid = hl_proc_get_uid (pid),
        .name = hl_text_dup_printable (stat.name, -1),
        .command_line = read_command_line (pid),
        .n_threads = stat.n_threads,
        .cpu_time_ns = stat.cpu_ticks * tick_ns,
        .resident_bytes = stat.resident_pages * getpagesize (),
      };
      g_ptr_array_add (processes, g_memdup2 (&process, sizeof process));
    }
  g_ptr_array_sort (processes, compare_by_falling_time);
  return processes;
}
