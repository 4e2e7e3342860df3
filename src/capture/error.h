/* Why a capture or a count could not start, or did not go on. */
#pragma once

#include <gio/gio.h>

/* A dismissed password dialog is G_IO_ERROR_CANCELLED, like any other change of mind: show nothing.
 * Mistakes in events and filters keep their own domain. */
#define HL_CAPTURE_ERROR (hl_capture_error_quark ())

typedef enum
{
  HL_CAPTURE_ERROR_FAILED,
  HL_CAPTURE_ERROR_INVALID,     /* the request makes no sense */
  HL_CAPTURE_ERROR_NO_TARGET,   /* no such process, thread, CPU, cgroup or program */
  HL_CAPTURE_ERROR_UNSUPPORTED, /* this machine cannot measure that */
  HL_CAPTURE_ERROR_DENIED,
  HL_CAPTURE_ERROR_NO_HELPER, /* the kernel refuses, and the helper is not installed */
  HL_CAPTURE_ERROR_LIMIT,
  HL_CAPTURE_ERROR_HELPER_LOST,
  HL_CAPTURE_ERROR_DISMISSED, /* only on the bus: callers get G_IO_ERROR_CANCELLED */
} HlCaptureError;

GQuark hl_capture_error_quark (void);

/* Sets "@subject: @sentence", or only the sentence without a subject, and returns FALSE. With the
 * variable part kept apart, a client can translate what the helper says. */
gboolean hl_capture_fail (GError **error, HlCaptureError code, const char *subject,
                          const char *sentence);
void hl_capture_error_translate (GError *error);
