/* Turns context switches into samples of time spent blocked or preempted, and adds those and the
 * time spent running up to wall-clock time. */
#pragma once

#include "profile/threads.h"
#include "symbols/spaces.h"

typedef struct HlWaits HlWaits;

typedef void (*HlAppendSampleFunc) (gpointer data, HlTrace trace, HlStackEnd end, guint64 time_ns,
                                    guint64 period);

/* NULL unless one of @events is the off-CPU event. */
HlWaits *hl_waits_new (const HlEventInfo *events, guint n_events, HlTables *tables,
                       HlThreads *threads, HlSpaces *spaces, HlAppendSampleFunc append,
                       gpointer data);
void hl_waits_free (HlWaits *waits);

/* Adds its own events to those that @snapshot has from the recording. */
void hl_waits_describe (const HlWaits *waits, HlSnapshot *snapshot);

/* Whether @event samples threads as they leave the CPU. Such a sample is only for this module. */
gboolean hl_waits_owns_event (const HlWaits *waits, guint event);

/* To be shown every sample, and every other record. */
void hl_waits_add_sample (HlWaits *waits, const HlRecord *record, HlTrace trace, HlStackEnd end);
void hl_waits_apply (HlWaits *waits, const HlRecord *record);

/* Makes samples of the waits that still go on, as far as they have come. */
void hl_waits_catch_up (HlWaits *waits, gboolean at_end);

/* To go before and after hl_tables_forget(). */
void hl_waits_prepare_to_forget (HlWaits *waits);
void hl_waits_forget (HlWaits *waits, guint32 n_samples);
