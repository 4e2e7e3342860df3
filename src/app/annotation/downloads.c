#include "app/annotation/downloads.h"

#include "query/annotation/modules.h"
#include "source/debuginfod.h"

#include <glib/gi18n.h>

typedef struct
{
  HlBinary *binary;
  const char *file;     /* NULL for the debug info */
  HlSnapshot *snapshot; /* keeps the binary alive on the thread */
} Wish;

struct _HlDownloads
{
  GtkBox parent_instance;

  GtkLabel *label;
  GtkSpinner *spinner;
  HlDocument *document;
  GCancellable *cancellable; /* once cancelled, nothing more is fetched */
  GArray *tried;             /* Wish */
  Wish source;
  gboolean is_busy;
};

G_DEFINE_FINAL_TYPE (HlDownloads, hl_downloads, GTK_TYPE_BOX)

static void look_for_work (HlDownloads *self);

static void
wish_free (gpointer data)
{
  Wish *wish = data;

  hl_snapshot_unref (wish->snapshot);
  g_free (wish);
}

static void
fetch (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Wish *wish = data;
  GError *error = NULL;

  if (wish->file ? hl_debuginfod_fetch_source (wish->binary, wish->file, cancellable, &error)
                 : hl_debuginfod_fetch_debug_info (wish->binary, cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
show_busy (HlDownloads *self, gboolean is_busy)
{
  gtk_widget_set_visible (GTK_WIDGET (self), is_busy);
  gtk_spinner_set_spinning (self->spinner, is_busy);
}

static void
on_fetched (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  gboolean has_arrived = g_task_propagate_boolean (G_TASK (result), &error);
  HlDownloads *self = data;

  /* Which is also so if the widget has gone. */
  if (g_cancellable_is_cancelled (g_task_get_cancellable (G_TASK (result))))
    return;

  self->is_busy = FALSE;
  if (has_arrived)
    hl_document_set_query (self->document, hl_document_get_query (self->document));
  else if (error->code != G_IO_ERROR_NOT_FOUND)
    g_message ("%s", error->message);
  look_for_work (self);
}

/* Returns FALSE for what has been asked for before. */
static gboolean
start (HlDownloads *self, Wish wish)
{
  g_autofree char *text = NULL;
  g_autoptr (GTask) task = NULL;

  for (guint i = 0; i < self->tried->len; i++)
    if (g_array_index (self->tried, Wish, i).binary == wish.binary
        && g_array_index (self->tried, Wish, i).file == wish.file)
      return FALSE;
  g_array_append_val (self->tried, wish);

  text = g_strdup_printf (wish.file ? _ ("Downloading source code of %s…")
                                    : _ ("Downloading debug info for %s…"),
                          hl_binary_get_name (wish.binary));
  gtk_label_set_text (self->label, text);
  self->is_busy = TRUE;

  wish.snapshot = hl_snapshot_ref (hl_document_get_snapshot (self->document));
  task = g_task_new (NULL, self->cancellable, on_fetched, self);
  g_task_set_task_data (task, g_memdup2 (&wish, sizeof wish), wish_free);
  g_task_run_in_thread (task, fetch);
  return TRUE;
}

static gboolean
can_start (HlDownloads *self)
{
  return !self->is_busy && !g_cancellable_is_cancelled (self->cancellable)
         && hl_debuginfod_is_configured ();
}

static gpointer
list_bare_binaries (HlAnalysis *analysis, gpointer request)
{
  return hl_analysis_list_bare_binaries (analysis);
}

static void
start_next (GObject *owner, gpointer result)
{
  HlDownloads *self = HL_DOWNLOADS (owner);
  g_autoptr (GPtrArray) bare = result;

  if (!can_start (self))
    return;
  if (self->source.binary)
    start (self, self->source);
  for (guint i = 0; i < bare->len && !self->is_busy; i++)
    start (self, (Wish){ bare->pdata[i] });
  show_busy (self, self->is_busy);
}

static void
look_for_work (HlDownloads *self)
{
  static const HlJob job = { list_bare_binaries, start_next, NULL,
                             (GDestroyNotify) g_ptr_array_unref };

  if (can_start (self))
    hl_document_submit (self->document, self, &job, NULL);
}

void
hl_downloads_want_source (HlDownloads *self, HlBinary *binary, const char *file)
{
  if (self->source.binary == binary && self->source.file == file)
    return;
  self->source = (Wish){ binary, file };
  look_for_work (self);
}

static void
cancel (HlDownloads *self)
{
  g_cancellable_cancel (self->cancellable);
  show_busy (self, FALSE);
}

HlDownloads *
hl_downloads_new (HlDocument *document)
{
  HlDownloads *self = g_object_new (HL_TYPE_DOWNLOADS, "visible", FALSE, "spacing", 6, NULL);
  GtkWidget *button = gtk_button_new_with_label (_ ("Stop Downloading"));

  self->document = g_object_ref (document);
  self->cancellable = g_cancellable_new ();
  self->tried = g_array_new (FALSE, FALSE, sizeof (Wish));
  self->spinner = GTK_SPINNER (gtk_spinner_new ());
  self->label = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0, "ellipsize",
                              PANGO_ELLIPSIZE_END, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "annotation-strip");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->spinner));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->label));
  gtk_box_append (GTK_BOX (self), button);

  g_signal_connect_swapped (button, "clicked", G_CALLBACK (cancel), self);
  g_signal_connect_object (document, "changed", G_CALLBACK (look_for_work), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

static void
hl_downloads_dispose (GObject *object)
{
  g_cancellable_cancel (HL_DOWNLOADS (object)->cancellable);
  G_OBJECT_CLASS (hl_downloads_parent_class)->dispose (object);
}

static void
hl_downloads_finalize (GObject *object)
{
  HlDownloads *self = HL_DOWNLOADS (object);

  g_object_unref (self->document);
  g_object_unref (self->cancellable);
  g_array_unref (self->tried);
  G_OBJECT_CLASS (hl_downloads_parent_class)->finalize (object);
}

static void
hl_downloads_class_init (HlDownloadsClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hl_downloads_dispose;
  G_OBJECT_CLASS (class)->finalize = hl_downloads_finalize;
}

static void
hl_downloads_init (HlDownloads *self)
{
}
