/* The system call, its errors, and the kernel's lists of CPUs and threads. */
#pragma once

#include "capture/error.h"

#include <linux/perf_event.h>
#include <sys/resource.h>

/* Returns -1 and sets errno on failure. Raises the soft limit on descriptors if it is in the way.
 */
int hl_perf_open (const struct perf_event_attr *attr, int pid, int cpu, int group_fd, gulong flags);
guint64 hl_perf_get_id (int fd);

/* Says what an errno from hl_perf_open() means for @subject, and returns FALSE. */
gboolean hl_perf_fail (GError **error, int code, const char *subject);

/* An event that counts nothing and needs no privilege, to carry a ring or other records. */
struct perf_event_attr hl_perf_dummy_attr (void);

/* The limit on descriptors as it was before hl_perf_open() raised it. */
struct rlimit hl_system_get_descriptor_limit (void);

/* Ascending arrays of gint32. @text is like "0,2-3"; NULL if it is not. */
GArray *hl_cpus_parse (const char *text);
GArray *hl_cpus_list_present (void);
/* The numbered entries of a folder in /proc; none if it has gone. */
GArray *hl_ids_list (const char *folder);
GArray *hl_ids_list_threads (gint32 pid);
gboolean hl_ids_contain (GArray *ids, gint32 id);
gboolean hl_ids_equal (const GArray *a, const GArray *b);

/* The contents of /proc/@id/@name, or NULL. */
char *hl_proc_read (gint32 id, const char *name, gsize *length);

typedef struct
{
  char name[64];
  char state;
  guint32 flags, n_threads;
  guint64 n_minor_faults, cpu_ticks, start_ticks, resident_pages;
} HlTaskStat;

/* Among the flags. */
#define HL_TASK_EXITING 0x4
#define HL_TASK_KERNEL_THREAD 0x200000

gboolean hl_task_stat_read (HlTaskStat *stat, const char *path);
/* @tid is 0 for the sums over the process. Returns FALSE if the task has gone. */
gboolean hl_proc_read_stat (gint32 pid, gint32 tid, HlTaskStat *stat);

/* The process that a thread belongs to, or 0. */
gint32 hl_proc_find_process (gint32 tid);
/* Its real user, or -1. */
guint32 hl_proc_get_uid (gint32 pid);
