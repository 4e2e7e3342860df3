#include "app/worker.h"

/* Shared by all jobs between two changes, so that they pay for one analysis. */
typedef struct
{
  HlAnalyzer *analyzer;
  HlSnapshot *snapshot, *baseline;
  HlQuery query;
  HlAnalysis *analysis; /* made by the first job that runs */
} Input;

typedef struct
{
  HlWorker *worker; /* main thread only; NULL once it has been freed */
  Input *input;
  const HlJob *job;
  GWeakRef owner;
  gconstpointer owner_key;
  gpointer request, result;
  gint superseded; /* atomic */
} Task;

struct HlWorker
{
  GThreadPool *pool;
  Input *input;
  GPtrArray *tasks; /* submitted and not yet back */
};

static void
input_clear (gpointer data)
{
  Input *input = data;

  g_clear_pointer (&input->analysis, hl_analysis_unref);
  g_clear_pointer (&input->baseline, hl_snapshot_unref);
  hl_snapshot_unref (input->snapshot);
  hl_analyzer_unref (input->analyzer);
}

static void
input_unref (Input *input)
{
  g_atomic_rc_box_release_full (input, input_clear);
}

static void
task_free (Task *task)
{
  if (task->result && task->job->free_result)
    task->job->free_result (task->result);
  if (task->request && task->job->free_request)
    task->job->free_request (task->request);
  g_weak_ref_clear (&task->owner);
  input_unref (task->input);
  g_free (task);
}

static gboolean
deliver (gpointer data)
{
  Task *task = data;
  g_autoptr (GObject) owner = g_weak_ref_get (&task->owner);

  if (task->worker)
    g_ptr_array_remove (task->worker->tasks, task);
  if (owner && !g_atomic_int_get (&task->superseded))
    task->job->show (owner, g_steal_pointer (&task->result));
  task_free (task);
  return G_SOURCE_REMOVE;
}

static void
run_task (gpointer data, gpointer unused)
{
  Task *task = data;
  Input *input = task->input;

  if (!g_atomic_int_get (&task->superseded))
    {
      if (!input->analysis)
        input->analysis =
            hl_analysis_new (input->analyzer, input->snapshot, input->baseline, &input->query);
      task->result = task->job->compute (input->analysis, task->request);
    }
  g_idle_add_full (G_PRIORITY_DEFAULT, deliver, task, NULL);
}

HlWorker *
hl_worker_new (void)
{
  HlWorker *worker = g_new0 (HlWorker, 1);

  worker->pool = g_thread_pool_new (run_task, NULL, 1, FALSE, NULL);
  worker->tasks = g_ptr_array_new ();
  return worker;
}

void
hl_worker_free (HlWorker *worker)
{
  for (guint i = 0; i < worker->tasks->len; i++)
    {
      Task *task = g_ptr_array_index (worker->tasks, i);

      task->worker = NULL;
      g_atomic_int_set (&task->superseded, TRUE);
    }
  g_thread_pool_free (worker->pool, FALSE, FALSE);
  g_ptr_array_unref (worker->tasks);
  g_clear_pointer (&worker->input, input_unref);
  g_free (worker);
}

void
hl_worker_set_input (HlWorker *worker, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                     HlSnapshot *baseline, const HlQuery *query)
{
  Input *input = g_atomic_rc_box_new0 (Input);

  input->analyzer = hl_analyzer_ref (analyzer);
  input->snapshot = hl_snapshot_ref (snapshot);
  input->baseline = baseline ? hl_snapshot_ref (baseline) : NULL;
  input->query = *query;
  g_clear_pointer (&worker->input, input_unref);
  worker->input = input;
}

void
hl_worker_submit (HlWorker *worker, GObject *owner, const HlJob *job, gpointer request)
{
  Task *task = g_new0 (Task, 1);

  for (guint i = 0; i < worker->tasks->len; i++)
    {
      Task *earlier = g_ptr_array_index (worker->tasks, i);

      if (earlier->owner_key == owner && earlier->job == job)
        g_atomic_int_set (&earlier->superseded, TRUE);
    }

  task->worker = worker;
  task->input = g_atomic_rc_box_acquire (worker->input);
  task->job = job;
  task->owner_key = owner;
  task->request = request;
  g_weak_ref_init (&task->owner, owner);
  g_ptr_array_add (worker->tasks, task);
  g_thread_pool_push (worker->pool, task, NULL);
}

gboolean
hl_worker_is_idle (const HlWorker *worker)
{
  return worker->tasks->len == 0;
}
