#include "app/command-dialog.h"

#include "app/dialogs.h"
#include "app/settings.h"
#include "capture/spec.h"

#include <glib/gi18n.h>

G_DECLARE_FINAL_TYPE (HlCommandDialog, hl_command_dialog, HL, COMMAND_DIALOG, AdwWindow)

struct _HlCommandDialog
{
  AdwWindow parent_instance;

  GtkEditable *command, *folder, *environment;
  GtkSwitch *paused;
  GtkLabel *mistake;
};

G_DEFINE_FINAL_TYPE (HlCommandDialog, hl_command_dialog, ADW_TYPE_WINDOW)

static guint run_signal;

static char *
dup_with_home (const char *word)
{
  gboolean in_home = g_str_has_prefix (word, "~/") || g_str_equal (word, "~");

  return in_home ? g_strconcat (g_get_home_dir (), word + 1, NULL) : g_strdup (word);
}

/* Blank text has no words. */
static GStrv
dup_words (GtkEditable *entry, GError **error)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (entry)));
  GStrv words = NULL;

  if (!*text)
    return g_new0 (char *, 1);
  if (!g_shell_parse_argv (text, NULL, &words, error))
    return NULL;

  for (char **word = words; *word; word++)
    {
      g_autofree char *typed = *word;

      *word = dup_with_home (typed);
    }
  return words;
}

static gboolean
fill_spec (HlCommandDialog *self, HlCaptureSpec *spec, GError **error)
{
  const char *folder = gtk_editable_get_text (self->folder);

  if (!(spec->command = dup_words (self->command, error))
      || !(spec->environment = dup_words (self->environment, error)))
    return FALSE;

  if (!spec->command[0])
    {
      g_set_error_literal (error, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING,
                           _ ("Enter a command to run."));
      return FALSE;
    }
  for (char **variable = spec->environment; *variable; variable++)
    if (**variable == '=' || !strchr (*variable, '='))
      {
        g_set_error (error, G_SHELL_ERROR, G_SHELL_ERROR_FAILED,
                     _ ("“%s” in the environment is not of the form NAME=VALUE."), *variable);
        return FALSE;
      }

  spec->working_folder = *folder ? dup_with_home (folder) : NULL;
  spec->start_paused = gtk_switch_get_active (self->paused);
  return TRUE;
}

static void
on_run (HlCommandDialog *self)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();
  g_autoptr (GError) error = NULL;

  if (!fill_spec (self, spec, &error))
    {
      gtk_label_set_text (self->mistake, error->message);
      gtk_widget_show (GTK_WIDGET (self->mistake));
      return;
    }
  g_signal_emit (self, run_signal, 0, spec);
  gtk_window_close (GTK_WINDOW (self));
}

static void
use_program (GtkWindow *window, const char *path, gconstpointer data)
{
  g_autofree char *quoted = g_shell_quote (path);

  gtk_editable_set_text (HL_COMMAND_DIALOG (window)->command, quoted);
}

static void
on_browse_program (HlCommandDialog *self)
{
  hl_dialogs_choose_file (GTK_WINDOW (self), _ ("Choose a Program"), GTK_FILE_CHOOSER_ACTION_OPEN,
                          NULL, use_program, NULL);
}

static void
use_folder (GtkWindow *window, const char *path, gconstpointer data)
{
  gtk_editable_set_text (HL_COMMAND_DIALOG (window)->folder, path);
}

static void
on_browse_folder (HlCommandDialog *self)
{
  hl_dialogs_choose_file (GTK_WINDOW (self), _ ("Choose a Working Folder"),
                          GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, use_folder, NULL);
}

static void
hl_command_dialog_class_init (HlCommandDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  run_signal = g_signal_new ("run", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                             NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotline/Hotline/command-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HlCommandDialog, command);
  gtk_widget_class_bind_template_child (widget_class, HlCommandDialog, folder);
  gtk_widget_class_bind_template_child (widget_class, HlCommandDialog, environment);
  gtk_widget_class_bind_template_child (widget_class, HlCommandDialog, paused);
  gtk_widget_class_bind_template_child (widget_class, HlCommandDialog, mistake);
  gtk_widget_class_bind_template_callback (widget_class, on_run);
  gtk_widget_class_bind_template_callback (widget_class, on_browse_program);
  gtk_widget_class_bind_template_callback (widget_class, on_browse_folder);
}

static void
hl_command_dialog_init (HlCommandDialog *self)
{
  GSettings *settings = hl_settings_get ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind (settings, "command", self->command, "text", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "working-folder", self->folder, "text", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "environment", self->environment, "text", G_SETTINGS_BIND_DEFAULT);
  gtk_widget_grab_focus (GTK_WIDGET (self->command));
}

GtkWindow *
hl_command_dialog_new (GtkWindow *parent)
{
  return g_object_new (hl_command_dialog_get_type (), "transient-for", parent, NULL);
}
