/* The course of a measurement, the same for samples and counts: launching, pausing, following a
 * hand-over, and ending. One thread drives it; the second group of functions is for any. */
#pragma once

#include "capture/capture.h"
#include "capture/tap.h"

typedef struct HlRun HlRun;

/* Opens the events, but enables and starts nothing. @flags may have HL_OPEN_COUNTING. */
HlRun *hl_run_new (const HlCaptureSpec *spec, HlOpenFlags flags, GCancellable *cancellable,
                   GError **error);
void hl_run_free (HlRun *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRun, hl_run_free)

gboolean hl_run_begin (HlRun *run, GError **error);

/* Returns when a ring fills, the time is over, or there is a reason to end. */
HlCaptureEnd hl_run_wait (HlRun *run, int timeout_ms);

/* Call this after each wait. Returns the ids of events that were just opened on a CPU that has come
 * back online, as in a description; else NULL. */
GVariant *hl_run_revive (HlRun *run);

/* After HL_CAPTURE_TARGET_EXITED: goes on with whatever took over from a launched application,
 * which may be among its @descendants (a set of pids, or NULL). Otherwise the tap is a new one,
 * and
 * @old_tap receives the previous. Returns FALSE if nothing took over. */
gboolean hl_run_follow (HlRun *run, GHashTable *descendants, HlTap **old_tap);

/* Disables the events, takes their final readings, and says why. The caller gets the tap. */
HlTap *hl_run_finish (HlRun *run, HlCaptureEnd end);

HlTap *hl_run_get_tap (HlRun *run);
/* Whether the events are enabled now, which trails what hl_run_set_paused() asks for. */
gboolean hl_run_is_measuring (HlRun *run);

void hl_run_stop (HlRun *run);
void hl_run_set_paused (HlRun *run, gboolean paused);
gboolean hl_run_is_paused (HlRun *run);
/* As hl_tap_read(); after the end, the final readings. */
HlReading *hl_run_read (HlRun *run, double *seconds, GError **error);
void hl_run_take_notice (HlRun *run, char *notice);
GStrv hl_run_dup_notices (HlRun *run);
gboolean hl_run_lacks_kernel (HlRun *run);
const HlCaptureSpec *hl_run_get_spec (HlRun *run);
HlCaptureEnd hl_run_get_end (HlRun *run);
GPid hl_run_get_pid (HlRun *run);
gboolean hl_run_get_wait_status (HlRun *run, int *wait_status);
