#include "events/cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where the perf_event controller lives: version 1, a mixed set-up, or version 2. */
static const char *const hierarchies[] = {
  "/sys/fs/cgroup/perf_event",
  "/sys/fs/cgroup/unified",
  "/sys/fs/cgroup",
};

int
hl_cgroup_open (const char *path)
{
  g_autofree char *inside = g_canonicalize_filename (path, "/");

  for (guint i = 0; i < G_N_ELEMENTS (hierarchies); i++)
    {
      g_autofree char *marker = g_build_filename (hierarchies[i], "cgroup.procs", NULL);
      g_autofree char *folder = g_build_filename (hierarchies[i], inside, NULL);

      if (access (marker, F_OK) == 0)
        return open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
  return -1;
}

gboolean
hl_cgroup_get_id (const char *path, guint64 *id)
{
  int fd = hl_cgroup_open (path);
  struct stat status;

  if (fd < 0)
    return FALSE;

  gboolean found = fstat (fd, &status) == 0;
  close (fd);
  *id = found ? status.st_ino : 0;
  return found;
}
