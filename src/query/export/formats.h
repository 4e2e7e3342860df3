/* One writer for each export format. */
#pragma once

#include "query/tree.h"

#include <gio/gio.h>

/* Text or bytes on their way out. After a failure, the rest goes nowhere. */
typedef struct
{
  GString *buffer;
  GOutputStream *stream;
  GCancellable *cancellable;
  GError *error;
} HlExportSink;

/* Passes the buffer on if it has grown large. Returns FALSE if there is no point in going on. */
gboolean hl_export_sink_drain (HlExportSink *sink);

void hl_export_folded (HlAnalysis *analysis, HlExportSink *sink);
void hl_export_pprof (HlAnalysis *analysis, HlExportSink *sink);
void hl_export_svg (HlAnalysis *analysis, HlExportSink *sink);
