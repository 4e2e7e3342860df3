/* Writes what a query shows in the formats of other tools. In a comparison, that is the current
 * side. Like any computing with an analyzer, it is for one thread at a time. */
#pragma once

#include "query/analysis.h"

#include <gio/gio.h>

typedef enum
{
  HL_EXPORT_FOLDED,
  HL_EXPORT_PPROF,
  HL_EXPORT_SVG,
  HL_N_EXPORT_FORMATS
} HlExportFormat;

/* "folded", "pprof" or "svg". */
const char *hl_export_format_get_name (HlExportFormat format);
/* What its files' names end in: ".folded", ".pb.gz" or ".svg". */
const char *hl_export_format_get_suffix (HlExportFormat format);

/* Leaves @out open. */
gboolean hl_export (HlAnalysis *analysis, HlExportFormat format, GOutputStream *out,
                    GCancellable *cancellable, GError **error);

/* Replaces @file, which stays as it was after a failure. */
gboolean hl_export_to_file (HlAnalysis *analysis, HlExportFormat format, GFile *file,
                            GCancellable *cancellable, GError **error);
