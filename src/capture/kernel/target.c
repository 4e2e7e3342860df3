#include "capture/kernel/target.h"

#include "capture/kernel/system.h"

#include <glib/gi18n.h>

gboolean
hl_target_is_tasks (HlTarget target)
{
  return target == HL_TARGET_LAUNCH || target == HL_TARGET_PROCESSES || target == HL_TARGET_THREADS;
}

static gboolean
fail_for_id (GError **error, gint32 id, const char *sentence)
{
  g_autofree char *subject = g_strdup_printf ("%d", id);

  return hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, subject, sentence);
}

GArray *
hl_target_list_cpus (const HlCaptureSpec *spec, GError **error)
{
  g_autoptr (GArray) present = hl_cpus_list_present ();

  if (spec->cpus == NULL || hl_target_is_tasks (spec->target))
    return g_steal_pointer (&present);

  g_autoptr (GArray) chosen = hl_cpus_parse (spec->cpus);
  if (chosen == NULL)
    {
      hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, spec->cpus,
                       _ ("This is not a list of CPUs, such as 0,2-3."));
      return NULL;
    }
  for (guint i = 0; i < chosen->len; i++)
    if (!hl_ids_contain (present, g_array_index (chosen, gint32, i)))
      {
        fail_for_id (error, g_array_index (chosen, gint32, i), _ ("There is no such CPU."));
        return NULL;
      }
  return g_steal_pointer (&chosen);
}

GArray *
hl_target_list_processes (const HlCaptureSpec *spec, GError **error)
{
  if (!hl_target_is_tasks (spec->target))
    return hl_ids_list ("/proc");

  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < spec->ids->len; i++)
    {
      gint32 id = g_array_index (spec->ids, gint32, i);
      gint32 pid = hl_proc_find_process (id);

      if (pid <= 0)
        {
          fail_for_id (error, id, _ ("There is no such process or thread."));
          return NULL;
        }
      if (g_hash_table_add (seen, GINT_TO_POINTER (pid)))
        g_array_append_val (pids, pid);
    }

  if (pids->len > 0)
    return g_steal_pointer (&pids);
  hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, NULL, _ ("No process was chosen."));
  return NULL;
}
