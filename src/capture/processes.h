/* The running processes that one could attach to. */
#pragma once

#include <glib.h>

typedef struct
{
  GPid pid;
  guint32 uid;
  char *name, *command_line; /* printable */
  guint32 n_threads;
  guint64 cpu_time_ns; /* since it started: the difference between two lists is its load */
  guint64 resident_bytes;
} HlProcess;

/* Of HlProcess, by falling CPU time, without kernel threads, zombies and the caller. */
GPtrArray *hl_processes_list (void);
