/* The program writes to a nameless file. A pipe would hold it up whenever the window is slow to
 * read, and kill it with SIGPIPE once the window has closed. */
#include "app/output-pane.h"

#include "base/text.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#define KEPT_BYTES (64 * 1024)
#define HEIGHT 120

struct _HlOutputPane
{
  AdwBin parent_instance;

  GtkTextView *view;
  GtkTextMark *end;
  GtkWidget *placeholder;
  int fd;
  off_t shown_size;
  char *summary;
};

G_DEFINE_FINAL_TYPE (HlOutputPane, hl_output_pane, ADW_TYPE_BIN)

static GParamSpec *summary_property;

static void
append_lines (HlOutputPane *self, const char *bytes)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  g_autoptr (GRegex) line_end = g_regex_new ("\r\n|\r|\n", G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) lines = g_regex_split (line_end, bytes, 0);
  g_autofree char *text = NULL;
  GtkTextIter start, end;

  for (char **line = lines; *line; line++)
    {
      g_autofree char *raw = *line;

      *line = hl_text_dup_printable (raw, -1);
    }
  text = g_strjoinv ("\n", lines);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, text, -1);

  gtk_text_iter_backward_chars (&end, KEPT_BYTES);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_delete (buffer, &start, &end);
}

static gboolean
is_at_bottom (HlOutputPane *self)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));

  return gtk_adjustment_get_value (adjustment) + gtk_adjustment_get_page_size (adjustment)
         >= gtk_adjustment_get_upper (adjustment) - 1;
}

static void
read_news (HlOutputPane *self)
{
  off_t size = lseek (self->fd, 0, SEEK_END);
  off_t from = MAX (size < self->shown_size ? 0 : self->shown_size, size - KEPT_BYTES);
  g_autofree char *bytes = NULL;
  gboolean follows;
  gssize length;

  if (size <= from)
    return;

  /* Give back the disk space of what will never be shown. */
  if (size > KEPT_BYTES)
    fallocate (self->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size - KEPT_BYTES);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  bytes = g_malloc0 (size - from + 1);
  length = pread (self->fd, bytes, size - from, from);
  for (gssize i = 0; i < length; i++)
    if (bytes[i] == '\0')
      bytes[i] = ' ';

  follows = self->shown_size == 0 || is_at_bottom (self);
  if (from > self->shown_size)
    gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->view), "", 0);
  append_lines (self, bytes);
  gtk_widget_hide (self->placeholder);
  self->shown_size = size;
  if (follows)
    gtk_text_view_scroll_to_mark (self->view, self->end, 0, FALSE, 0, 0);
}

void
hl_output_pane_update (HlOutputPane *self, HlCapture *capture)
{
  int status;

  read_news (self);
  if (!hl_capture_get_wait_status (capture, &status))
    return;

  g_free (self->summary);
  self->summary = WIFSIGNALED (status)
                      /* Translators: %s is a signal, such as "Segmentation fault". */
                      ? g_strdup_printf (_ ("Output · %s"), g_strsignal (WTERMSIG (status)))
                      : g_strdup_printf (_ ("Output · exit status %d"), WEXITSTATUS (status));
  g_object_notify_by_pspec (G_OBJECT (self), summary_property);
}

int
hl_output_pane_get_fd (HlOutputPane *self)
{
  return self->fd;
}

static void
hl_output_pane_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_string (value, HL_OUTPUT_PANE (object)->summary);
}

static void
hl_output_pane_finalize (GObject *object)
{
  HlOutputPane *self = HL_OUTPUT_PANE (object);

  if (self->fd >= 0)
    close (self->fd);
  g_free (self->summary);
  G_OBJECT_CLASS (hl_output_pane_parent_class)->finalize (object);
}

static void
hl_output_pane_class_init (HlOutputPaneClass *class)
{
  G_OBJECT_CLASS (class)->get_property = hl_output_pane_get_property;
  G_OBJECT_CLASS (class)->finalize = hl_output_pane_finalize;
  summary_property =
      g_param_spec_string ("summary", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (G_OBJECT_CLASS (class), 1, summary_property);
}

static void
hl_output_pane_init (HlOutputPane *self)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "hotline-output-XXXXXX", NULL);
  GtkTextIter end;

  self->fd = g_mkstemp_full (path, O_RDWR | O_APPEND | O_CLOEXEC, 0600);
  if (self->fd >= 0)
    g_unlink (path);
  self->summary = g_strdup (_ ("Output"));

  self->view = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                             "monospace", TRUE, "wrap-mode", GTK_WRAP_CHAR, "left-margin", 12,
                             "right-margin", 12, "top-margin", 6, "bottom-margin", 6, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Program Output"), -1);
  self->placeholder = gtk_label_new (_ ("The program has printed nothing."));
  gtk_widget_add_css_class (self->placeholder, "dim-label");
  gtk_text_view_add_overlay (self->view, self->placeholder, 12, 6);
  gtk_text_buffer_get_end_iter (gtk_text_view_get_buffer (self->view), &end);
  self->end =
      gtk_text_buffer_create_mark (gtk_text_view_get_buffer (self->view), NULL, &end, FALSE);
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                   "min-content-height", HEIGHT, NULL));
  g_signal_connect (self, "map", G_CALLBACK (read_news), NULL);
}

HlOutputPane *
hl_output_pane_new (void)
{
  return g_object_new (HL_TYPE_OUTPUT_PANE, "visible", FALSE, NULL);
}
