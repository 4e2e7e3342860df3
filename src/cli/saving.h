/* Writing the recording that -o names. */
#pragma once

#include "store/session.h"

typedef struct
{
  char *path; /* NULL for perf.data */
  HlSaveOptions options;
} HlCliOutput;

void hl_cli_output_clear (HlCliOutput *output);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliOutput, hl_cli_output_clear)

/* -o, --no-compress and --with-source. */
void hl_cli_output_add_options (HlCliOutput *output, GOptionContext *context);

const char *hl_cli_output_get_path (const HlCliOutput *output);

/* Fails before any work is done if the file could not be written. */
gboolean hl_cli_output_check (const HlCliOutput *output, GError **error);

/* Saves, and says so on standard error. */
gboolean hl_cli_save_session (HlSession *session, const char *path, const HlSaveOptions *options,
                              GError **error);
