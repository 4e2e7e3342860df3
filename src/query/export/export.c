#include "query/export/export.h"

#include "base/text.h"
#include "query/export/formats.h"

#include <glib/gi18n.h>

#define BUFFER_SIZE 65536

static const struct
{
  const char *name, *suffix;
  void (*write) (HlAnalysis *analysis, HlExportSink *sink);
  gboolean gzipped;
} formats[HL_N_EXPORT_FORMATS] = {
  [HL_EXPORT_FOLDED] = { "folded", ".folded", hl_export_folded },
  [HL_EXPORT_PPROF] = { "pprof", ".pb.gz", hl_export_pprof, TRUE },
  [HL_EXPORT_SVG] = { "svg", ".svg", hl_export_svg },
};

const char *
hl_export_format_get_name (HlExportFormat format)
{
  return formats[format].name;
}

const char *
hl_export_format_get_suffix (HlExportFormat format)
{
  return formats[format].suffix;
}

static void
flush (HlExportSink *sink)
{
  if (sink->error == NULL)
    g_output_stream_write_all (sink->stream, sink->buffer->str, sink->buffer->len, NULL,
                               sink->cancellable, &sink->error);
  g_string_truncate (sink->buffer, 0);
}

gboolean
hl_export_sink_drain (HlExportSink *sink)
{
  if (sink->buffer->len >= BUFFER_SIZE)
    flush (sink);
  return sink->error == NULL;
}

static GOutputStream *
compress_into (GOutputStream *out)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  GOutputStream *stream = g_converter_output_stream_new (out, G_CONVERTER (gzip));

  g_filter_output_stream_set_close_base_stream (G_FILTER_OUTPUT_STREAM (stream), FALSE);
  return stream;
}

gboolean
hl_export (HlAnalysis *analysis, HlExportFormat format, GOutputStream *out,
           GCancellable *cancellable, GError **error)
{
  g_autoptr (GOutputStream) gzip = formats[format].gzipped ? compress_into (out) : NULL;
  g_autoptr (GString) buffer = g_string_new (NULL);
  HlExportSink sink = { buffer, gzip != NULL ? gzip : out, cancellable };

  formats[format].write (analysis, &sink);
  flush (&sink);
  if (sink.error != NULL)
    {
      g_propagate_error (error, sink.error);
      return FALSE;
    }
  return gzip == NULL || g_output_stream_close (gzip, cancellable, error);
}

/* A stream that replaces a file drops what it has if its closing is cancelled. */
static void
abandon (GOutputStream *out)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  g_cancellable_cancel (cancelled);
  g_output_stream_close (out, cancelled, NULL);
}

gboolean
hl_export_to_file (HlAnalysis *analysis, HlExportFormat format, GFile *file,
                   GCancellable *cancellable, GError **error)
{
  GFileType type = g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, NULL);
  g_autoptr (GFileOutputStream) stream =
      type == G_FILE_TYPE_SPECIAL
          ? g_file_append_to (file, G_FILE_CREATE_NONE, cancellable, error)
          : g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, cancellable, error);
  GOutputStream *out = G_OUTPUT_STREAM (stream);

  if (out == NULL)
    return FALSE;
  if (hl_export (analysis, format, out, cancellable, error)
      && g_output_stream_close (out, cancellable, error))
    return TRUE;

  abandon (out);
  if (type == G_FILE_TYPE_UNKNOWN)
    g_file_delete (file, NULL, NULL);

  g_autofree char *name = g_file_get_parse_name (file);
  g_autofree char *printable = hl_text_dup_printable (name, -1);
  g_prefix_error (error, _ ("Cannot export to “%s”: "), printable);
  return FALSE;
}
