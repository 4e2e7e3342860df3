/* A thread that appears during an attach has inherited all of its creator's events, some or none,
 * and the kernel does not say which. So each thread's events are opened between two witnesses:
 * inheritable events that write a record whenever a thread that has them is scheduled. A new thread
 * that shows the later witness has everything; one that shows only the earlier may have a part. */
#include "capture/kernel/attach.h"

#include "capture/kernel/clones.h"
#include "capture/kernel/ring.h"
#include "capture/kernel/system.h"

#include <errno.h>
#include <sys/ioctl.h>

#define PATIENCE_US (5 * G_USEC_PER_SEC)
#define PARTIAL_GRACE_US 200000 /* most partly covered threads end by themselves */
#define POLL_US 500
#define QUIET_ROUNDS 4 /* a listing can skip threads when another exits under it */
#define WITNESS_RING_BYTES (512 << 10)

/* A thread on which events were opened. */
typedef struct
{
  gint32 tid;
  guint number; /* in the order of opening */
  gboolean closed;
  GArray *witness_fds;
  gint64 partial_since_us; /* since when a living heir has had only a part; else 0 */
  gboolean partial_now;
} Root;

typedef struct
{
  guint64 id;
  Root *root;
  gboolean later;
} Witness;

typedef struct
{
  Root *root; /* its latest own */
  gboolean gone;
  gboolean counted_out;  /* partly covered, and found to have gone in an earlier round */
  GHashTable *inherited; /* Root to whether it showed the later witness */
} Thread;

typedef struct
{
  gint32 pid;
  const HlAttachFuncs *funcs;
  gpointer data;
  GArray *cpus;
  GPtrArray *rings, *roots;
  GHashTable *witnesses; /* by id */
  GHashTable *threads;   /* by tid */
  gint64 deadline_us;
  gboolean testimony_lost;
} Attach;

static void
root_free (Root *root)
{
  for (guint i = 0; i < root->witness_fds->len; i++)
    close (g_array_index (root->witness_fds, int, i));
  g_array_unref (root->witness_fds);
  g_free (root);
}

static void
thread_free (Thread *thread)
{
  g_hash_table_unref (thread->inherited);
  g_free (thread);
}

static void
attach_clear (Attach *attach)
{
  g_array_unref (attach->cpus);
  g_ptr_array_unref (attach->roots);
  g_clear_pointer (&attach->rings, g_ptr_array_unref);
  g_hash_table_unref (attach->witnesses);
  g_hash_table_unref (attach->threads);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Attach, attach_clear)

static Thread *
get_thread (Attach *attach, gint32 tid)
{
  Thread *thread = g_hash_table_lookup (attach->threads, GINT_TO_POINTER (tid));

  if (thread == NULL)
    {
      thread = g_new0 (Thread, 1);
      thread->inherited = g_hash_table_new (NULL, NULL);
      g_hash_table_insert (attach->threads, GINT_TO_POINTER (tid), thread);
    }
  return thread;
}

static void
take_testimony (const struct perf_event_header *header, gpointer data)
{
  Attach *attach = data;
  const struct
  {
    struct perf_event_header header;
    gint32 pid, tid;
    guint64 id;
  } *record = (const void *) header;

  attach->testimony_lost |= header->type == PERF_RECORD_LOST;
  if (header->type != PERF_RECORD_SWITCH || record->pid != attach->pid)
    return;

  const Witness *witness = g_hash_table_lookup (attach->witnesses, &record->id);
  if (witness == NULL || witness->root->tid == record->tid)
    return;

  GHashTable *inherited = get_thread (attach, record->tid)->inherited;
  if (witness->later || !g_hash_table_contains (inherited, witness->root))
    g_hash_table_insert (inherited, witness->root, GINT_TO_POINTER (witness->later));
}

static void
hear_witnesses (gpointer data)
{
  Attach *attach = data;

  for (guint i = 0; i < attach->rings->len; i++)
    hl_ring_drain (attach->rings->pdata[i], take_testimony, attach);
}

/* An open root of which @thread has inherited everything, or else only a part. */
static Root *
find_ancestor (const Thread *thread, gboolean complete)
{
  GHashTableIter iter;
  gpointer root, later;

  g_hash_table_iter_init (&iter, thread->inherited);
  while (g_hash_table_iter_next (&iter, &root, &later))
    if (!((Root *) root)->closed && GPOINTER_TO_INT (later) == complete)
      return root;
  return NULL;
}

static gboolean
open_witnesses (Attach *attach, Root *root, gboolean later, GError **error)
{
  struct perf_event_attr attr = hl_perf_dummy_attr ();

  attr.inherit = attr.context_switch = attr.sample_id_all = TRUE;
  attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_IDENTIFIER;

  for (guint i = 0; i < attach->cpus->len; i++)
    {
      int fd = hl_perf_open (&attr, root->tid, g_array_index (attach->cpus, gint32, i),
                             hl_ring_get_fd (attach->rings->pdata[i]),
                             PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_NO_GROUP);
      if (fd < 0)
        return hl_perf_fail (error, errno, NULL);

      Witness *witness = g_new (Witness, 1);
      *witness = (Witness){ hl_perf_get_id (fd), root, later };
      g_hash_table_insert (attach->witnesses, &witness->id, witness);
      g_array_append_val (root->witness_fds, fd);
    }
  return TRUE;
}

static void
close_root (Attach *attach, Root *root)
{
  attach->funcs->close (attach->data, root->tid);
  for (guint i = 0; i < root->witness_fds->len; i++)
    close (g_array_index (root->witness_fds, int, i));
  g_array_set_size (root->witness_fds, 0);
  root->closed = TRUE;
}

/* A thread that has gone is no failure. */
static gboolean
forgive_exit (GError *failure, GError **error)
{
  if (failure != NULL && !g_error_matches (failure, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_NO_TARGET))
    {
      g_propagate_error (error, failure);
      return FALSE;
    }
  g_clear_error (&failure);
  return TRUE;
}

static gboolean
open_root (Attach *attach, gint32 tid, GError **error)
{
  Thread *thread = get_thread (attach, tid);
  Root *root = g_new (Root, 1);
  GError *failure = NULL;

  *root = (Root){ .tid = tid,
                  .number = attach->roots->len,
                  .witness_fds = g_array_new (FALSE, FALSE, sizeof (int)) };
  g_ptr_array_add (attach->roots, root);
  thread->root = root;
  if (!open_witnesses (attach, root, FALSE, &failure)
      || !attach->funcs->open (attach->data, tid, &failure)
      || !open_witnesses (attach, root, TRUE, &failure))
    {
      close_root (attach, root);
      thread->gone = TRUE;
    }
  return forgive_exit (failure, error);
}

/* Until then, a thread cannot have shown what it has inherited. */
static void
wait_until_scheduled (Attach *attach, gint32 tid)
{
  HlTaskStat stat;

  while (hear_witnesses (attach), g_hash_table_size (get_thread (attach, tid)->inherited) == 0
                                      && hl_proc_read_stat (attach->pid, tid, &stat)
                                      && stat.state == 'R' && stat.cpu_ticks == 0
                                      && stat.n_minor_faults == 0
                                      && g_get_monotonic_time () < attach->deadline_us)
    g_usleep (POLL_US);
}

/* An open root of which @thread may have more than it should. The later witness is opened one CPU
 * at a time, so a thread can look partly covered, and be made a root, while its heirs show on
 * another CPU that it had everything: they then have two ancestors. */
static Root *
find_doubtful_ancestor (const Thread *thread)
{
  GHashTableIter iter;
  Root *root;
  Root *first = NULL;

  g_hash_table_iter_init (&iter, thread->inherited);
  while (g_hash_table_iter_next (&iter, (gpointer *) &root, NULL))
    if (!root->closed && first != NULL)
      return root->number < first->number ? root : first;
    else if (!root->closed)
      first = root;
  return find_ancestor (thread, FALSE);
}

/* Goes by the testimony, as a listing can skip threads. One that has just gone still counts, since
 * it may have left an heir that has yet to run. */
static void
note_partial_heirs (Attach *attach)
{
  GHashTableIter iter;
  gpointer tid;
  Thread *thread;
  HlTaskStat stat;

  g_hash_table_iter_init (&iter, attach->threads);
  while (g_hash_table_iter_next (&iter, &tid, (gpointer *) &thread))
    {
      Root *ancestor = thread->counted_out ? NULL : find_doubtful_ancestor (thread);

      if (ancestor == NULL)
        continue;
      ancestor->partial_now = TRUE;
      thread->counted_out = !hl_proc_read_stat (attach->pid, GPOINTER_TO_INT (tid), &stat);
    }
}

/* Returns whether no living thread is partly covered. */
static gboolean
mend_overlaps (Attach *attach)
{
  gint64 now_us = g_get_monotonic_time ();
  gboolean sound = TRUE;

  note_partial_heirs (attach);
  for (guint i = 0; i < attach->roots->len; i++)
    {
      Root *root = attach->roots->pdata[i];

      if (root->closed)
        continue;
      sound &= !root->partial_now;
      root->partial_since_us = root->partial_now ? root->partial_since_us ?: now_us : 0;
      if (find_ancestor (get_thread (attach, root->tid), TRUE) != NULL
          || (root->partial_now && now_us - root->partial_since_us > PARTIAL_GRACE_US))
        close_root (attach, root);
      root->partial_now = FALSE;
    }
  return sound;
}

/* A thread is opened at once, before it can create others, and closed again if that proves
 * needless. The round is @quiet if it proved needless for all. */
static gboolean
run_round (Attach *attach, gboolean *quiet, GError **error)
{
  g_autoptr (GArray) tids = hl_ids_list_threads (attach->pid);
  g_autoptr (GArray) opened = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (guint i = 0; i < tids->len; i++)
    {
      gint32 tid = g_array_index (tids, gint32, i);
      Thread *thread = get_thread (attach, tid);

      hear_witnesses (attach);
      if (thread->gone || (thread->root != NULL && !thread->root->closed)
          || find_ancestor (thread, TRUE) != NULL)
        continue;
      if (!open_root (attach, tid, error))
        return FALSE;
      g_array_append_val (opened, tid);
    }

  for (guint i = 0; i < opened->len; i++)
    wait_until_scheduled (attach, g_array_index (opened, gint32, i));
  hear_witnesses (attach);

  *quiet = mend_overlaps (attach);
  if (!*quiet)
    g_usleep (POLL_US);
  for (guint i = 0; i < opened->len; i++)
    *quiet &= find_ancestor (get_thread (attach, g_array_index (opened, gint32, i)), TRUE) != NULL;
  return TRUE;
}

/* A thread whose testimony was lost would be covered twice. */
static void
start_again (Attach *attach)
{
  for (guint i = 0; i < attach->roots->len; i++)
    if (!((Root *) attach->roots->pdata[i])->closed)
      close_root (attach, attach->roots->pdata[i]);
  hear_witnesses (attach);
  attach->testimony_lost = FALSE;
}

static gboolean
attach_with_witnesses (gint32 pid, const HlAttachFuncs *funcs, gpointer data, gboolean *settled,
                       GError **error)
{
  g_auto (Attach) attach = {
    .pid = pid,
    .funcs = funcs,
    .data = data,
    .cpus = hl_cpus_list_present (),
    .roots = g_ptr_array_new_with_free_func ((GDestroyNotify) root_free),
    .witnesses = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free),
    .threads = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) thread_free),
    .deadline_us = g_get_monotonic_time () + PATIENCE_US,
  };
  guint n_quiet = 0;
  gboolean in_time;

  attach.rings = hl_rings_open (attach.cpus, WITNESS_RING_BYTES, error);
  if (attach.rings == NULL)
    return FALSE;

  do
    {
      gboolean quiet;

      if (n_quiet > 0)
        hl_clones_wait (pid, hear_witnesses, &attach);
      if (!run_round (&attach, &quiet, error))
        return FALSE;
      n_quiet = quiet && !attach.testimony_lost ? n_quiet + 1 : 0;
      in_time = g_get_monotonic_time () < attach.deadline_us;
      if (attach.testimony_lost && in_time)
        start_again (&attach);
    }
  while (n_quiet < QUIET_ROUNDS && in_time);

  *settled = n_quiet == QUIET_ROUNDS;
  return TRUE;
}

gboolean
hl_attach_process (gint32 pid, const HlAttachFuncs *funcs, gpointer data, gboolean *settled,
                   GError **error)
{
  g_autoptr (GArray) before = hl_ids_list_threads (pid);

  for (guint i = 0; i < before->len; i++)
    {
      GError *failure = NULL;

      funcs->open (data, g_array_index (before, gint32, i), &failure);
      if (!forgive_exit (failure, error))
        return FALSE;
    }

  /* Most processes hold still, and need no witnesses. */
  hl_clones_wait (pid, NULL, NULL);
  g_autoptr (GArray) after = hl_ids_list_threads (pid);
  *settled = hl_ids_equal (before, after);
  if (*settled)
    return TRUE;

  for (guint i = 0; i < before->len; i++)
    funcs->close (data, g_array_index (before, gint32, i));
  return attach_with_witnesses (pid, funcs, data, settled, error);
}
