#include "capture/kernel/tasks.h"

#include "capture/kernel/system.h"

/* Returns an empty text for a task without memory. */
static char *
read_executable_maps (gint32 tid)
{
  g_autofree char *maps = hl_proc_read (tid, "maps", NULL);
  GString *executable = g_string_new (NULL);
  char *rest = maps;

  for (const char *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      const char *permissions = strchr (line, ' ');

      if (permissions != NULL && strnlen (permissions, 4) == 4 && permissions[3] == 'x')
        g_string_append_c (g_string_append (executable, line), '\n');
    }
  return g_string_free (executable, FALSE);
}

/* Returns NULL if the thread cannot or may not tell. The check comes last: it then covers a program
 * that gained privileges meanwhile, and a number that went to another task. */
static char *
read_maps_of_owner (gint32 tid, const HlOwner *owner)
{
  int task_fd = owner != NULL ? hl_task_pin (tid) : -1;
  g_autofree char *maps = read_executable_maps (tid);
  gboolean allowed = owner == NULL || hl_owner_check (owner, task_fd, NULL);

  if (task_fd >= 0)
    close (task_fd);
  return allowed && *maps != '\0' ? g_steal_pointer (&maps) : NULL;
}

static void
describe_process (GVariantBuilder *processes, gint32 pid, const HlOwner *owner)
{
  g_autoptr (GArray) tids = hl_ids_list_threads (pid);
  g_auto (GVariantBuilder) threads = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(iay)"));

  for (guint i = 0; i < tids->len; i++)
    {
      gint32 tid = g_array_index (tids, gint32, i);
      HlTaskStat stat;

      if (hl_proc_read_stat (pid, tid, &stat))
        g_variant_builder_add (&threads, "(i^ay)", tid, stat.name);
    }

  /* A main thread that has exited has no maps; the others still do. */
  g_autofree char *maps = read_maps_of_owner (pid, owner);
  for (guint i = 0; maps == NULL && i < tids->len; i++)
    if (g_array_index (tids, gint32, i) != pid)
      maps = read_maps_of_owner (g_array_index (tids, gint32, i), owner);

  if (maps != NULL || owner == NULL)
    g_variant_builder_add (processes, "(ia(iay)^ay)", pid, &threads, maps ?: "");
}

GVariant *
hl_tasks_describe (const GArray *pids, const HlOwner *owner)
{
  GVariantBuilder processes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (HL_TASKS_TYPE));

  for (guint i = 0; i < pids->len; i++)
    describe_process (&processes, g_array_index (pids, gint32, i), owner);
  return g_variant_builder_end (&processes);
}
