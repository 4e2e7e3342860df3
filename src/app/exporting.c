#include "app/exporting.h"

#include "app/dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  HlWindow *window;
  HlDocument *document; /* its worker must not drop the job if the window moves on */
  HlExportFormat format;
  GFile *file;
  GError *error;
} Export;

static void
export_free (gpointer data)
{
  Export *export = data;

  g_object_unref (export->window);
  g_object_unref (export->document);
  g_object_unref (export->file);
  g_clear_error (&export->error);
  g_free (export);
  g_application_release (g_application_get_default ());
}

static gpointer
write_file (HlAnalysis *analysis, gpointer request)
{
  Export *export = request;

  hl_export_to_file (analysis, export->format, export->file, NULL, &export->error);
  return export;
}

static void
show_outcome (GObject *file, gpointer result)
{
  const Export *export = result;
  g_autofree char *name = g_filename_display_basename (g_file_peek_path (export->file));
  g_autofree char *text = g_strdup_printf (_ ("Exported “%s”"), name);

  if (export->error)
    hl_dialogs_show_error (GTK_WINDOW (export->window), _ ("Could Not Export"), export->error);
  else
    hl_window_show_toast (export->window, text);
}

static void
export_to (GtkWindow *window, const char *path, gconstpointer format)
{
  static const HlJob job = { write_file, show_outcome, export_free };
  HlDocument *document = hl_window_get_document (HL_WINDOW (window));
  Export *export;

  if (!document)
    return;

  export = g_new (Export, 1);
  *export = (Export){ g_object_ref (HL_WINDOW (window)), g_object_ref (document),
                      GPOINTER_TO_UINT (format), g_file_new_for_path (path) };
  g_application_hold (g_application_get_default ());
  /* With the file as its owner, no other export supersedes it. */
  hl_document_submit (document, export->file, &job, export);
}

void
hl_exporting_export (HlWindow *window, HlExportFormat format)
{
  g_autofree char *name = hl_profile_page_dup_file_name (hl_window_get_page (window),
                                                         hl_export_format_get_suffix (format));

  hl_dialogs_choose_file (GTK_WINDOW (window), _ ("Export"), GTK_FILE_CHOOSER_ACTION_SAVE, name,
                          export_to, GUINT_TO_POINTER (format));
}
