/* Running a capture from the terminal. */
#pragma once

#include "store/session.h"

/* Parses the command line with the CAPTURE flags added, the rest being the command. */
HlCaptureSpec *hl_cli_parse_capture (GOptionContext *context, int argc, char **argv,
                                     GError **error);

/* Returns FALSE to stop the capture. @is_last once, after it has ended by itself or by a signal. */
typedef gboolean (*HlCliRefreshFunc) (HlSnapshot *snapshot, gboolean is_last, gpointer data);

/* Runs a capture's session until it ends or SIGINT, SIGTERM or SIGHUP stops it, printing its
 * notices. Calls @refresh, which may be NULL, every @interval_ms. */
gboolean hl_cli_run_live (HlSession *session, guint interval_ms, HlCliRefreshFunc refresh,
                          gpointer data, GError **error);
