#include "app/document.h"

#include "app/worker.h"
#include "query/table.h"

#define PROGRESS_POLL_MS 100
#define FIRST_SAMPLES_POLL_MS 300

struct _HlDocument
{
  GObject parent_instance;

  HlSession *session;
  char *path;
  GCancellable *cancellable;
  HlWorker *worker;
  GPtrArray *analyzers; /* the last is in use; views may still hold functions of the others */

  HlSnapshot *snapshot, *baseline;
  HlQuery query;
  GPtrArray *undo; /* a GArray of HlViewFilter for each earlier set of filters */
  HlSelection selection;
  gboolean has_picture; /* inline frames wait for this, as they need debug info */

  gboolean running, frozen;
  double interval_s, progress, percent_limit;
  char *search;
  guint refresh_source, progress_source;
};

G_DEFINE_FINAL_TYPE (HlDocument, hl_document, G_TYPE_OBJECT)

typedef enum
{
  PROP_RUNNING = 1,
  PROP_FROZEN,
  PROP_INTERVAL,
  PROP_PROGRESS,
  PROP_SEARCH,
  PROP_PERCENT_LIMIT,
  PROP_CAN_UNDO,
} Property;

enum
{
  CHANGED,
  SELECTION_CHANGED,
  FINISHED,
  N_SIGNALS
};

static GParamSpec *properties[PROP_CAN_UNDO + 1];
static guint signals[N_SIGNALS];

static void announce_change (HlDocument *self);
static void schedule_refresh (HlDocument *self);

static gpointer
find_hottest (HlAnalysis *analysis, gpointer request)
{
  HlTableSpec spec = { .keys = HL_KEY_DSO | HL_KEY_SYMBOL, .order = HL_ORDER_SELF, .max_rows = 1 };
  g_autoptr (HlTable) table = hl_table_new (analysis, &spec);

  return table->n_rows > 0 ? (gpointer) table->rows[0].place->function : NULL;
}

static void
follow_hottest (GObject *owner, gpointer hottest)
{
  HlDocument *self = HL_DOCUMENT (owner);

  /* An idle interval keeps the last function on show. */
  if (!hottest)
    return;

  if (!self->selection.by_user && self->selection.function != hottest)
    {
      self->selection = (HlSelection){ .function = hottest };
      g_signal_emit (self, signals[SELECTION_CHANGED], 0);
    }
  if (!self->has_picture && (!self->running || hl_session_is_live (self->session)))
    {
      self->has_picture = TRUE;
      if (self->query.inline_frames)
        announce_change (self);
    }
}

static const HlJob hottest_job = { find_hottest, follow_hottest };

static void
update_worker_input (HlDocument *self)
{
  HlQuery query = self->query;

  query.inline_frames = query.inline_frames && self->has_picture;
  hl_worker_set_input (self->worker, g_ptr_array_index (self->analyzers, self->analyzers->len - 1),
                       self->snapshot, self->baseline, &query);
}

static void
announce_change (HlDocument *self)
{
  update_worker_input (self);
  g_signal_emit (self, signals[CHANGED], 0);
  if (!self->selection.by_user || !self->has_picture)
    hl_document_submit (self, self, &hottest_job, NULL);
}

static void
refresh (HlDocument *self)
{
  hl_snapshot_unref (self->snapshot);
  self->snapshot = hl_profile_dup_snapshot (hl_session_get_profile (self->session));
  hl_query_tick (&self->query, self->snapshot);
  announce_change (self);
}

static gboolean
on_refresh_due (gpointer data)
{
  HlDocument *self = data;

  self->refresh_source = 0;
  /* A refresh would supersede a slow computation, and the next one its successor, for ever. */
  if (hl_worker_is_idle (self->worker))
    refresh (self);
  schedule_refresh (self);
  return G_SOURCE_REMOVE;
}

static void
schedule_refresh (HlDocument *self)
{
  guint delay_ms = (guint) (self->interval_s * 1000);

  g_clear_handle_id (&self->refresh_source, g_source_remove);
  if (!self->running || self->frozen)
    return;
  if (hl_session_is_live (self->session) && self->snapshot->end_ns == 0)
    delay_ms = MIN (delay_ms, FIRST_SAMPLES_POLL_MS);
  self->refresh_source = g_timeout_add (delay_ms, on_refresh_due, self);
}

static gboolean
poll_progress (gpointer data)
{
  HlDocument *self = data;

  /* A path may turn out to be a pipe only once it has been opened. */
  if (hl_session_is_live (self->session))
    {
      self->progress_source = 0;
      self->query.history = HL_HISTORY_ZERO;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_RUNNING]);
      schedule_refresh (self);
      return G_SOURCE_REMOVE;
    }

  self->progress = hl_profile_get_progress (hl_session_get_profile (self->session));
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROGRESS]);
  return G_SOURCE_CONTINUE;
}

static void
run_session (GTask *task, gpointer source, gpointer session, GCancellable *cancellable)
{
  GError *error = NULL;

  if (hl_session_run (session, cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_session_ended (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree GWeakRef *weak = data;
  g_autoptr (HlDocument) self = g_weak_ref_get (weak);
  g_autoptr (GError) error = NULL;

  g_weak_ref_clear (weak);
  g_task_propagate_boolean (G_TASK (result), &error);
  if (!self)
    return;

  g_clear_handle_id (&self->refresh_source, g_source_remove);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  self->running = self->frozen = FALSE;
  self->query.history = HL_HISTORY_ALL;
  refresh (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FROZEN]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_RUNNING]);
  g_signal_emit (self, signals[FINISHED], 0, error);
}

static void
start_session (HlDocument *self)
{
  GWeakRef *weak = g_new (GWeakRef, 1);
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, on_session_ended, weak);

  g_weak_ref_init (weak, self);
  g_task_set_task_data (task, hl_session_ref (self->session), (GDestroyNotify) hl_session_unref);
  g_task_run_in_thread (task, run_session);
}

HlDocument *
hl_document_new (HlSession *session)
{
  HlDocument *self = g_object_new (HL_TYPE_DOCUMENT, NULL);

  hl_session_enable_spool (session);
  self->session = hl_session_ref (session);
  self->snapshot = hl_profile_dup_snapshot (hl_session_get_profile (session));
  self->running = TRUE;
  if (hl_session_is_live (session))
    self->query.history = HL_HISTORY_ZERO;
  else
    self->progress_source = g_timeout_add (PROGRESS_POLL_MS, poll_progress, self);

  update_worker_input (self);
  start_session (self);
  schedule_refresh (self);
  return self;
}

HlDocument *
hl_document_new_for_path (const char *path, const char *symfs)
{
  g_autoptr (HlSession) session = hl_session_new_for_path (path, symfs);
  HlDocument *self = hl_document_new (session);

  self->path = g_strdup (path);
  return self;
}

const char *
hl_document_get_path (HlDocument *self)
{
  return self->path;
}

HlSession *
hl_document_get_session (HlDocument *self)
{
  return self->session;
}

HlSnapshot *
hl_document_get_snapshot (HlDocument *self)
{
  return self->snapshot;
}

gboolean
hl_document_is_running (HlDocument *self)
{
  return self->running;
}

const char *
hl_document_get_search (HlDocument *self)
{
  return self->search ? self->search : "";
}

double
hl_document_get_percent_limit (HlDocument *self)
{
  return self->percent_limit;
}

void
hl_document_cancel (HlDocument *self)
{
  g_cancellable_cancel (self->cancellable);
}

HlSnapshot *
hl_document_get_baseline (HlDocument *self)
{
  return self->baseline;
}

void
hl_document_set_baseline (HlDocument *self, HlSnapshot *baseline)
{
  if (baseline == self->baseline)
    return;

  g_clear_pointer (&self->baseline, hl_snapshot_unref);
  self->baseline = baseline ? hl_snapshot_ref (baseline) : NULL;

  /* An analyzer serves one baseline for life, and the selection is one of its functions. */
  g_ptr_array_add (self->analyzers, hl_analyzer_new ());
  self->selection = (HlSelection){ 0 };
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
  announce_change (self);
}

const HlQuery *
hl_document_get_query (HlDocument *self)
{
  return &self->query;
}

static gboolean
have_same_filters (const HlQuery *a, const HlQuery *b)
{
  if (a->n_filters != b->n_filters)
    return FALSE;
  for (guint i = 0; i < a->n_filters; i++)
    if (a->filters[i].kind != b->filters[i].kind || a->filters[i].value != b->filters[i].value
        || a->filters[i].exclude != b->filters[i].exclude)
      return FALSE;
  return TRUE;
}

void
hl_document_set_query (HlDocument *self, const HlQuery *query)
{
  if (!have_same_filters (&self->query, query))
    {
      GArray *filters = g_array_new (FALSE, FALSE, sizeof (HlViewFilter));

      g_array_append_vals (filters, self->query.filters, self->query.n_filters);
      g_ptr_array_add (self->undo, filters);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_UNDO]);
    }
  self->query = *query;
  announce_change (self);
}

void
hl_document_undo (HlDocument *self)
{
  g_autoptr (GArray) filters = NULL;

  if (self->undo->len == 0)
    return;

  filters = g_ptr_array_steal_index (self->undo, self->undo->len - 1);
  self->query.n_filters = filters->len;
  for (guint i = 0; i < filters->len; i++)
    self->query.filters[i] = g_array_index (filters, HlViewFilter, i);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_UNDO]);
  announce_change (self);
}

const HlSelection *
hl_document_get_selection (HlDocument *self)
{
  return &self->selection;
}

void
hl_document_select (HlDocument *self, const HlFunction *function, const char *file, guint32 line)
{
  self->selection = (HlSelection){ function, file, line, .by_user = TRUE };
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
}

void
hl_document_submit (HlDocument *self, gpointer owner, const HlJob *job, gpointer request)
{
  hl_worker_submit (self->worker, owner, job, request);
}

static void
set_frozen (HlDocument *self, gboolean frozen)
{
  gboolean thaws = self->frozen && !frozen;

  self->frozen = frozen && self->running;
  if (thaws)
    refresh (self);
  schedule_refresh (self);
}

static void
hl_document_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  HlDocument *self = HL_DOCUMENT (object);

  switch (id)
    {
    case PROP_FROZEN:
      set_frozen (self, g_value_get_boolean (value));
      break;
    case PROP_INTERVAL:
      self->interval_s = g_value_get_double (value);
      schedule_refresh (self);
      break;
    case PROP_SEARCH:
      g_free (self->search);
      self->search = g_value_dup_string (value);
      g_signal_emit (self, signals[CHANGED], 0);
      break;
    case PROP_PERCENT_LIMIT:
      self->percent_limit = g_value_get_double (value);
      g_signal_emit (self, signals[CHANGED], 0);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
hl_document_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  HlDocument *self = HL_DOCUMENT (object);

  switch ((Property) id)
    {
    case PROP_RUNNING:
      g_value_set_boolean (value, self->running);
      break;
    case PROP_FROZEN:
      g_value_set_boolean (value, self->frozen);
      break;
    case PROP_INTERVAL:
      g_value_set_double (value, self->interval_s);
      break;
    case PROP_PROGRESS:
      g_value_set_double (value, self->progress);
      break;
    case PROP_SEARCH:
      g_value_set_string (value, hl_document_get_search (self));
      break;
    case PROP_PERCENT_LIMIT:
      g_value_set_double (value, self->percent_limit);
      break;
    case PROP_CAN_UNDO:
      g_value_set_boolean (value, self->undo->len > 0);
      break;
    }
}

static void
hl_document_finalize (GObject *object)
{
  HlDocument *self = HL_DOCUMENT (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  hl_worker_free (self->worker);
  g_ptr_array_unref (self->analyzers);
  g_ptr_array_unref (self->undo);
  g_clear_pointer (&self->baseline, hl_snapshot_unref);
  hl_snapshot_unref (self->snapshot);
  hl_session_unref (self->session);
  g_object_unref (self->cancellable);
  g_free (self->search);
  g_free (self->path);
  G_OBJECT_CLASS (hl_document_parent_class)->finalize (object);
}

static void
hl_document_class_init (HlDocumentClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = readable | G_PARAM_WRITABLE;

  object_class->set_property = hl_document_set_property;
  object_class->get_property = hl_document_get_property;
  object_class->finalize = hl_document_finalize;

  properties[PROP_RUNNING] = g_param_spec_boolean ("running", NULL, NULL, FALSE, readable);
  properties[PROP_FROZEN] = g_param_spec_boolean ("frozen", NULL, NULL, FALSE, writable);
  properties[PROP_INTERVAL] = g_param_spec_double ("interval", NULL, NULL, 0.1, 60, 1, writable);
  properties[PROP_PROGRESS] = g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, readable);
  properties[PROP_SEARCH] = g_param_spec_string ("search", NULL, NULL, "", writable);
  properties[PROP_PERCENT_LIMIT] =
      g_param_spec_double ("percent-limit", NULL, NULL, 0, 100, 0, writable);
  properties[PROP_CAN_UNDO] = g_param_spec_boolean ("can-undo", NULL, NULL, FALSE, readable);
  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  signals[CHANGED] = g_signal_new ("changed", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[SELECTION_CHANGED] =
      g_signal_new ("selection-changed", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 0);
  signals[FINISHED] = g_signal_new ("finished", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void
hl_document_init (HlDocument *self)
{
  self->cancellable = g_cancellable_new ();
  self->worker = hl_worker_new ();
  self->analyzers = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_analyzer_unref);
  self->undo = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->query.inline_frames = TRUE;
  self->interval_s = 1;
  g_ptr_array_add (self->analyzers, hl_analyzer_new ());
}
