#include "capture/kernel/clones.h"

#include "capture/kernel/system.h"

#define PATIENCE_US 500000
#define POLL_US 500
#define LONGER_THAN_A_CLONE_NS 1000000

typedef struct
{
  gint32 tid;
  guint64 ran_ns;
} Suspect;

/* Returns FALSE for a thread that has gone or is asleep, which clone() never is interruptibly. */
static gboolean
examine (gint32 pid, gint32 tid, Suspect *suspect)
{
  HlTaskStat stat;

  if (!hl_proc_read_stat (pid, tid, &stat) || (stat.state != 'R' && stat.state != 'D'))
    return FALSE;

  g_autofree char *times = hl_proc_read (tid, "schedstat", NULL);
  if (times == NULL)
    return FALSE;
  *suspect = (Suspect){ tid, g_ascii_strtoull (times, NULL, 10) };
  return TRUE;
}

void
hl_clones_wait (gint32 pid, void (*meanwhile) (gpointer data), gpointer data)
{
  gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US;
  g_autoptr (GArray) tids = hl_ids_list_threads (pid);
  g_autoptr (GArray) suspects = g_array_new (FALSE, FALSE, sizeof (Suspect));
  Suspect now;

  for (guint i = 0; i < tids->len; i++)
    if (examine (pid, g_array_index (tids, gint32, i), &now))
      g_array_append_val (suspects, now);

  for (guint i = 0; i < suspects->len; i++)
    {
      Suspect then = g_array_index (suspects, Suspect, i);

      while (g_get_monotonic_time () < deadline_us && examine (pid, then.tid, &now)
             && now.ran_ns - then.ran_ns < LONGER_THAN_A_CLONE_NS)
        {
          if (meanwhile != NULL)
            meanwhile (data);
          g_usleep (POLL_US);
        }
    }
}
