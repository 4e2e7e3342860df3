/* What parsing the command line has in common among the subcommands. */
#pragma once

#include <glib.h>

/* For the subcommand @name. The texts are translated by the caller; @arguments may be NULL. */
GOptionContext *hl_cli_context_new (const char *name, const char *arguments, const char *summary);

/* Parses, and fails unless @n_arguments are left, which are then argv[1] onwards. */
gboolean hl_cli_parse (GOptionContext *context, int argc, char **argv, int n_arguments,
                       GError **error);

/* Prints a line to standard error, under the program's name. */
void hl_cli_notify (const char *format, ...) G_GNUC_PRINTF (1, 2);
