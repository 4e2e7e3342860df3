#include "capture/kernel/system.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>

#define MAX_CPUS 8192

struct rlimit
hl_system_get_descriptor_limit (void)
{
  static struct rlimit original;
  static gsize known;

  if (g_once_init_enter (&known))
    {
      getrlimit (RLIMIT_NOFILE, &original);
      g_once_init_leave (&known, TRUE);
    }
  return original;
}

int
hl_perf_open (const struct perf_event_attr *attr, int pid, int cpu, int group_fd, gulong flags)
{
  struct rlimit limit = hl_system_get_descriptor_limit ();
  struct perf_event_attr sized = *attr;

  sized.size = sizeof sized;
  flags |= PERF_FLAG_FD_CLOEXEC;

  int fd = syscall (SYS_perf_event_open, &sized, pid, cpu, group_fd, flags);
  /* Well before the limit, as the rest of the program needs descriptors too. */
  if (fd < 0 ? errno == EMFILE : (rlim_t) fd == limit.rlim_cur / 2)
    {
      setrlimit (RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
      if (fd < 0)
        fd = syscall (SYS_perf_event_open, &sized, pid, cpu, group_fd, flags);
    }
  return fd;
}

guint64
hl_perf_get_id (int fd)
{
  guint64 id = 0;

  ioctl (fd, PERF_EVENT_IOC_ID, &id);
  return id;
}

gboolean
hl_perf_fail (GError **error, int code, const char *subject)
{
  switch (code)
    {
    case EACCES:
    case EPERM:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_DENIED, subject,
                              _ ("The kernel does not permit measuring this."));
    case ESRCH:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, NULL,
                              _ ("The process has already ended."));
    case ENOENT:
    case ENODEV:
    case ENXIO:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_UNSUPPORTED, subject,
                              _ ("This computer cannot measure this event. Virtual machines often "
                                 "lack hardware counters; cpu-clock works everywhere."));
    case EINVAL:
    case EOPNOTSUPP:
    case EOVERFLOW:
    case E2BIG:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_UNSUPPORTED, subject,
                              _ ("The kernel does not support this event with these modifiers and "
                                 "options, or in this group."));
    case ENOSYS:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_UNSUPPORTED, NULL,
                              _ ("This kernel was built without performance events."));
    case EMFILE:
    case ENFILE:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_LIMIT, NULL,
                              _ ("Too many open files. Choose fewer events or threads, or the "
                                 "whole system."));
    case ENOSPC:
    case EBUSY:
      return hl_capture_fail (
          error, HL_CAPTURE_ERROR_LIMIT, subject,
          _ ("The processor has no counter or breakpoint left for this event."));
    default:
      return hl_capture_fail (error, HL_CAPTURE_ERROR_FAILED, subject, g_strerror (code));
    }
}

struct perf_event_attr
hl_perf_dummy_attr (void)
{
  return (struct perf_event_attr){
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_DUMMY,
    .exclude_kernel = TRUE,
    .exclude_hv = TRUE,
    .use_clockid = TRUE,
    .clockid = CLOCK_MONOTONIC,
  };
}

static int
compare_ids (const void *a, const void *b)
{
  return *(const gint32 *) a - *(const gint32 *) b;
}

static gboolean
parse_id (const char *text, gint32 max, gint32 *id)
{
  guint64 value = 0;
  gboolean valid = g_ascii_string_to_unsigned (text, 10, 0, max, &value, NULL);

  *id = value;
  return valid;
}

GArray *
hl_cpus_parse (const char *text)
{
  g_auto (GStrv) ranges = g_strsplit (text, ",", MAX_CPUS);
  guint8 listed[MAX_CPUS] = { 0 };

  for (char **range = ranges; *range != NULL; range++)
    {
      g_auto (GStrv) ends = g_strsplit (g_strstrip (*range), "-", 2);
      gint32 first, last;

      if (ends[0] == NULL || !parse_id (ends[0], MAX_CPUS - 1, &first)
          || !parse_id (ends[ends[1] != NULL], MAX_CPUS - 1, &last) || last < first)
        return NULL;
      memset (listed + first, TRUE, last - first + 1);
    }

  GArray *cpus = g_array_new (FALSE, FALSE, sizeof (gint32));
  for (gint32 cpu = 0; cpu < MAX_CPUS; cpu++)
    if (listed[cpu])
      g_array_append_val (cpus, cpu);
  return cpus;
}

GArray *
hl_cpus_list_present (void)
{
  const char *path = "/sys/devices/system/cpu/present";
  g_autofree char *text = NULL;
  GArray *cpus = g_file_get_contents (path, &text, NULL, NULL) ? hl_cpus_parse (text) : NULL;

  return cpus != NULL ? cpus : hl_cpus_parse ("");
}

GArray *
hl_ids_list (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  gint32 id;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (parse_id (name, G_MAXINT32, &id))
      g_array_append_val (ids, id);
  g_array_sort (ids, compare_ids);
  return ids;
}

GArray *
hl_ids_list_threads (gint32 pid)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/task", pid);

  return hl_ids_list (folder);
}

gboolean
hl_ids_contain (GArray *ids, gint32 id)
{
  return g_array_binary_search (ids, &id, compare_ids, NULL);
}

gboolean
hl_ids_equal (const GArray *a, const GArray *b)
{
  return a->len == b->len
         && (a->len == 0 || memcmp (a->data, b->data, a->len * sizeof (gint32)) == 0);
}

char *
hl_proc_read (gint32 id, const char *name, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", id, name);
  char *text = NULL;

  g_file_get_contents (path, &text, length, NULL);
  return text;
}

gboolean
hl_task_stat_read (HlTaskStat *stat, const char *path)
{
  /* Counted from the state, which follows the name; see proc_pid_stat(5). */
  enum
  {
    FLAGS = 6,
    MINOR_FAULTS = 7,
    USER_TICKS = 11,
    KERNEL_TICKS = 12,
    THREADS = 17,
    START_TICKS = 19,
    RESIDENT_PAGES = 21,
    N_FIELDS
  };
  g_autofree char *text = NULL;
  char *name = g_file_get_contents (path, &text, NULL, NULL) ? strchr (text, '(') : NULL;
  char *cursor = name != NULL ? strrchr (name, ')') : NULL;
  guint64 fields[N_FIELDS];

  if (cursor == NULL || strlen (cursor) < strlen (") R"))
    return FALSE;

  *cursor = '\0';
  g_strlcpy (stat->name, name + 1, sizeof stat->name);
  stat->state = cursor[2];
  cursor += 3;
  for (guint i = 1; i < N_FIELDS; i++)
    fields[i] = g_ascii_strtoull (cursor, &cursor, 10);

  stat->flags = fields[FLAGS];
  stat->n_threads = fields[THREADS];
  stat->n_minor_faults = fields[MINOR_FAULTS];
  stat->cpu_ticks = fields[USER_TICKS] + fields[KERNEL_TICKS];
  stat->start_ticks = fields[START_TICKS];
  stat->resident_pages = fields[RESIDENT_PAGES];
  return TRUE;
}

gboolean
hl_proc_read_stat (gint32 pid, gint32 tid, HlTaskStat *stat)
{
  g_autofree char *path = tid == 0 ? g_strdup_printf ("/proc/%d/stat", pid)
                                   : g_strdup_printf ("/proc/%d/task/%d/stat", pid, tid);

  return hl_task_stat_read (stat, path);
}

static gint64
read_status_number (gint32 id, const char *label, gint64 missing)
{
  g_autofree char *status = hl_proc_read (id, "status", NULL);
  const char *line = status != NULL ? strstr (status, label) : NULL;

  return line != NULL ? g_ascii_strtoll (line + strlen (label), NULL, 10) : missing;
}

gint32
hl_proc_find_process (gint32 tid)
{
  return read_status_number (tid, "\nTgid:", 0);
}

guint32
hl_proc_get_uid (gint32 pid)
{
  return read_status_number (pid, "\nUid:", -1);
}
