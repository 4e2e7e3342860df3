/* A running capture, as a stream in perf's pipe layout. Any thread may call any function, but only
 * one at a time may read. */
#pragma once

#include "capture/error.h"
#include "capture/spec.h"

typedef struct HlCapture HlCapture;

typedef enum
{
  HL_CAPTURE_RUNNING,
  HL_CAPTURE_STOPPED,       /* by hl_capture_stop() */
  HL_CAPTURE_TARGET_EXITED, /* the command, or every process that was attached to */
  HL_CAPTURE_TIME_UP,
  HL_CAPTURE_HELPER_LOST, /* reading also ends with an error that says so */
} HlCaptureEnd;

/* Opens the events and starts the command. Blocks, for as long as a password dialog stays open. */
HlCapture *hl_capture_start (const HlCaptureSpec *spec, GCancellable *cancellable, GError **error);
/* Stops first. */
void hl_capture_free (HlCapture *capture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCapture, hl_capture_free)

/* An HlChunkFunc whose data is the capture. Each chunk holds whole records, the first after the
 * stream's 16-byte header; one that ends in FINISHED_ROUND comes at least every 100 ms. Times are
 * CLOCK_MONOTONIC. What a slow reader leaves no room for is counted in LOST records. */
GBytes *hl_capture_read (gpointer capture, GCancellable *cancellable, GError **error);

/* Returns at once; reading ends after what was recorded. A launched program keeps running. */
void hl_capture_stop (HlCapture *capture);

/* While paused no samples are taken, but processes and their maps are still followed. */
void hl_capture_set_paused (HlCapture *capture, gboolean paused);
gboolean hl_capture_is_paused (HlCapture *capture);

const HlCaptureSpec *hl_capture_get_spec (HlCapture *capture);

/* Translated sentences, one for each way in which the capture differs from what was asked: another
 * event, a lower rate, user space only, a hand-over. More may follow while it runs. */
GStrv hl_capture_dup_notices (HlCapture *capture);

/* Whether kernel time is left out for want of permission. To get it, start again with the spec's
 * "unlock" set; hl_capture_dup_unlocked_spec() is that spec, attaching to a launched program that
 * still runs. */
gboolean hl_capture_lacks_kernel (HlCapture *capture);
HlCaptureSpec *hl_capture_dup_unlocked_spec (HlCapture *capture);

/* The first event's rate, or 0 if it is sampled by period. */
guint32 hl_capture_get_frequency_hz (HlCapture *capture);

/* The text of /proc/kallsyms with real addresses, or NULL if the capture does not see the kernel.
 * Blocks while the kernel writes it out, so ask only when a kernel address needs a name. */
GBytes *hl_capture_dup_kallsyms (HlCapture *capture);

HlCaptureEnd hl_capture_get_end (HlCapture *capture);

/* The launched process, or the one to which it handed over; 0 if nothing was launched. */
GPid hl_capture_get_pid (HlCapture *capture);
/* Returns FALSE until the launched process has ended. @wait_status is as from waitpid(). */
gboolean hl_capture_get_wait_status (HlCapture *capture, int *wait_status);
