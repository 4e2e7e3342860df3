#include "capture/watch.h"

#include "capture/kernel/owner.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

struct HlWatch
{
  GArray *process_fds, *thread_fds;
};

static void
close_fd (gpointer fd)
{
  close (*(int *) fd);
}

static GArray *
new_fd_array (void)
{
  GArray *fds = g_array_new (FALSE, FALSE, sizeof (int));

  g_array_set_clear_func (fds, close_fd);
  return fds;
}

HlWatch *
hl_watch_new (void)
{
  HlWatch *watch = g_new (HlWatch, 1);

  *watch = (HlWatch){ new_fd_array (), new_fd_array () };
  return watch;
}

void
hl_watch_free (HlWatch *watch)
{
  g_array_unref (watch->process_fds);
  g_array_unref (watch->thread_fds);
  g_free (watch);
}

void
hl_watch_add_process (HlWatch *watch, GPid pid)
{
  int fd = syscall (SYS_pidfd_open, pid, 0);

  if (fd >= 0)
    g_array_append_val (watch->process_fds, fd);
}

void
hl_watch_add_thread (HlWatch *watch, gint32 tid)
{
  int fd = hl_task_pin (tid);

  if (fd >= 0)
    g_array_append_val (watch->thread_fds, fd);
}

static int
get_last (const GArray *fds)
{
  return fds->len > 0 ? g_array_index (fds, int, fds->len - 1) : -1;
}

/* While the last one lives, the others do not matter. */
gboolean
hl_watch_update (HlWatch *watch)
{
  GArray *processes = watch->process_fds, *threads = watch->thread_fds;

  while (processes->len > 0 && poll (&(struct pollfd){ get_last (processes), POLLIN }, 1, 0) > 0)
    g_array_set_size (processes, processes->len - 1);
  while (threads->len > 0 && hl_task_has_ended (get_last (threads)))
    g_array_set_size (threads, threads->len - 1);
  return processes->len + threads->len > 0;
}

int
hl_watch_get_fd (const HlWatch *watch)
{
  return get_last (watch->process_fds);
}
