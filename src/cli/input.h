/* Reading the recording that -i names. */
#pragma once

#include "store/session.h"

typedef struct
{
  char *path; /* NULL for perf.data */
  char *symfs;
  GStrv filters;
  gboolean will_be_saved;
  HlSession *session; /* once loaded */
} HlCliInput;

void hl_cli_input_clear (HlCliInput *input);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliInput, hl_cli_input_clear)

/* -i, --symfs and --filter. */
void hl_cli_input_add_options (HlCliInput *input, GOptionContext *context);

const char *hl_cli_input_get_path (const HlCliInput *input);

/* Reads it all, and says on standard error what it lacks. */
HlSnapshot *hl_cli_input_load (HlCliInput *input, GError **error);
