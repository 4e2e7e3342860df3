#include "profile/threads.h"

#include "base/text.h"

typedef struct
{
  gint32 tid;
  const char *comm; /* NULL until a record names it */
  guint32 task;     /* 0 until it is sampled under that name */
  gboolean exited;  /* it is kept, because its last samples follow its EXIT record */
} Thread;

struct HlThreads
{
  HlTables *tables;
  HlColumn threads;
  HlIdMap numbers; /* by tid: its index plus one */
};

/* Valid until the next call. */
static Thread *
get_thread (HlThreads *threads, gint32 tid)
{
  guint32 number = hl_id_map_intern (&threads->numbers, (guint32) tid, threads->threads.length + 1);

  if (number > threads->threads.length)
    hl_column_append (&threads->threads, Thread) = (Thread){ .tid = tid };
  return &hl_column_at (&threads->threads, Thread, number - 1);
}

static void
set_name (HlThreads *threads, gint32 tid, const char *comm)
{
  *get_thread (threads, tid) = (Thread){ .tid = tid, .comm = comm };
}

HlThreads *
hl_threads_new (HlTables *tables)
{
  HlThreads *threads = g_new0 (HlThreads, 1);

  threads->tables = tables;
  set_name (threads, 0, g_intern_static_string ("swapper"));
  return threads;
}

void
hl_threads_free (HlThreads *threads)
{
  hl_column_clear (&threads->threads);
  hl_id_map_clear (&threads->numbers);
  g_free (threads);
}

void
hl_threads_apply (HlThreads *threads, const HlRecord *record)
{
  if (record->type == PERF_RECORD_COMM)
    set_name (threads, record->comm.tid, hl_text_intern_printable (record->comm.name, -1));
  else if (record->type == PERF_RECORD_FORK)
    set_name (threads, record->task.tid, get_thread (threads, record->task.parent_tid)->comm);
  else if (record->type == PERF_RECORD_EXIT)
    get_thread (threads, record->task.tid)->exited = TRUE;
}

static const char *
get_shown_name (const Thread *thread)
{
  if (thread->comm != NULL)
    return thread->comm;

  g_autofree char *name = g_strdup_printf (":%d", thread->tid);
  return g_intern_string (name);
}

guint32
hl_threads_intern_task (HlThreads *threads, gint32 pid, gint32 tid)
{
  HlColumn *tasks = &threads->tables->tasks;
  Thread *thread = get_thread (threads, tid);

  if (thread->task != 0 && hl_column_at (tasks, HlTask, thread->task).pid == pid)
    return thread->task;

  const char *comm = get_shown_name (thread);
  thread->task = tasks->length;
  const char *process_comm = get_thread (threads, pid)->comm;
  hl_column_append (tasks, HlTask) =
      (HlTask){ pid, tid, comm, process_comm != NULL ? process_comm : comm };
  return tasks->length - 1;
}

void
hl_threads_forget (HlThreads *threads)
{
  g_auto (HlColumn) old = threads->threads;

  threads->threads = (HlColumn){ 0 };
  hl_id_map_clear (&threads->numbers);
  for (guint32 i = 0; i < old.length; i++)
    {
      const Thread *thread = &hl_column_at (&old, Thread, i);
      if (!thread->exited)
        set_name (threads, thread->tid, thread->comm);
    }
}
