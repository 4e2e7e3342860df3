/* The command-line flags that describe a capture, shared by both programs. */
#pragma once

#include "capture/spec.h"

/* Parsing fills @spec, which must outlive the group. */
GOptionGroup *hl_capture_options_new (HlCaptureSpec *spec);

/* A copy of @argv in which perf's "-F999" has become "-F" "999", as GOption needs it. It changes
 * nothing after "--" nor, lacking that, from the first word that could start the user's command. */
GStrv hl_options_dup_detached (char *const *argv, gboolean takes_command);

/* After parsing: takes what is left of the command line, without the program's name and with or
 * without a leading "--", as the command. Fails if that leaves nothing to measure. */
gboolean hl_capture_options_finish (HlCaptureSpec *spec, char *const *arguments, GError **error);
