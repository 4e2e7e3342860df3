/* The subcommands. Each gets its own name as argv[0], and returns the exit status; on failure it
 * sets @error, which main prints. */
#pragma once

#include <glib.h>

int hl_cli_annotate (int argc, char **argv, GError **error);
int hl_cli_diff (int argc, char **argv, GError **error);
int hl_cli_export (int argc, char **argv, GError **error);
int hl_cli_list (int argc, char **argv, GError **error);
int hl_cli_record (int argc, char **argv, GError **error);
int hl_cli_report (int argc, char **argv, GError **error);
int hl_cli_save (int argc, char **argv, GError **error);
int hl_cli_stalls (int argc, char **argv, GError **error);
int hl_cli_stat (int argc, char **argv, GError **error);
int hl_cli_top (int argc, char **argv, GError **error);
