#include "app/annotation/source-notice.h"

#include "app/dialogs.h"
#include "app/window.h"
#include "query/annotation/wording.h"
#include "source/mappings.h"

#include <glib/gi18n.h>

struct _HlSourceNotice
{
  GtkBox parent_instance;

  GtkLabel *label;
  GtkWidget *locate_button, *trust_button;
};

G_DEFINE_FINAL_TYPE (HlSourceNotice, hl_source_notice, GTK_TYPE_BOX)

void
hl_source_notice_show (HlSourceNotice *self, const HlAnnotation *annotation, guint32 file,
                       gboolean wants_assembly)
{
  gboolean has_file = annotation && file != HL_NO_INDEX;
  HlSourceStatus status = has_file ? annotation->files[file].status : HL_SOURCE_OK;
  g_autofree char *text = annotation ? hl_annotation_dup_notice (annotation, file) : NULL;
  g_autofree char *path =
      has_file ? g_filename_display_name (annotation->files[file].source->path) : NULL;

  if (annotation && !text && wants_assembly)
    text = g_strdup (annotation->listing->problem);

  gtk_label_set_text (self->label, text ? text : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->label), path);
  gtk_widget_set_visible (GTK_WIDGET (self), text != NULL);
  gtk_widget_set_visible (self->locate_button, status != HL_SOURCE_OK);
  gtk_widget_set_visible (self->trust_button, status == HL_SOURCE_CHANGED);
}

static void
on_located (GtkWindow *window, const char *path, gconstpointer file)
{
  HlDocument *document = hl_window_get_document (HL_WINDOW (window));
  g_autoptr (GError) error = NULL;

  if (!hl_source_mappings_learn (file, path, &error))
    hl_dialogs_show_error (window, _ ("Could Not Use That File"), error);
  else if (document)
    hl_document_set_query (document, hl_document_get_query (document));
}

void
hl_source_notice_locate (HlSourceNotice *self, const char *file)
{
  g_autofree char *name = g_filename_display_basename (file);
  g_autofree char *title = g_strdup_printf (_ ("Locate %s"), name);

  hl_dialogs_choose_file (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), title,
                          GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located, g_intern_string (file));
}

static void
hl_source_notice_class_init (HlSourceNoticeClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/annotation-notice.ui");
  gtk_widget_class_bind_template_child (widget_class, HlSourceNotice, label);
  gtk_widget_class_bind_template_child (widget_class, HlSourceNotice, locate_button);
  gtk_widget_class_bind_template_child (widget_class, HlSourceNotice, trust_button);
}

static void
hl_source_notice_init (HlSourceNotice *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
