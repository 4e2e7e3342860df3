/* The name that each thread has as a recording is replayed. */
#pragma once

#include "profile/tables.h"

typedef struct HlThreads HlThreads;

HlThreads *hl_threads_new (HlTables *tables);
void hl_threads_free (HlThreads *threads);

/* Takes in a COMM, FORK or EXIT record, and ignores any other. */
void hl_threads_apply (HlThreads *threads, const HlRecord *record);

guint32 hl_threads_intern_task (HlThreads *threads, gint32 pid, gint32 tid);

/* To follow hl_tables_forget(). */
void hl_threads_forget (HlThreads *threads);
