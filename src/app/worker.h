/* The one thread on which a document's views compute, in the order they asked. */
#pragma once

#include "app/document.h"

typedef struct HlWorker HlWorker;

HlWorker *hl_worker_new (void);
/* Drops what is waiting, and does not wait for what is running. */
void hl_worker_free (HlWorker *worker);

/* What jobs submitted from now on will see. @baseline may be NULL. */
void hl_worker_set_input (HlWorker *worker, HlAnalyzer *analyzer, HlSnapshot *snapshot,
                          HlSnapshot *baseline, const HlQuery *query);

void hl_worker_submit (HlWorker *worker, GObject *owner, const HlJob *job, gpointer request);
gboolean hl_worker_is_idle (const HlWorker *worker);
