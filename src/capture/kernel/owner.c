#include "capture/kernel/owner.h"

#include "capture/kernel/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <sys/syscall.h>

int
hl_task_pin (gint32 tid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d", tid, tid);

  return open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

gboolean
hl_task_has_ended (int task_fd)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d/stat", task_fd);
  HlTaskStat stat;

  return !hl_task_stat_read (&stat, path) || (stat.flags & HL_TASK_EXITING);
}

/* Reading this link takes ptrace's read access. Returns an errno, or 0. */
static int
try_ptrace_access (int task_fd)
{
  char target[1];

  return readlinkat (task_fd, "exe", target, sizeof target) < 0 ? errno : 0;
}

/* The raw calls change the calling thread alone. Its capabilities go and return with the uid. */
static int
try_ptrace_access_as (int task_fd, guint32 uid, guint32 gid)
{
  guint32 own_uid = geteuid (), own_gid = getegid ();
  int result = EPERM;

  if (syscall (SYS_setresgid, -1, gid, -1) == 0 && syscall (SYS_setresuid, -1, uid, -1) == 0)
    result = try_ptrace_access (task_fd);
  if (syscall (SYS_setresuid, -1, own_uid, -1) != 0
      || syscall (SYS_setresgid, -1, own_gid, -1) != 0)
    g_error ("Cannot return to the service's own identity: %s", g_strerror (errno));
  return result;
}

static gboolean
has_group (const HlOwner *owner, guint32 gid)
{
  for (guint i = 0; i < owner->gids->len; i++)
    if (g_array_index (owner->gids, guint32, i) == gid)
      return TRUE;
  return FALSE;
}

gboolean
hl_owner_check (const HlOwner *owner, int task_fd, GError **error)
{
  struct stat task;
  int result = EACCES;

  if (fstat (task_fd, &task) == 0 && has_group (owner, task.st_gid))
    result = try_ptrace_access_as (task_fd, owner->uid, task.st_gid);
  if (result == 0)
    return TRUE;

  if (hl_task_has_ended (task_fd))
    return hl_perf_fail (error, ESRCH, NULL);
  return hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, NULL,
                          _ ("The process belongs to another user or has privileges of its own, so "
                             "profiling it needs permission to profile the whole system."));
}

gboolean
hl_task_is_foreign (gint32 tid)
{
  int task_fd = hl_task_pin (tid);

  if (task_fd < 0)
    return FALSE;

  gboolean foreign = try_ptrace_access (task_fd) != 0 && !hl_task_has_ended (task_fd);
  close (task_fd);
  return foreign;
}
