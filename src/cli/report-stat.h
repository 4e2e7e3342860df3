/* `report --stat`: what a recording holds, without looking at any binary. */
#pragma once

#include <glib.h>

typedef struct
{
  gboolean wanted, skip_empty;
} HlCliReportStat;

/* Sets the defaults, and adds --stat and --[no-]skip-empty. */
void hl_cli_report_stat_add_options (HlCliReportStat *options, GOptionContext *context);

gboolean hl_cli_report_stat (const HlCliReportStat *options, const char *path, gboolean json,
                             GError **error);
