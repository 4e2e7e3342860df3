/* What one window shows: a session, the query on it and the selection. Views read it, change it and
 * compute through it, and never talk to each other. Main thread only. */
#pragma once

#include "query/analysis.h"
#include "store/session.h"

#define HL_TYPE_DOCUMENT (hl_document_get_type ())
G_DECLARE_FINAL_TYPE (HlDocument, hl_document, HL, DOCUMENT, GObject)

/* Signals:
 *   changed            the query changed or a refresh came: visible views compute again
 *   selection-changed
 *   finished (GError*) the source ended, with NULL or why
 * Properties: running, frozen, interval (seconds), progress, search (text), percent-limit,
 * can-undo. Setting search or percent-limit also emits "changed". */

/* Runs @session on a thread. Nothing is computed or timed while frozen or stopped. */
HlDocument *hl_document_new (HlSession *session);
/* @path may be "-", and @symfs NULL. */
HlDocument *hl_document_new_for_path (const char *path, const char *symfs);

const char *hl_document_get_path (HlDocument *self); /* NULL for a capture */
HlSession *hl_document_get_session (HlDocument *self);
HlSnapshot *hl_document_get_snapshot (HlDocument *self); /* as of the last refresh */

gboolean hl_document_is_running (HlDocument *self);    /* still capturing or loading */
const char *hl_document_get_search (HlDocument *self); /* never NULL */
double hl_document_get_percent_limit (HlDocument *self);

/* Gives up loading; "finished" follows with G_IO_ERROR_CANCELLED. */
void hl_document_cancel (HlDocument *self);

HlSnapshot *hl_document_get_baseline (HlDocument *self);
void hl_document_set_baseline (HlDocument *self, HlSnapshot *baseline);

const HlQuery *hl_document_get_query (HlDocument *self);
void hl_document_set_query (HlDocument *self, const HlQuery *query);

/* Brings back the filters from before the last change to them. */
void hl_document_undo (HlDocument *self);

typedef struct
{
  const HlFunction *function; /* NULL while there are no samples */
  const char *file;           /* interned; with @line, where to put the cursor; may be NULL */
  guint32 line;
  gboolean by_user; /* until then the selection follows the hottest function */
} HlSelection;

const HlSelection *hl_document_get_selection (HlDocument *self);
void hl_document_select (HlDocument *self, const HlFunction *function, const char *file,
                         guint32 line);

typedef struct
{
  /* On the worker thread, with the current query applied to the current snapshot. */
  gpointer (*compute) (HlAnalysis *analysis, gpointer request);
  /* On the main thread, unless superseded or the owner has gone. Takes over the result. */
  void (*show) (GObject *owner, gpointer result);
  GDestroyNotify free_request, free_result;
} HlJob;

/* Takes over @request, and supersedes what @owner submitted earlier for the same @job. */
void hl_document_submit (HlDocument *self, gpointer owner, const HlJob *job, gpointer request);
