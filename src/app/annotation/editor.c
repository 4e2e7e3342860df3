#include "app/annotation/editor.h"

#include "app/dialogs.h"

#include <gio/gdesktopappinfo.h>
#include <glib/gi18n.h>

typedef struct
{
  const char *names;          /* of programs and Flatpak applications, between spaces */
  const char *option;         /* goes before the file */
  gboolean line_follows_path; /* as path:line; otherwise it follows the option */
} Convention;

static const Convention conventions[] = {
  { " gnome-text-editor org.gnome.TextEditor gedit org.gnome.gedit pluma xed geany emacs "
    "emacsclient vi vim gvim nvim nano micro kak hx ",
    "+" },
  { " kate org.kde.kate kwrite org.kde.kwrite mousepad ", "--line=" },
  { " clion clion.sh idea idea.sh rustrover ", "--line " },
  { " code code-oss codium com.visualstudio.code com.vscodium.codium ", "--goto", TRUE },
  { " subl sublime_text zed qtcreator kdevelop ", "", TRUE },
};

static const Convention *
find_convention (char **words)
{
  for (; *words; words++)
    {
      g_autofree char *program = g_path_get_basename (*words);
      g_autofree char *name = g_strconcat (" ", program, " ", NULL);

      for (guint i = 0; i < G_N_ELEMENTS (conventions); i++)
        if (strstr (conventions[i].names, name))
          return &conventions[i];
    }
  return NULL;
}

/* The editor's own command with the option put in before its place for the file. That is left for
 * GIO to fill, which passes the path as one argument. */
static GAppInfo *
add_option (GAppInfo *editor, char **words, const char *option, GError **error)
{
  g_autoptr (GKeyFile) entry = g_key_file_new ();
  g_autoptr (GString) command = g_string_new (NULL);
  GDesktopAppInfo *result;

  for (; *words && **words != '%' && !g_str_has_prefix (*words, "@@") && strcmp (*words, "--") != 0;
       words++)
    {
      g_autofree char *quoted = g_shell_quote (*words);

      g_string_append_printf (command, "%s ", quoted);
    }
  g_string_append_printf (command, "%s %%f", option);

  g_key_file_set_string (entry, G_KEY_FILE_DESKTOP_GROUP, "Type", "Application");
  g_key_file_set_string (entry, G_KEY_FILE_DESKTOP_GROUP, "Name", g_app_info_get_name (editor));
  g_key_file_set_string (entry, G_KEY_FILE_DESKTOP_GROUP, "Exec", command->str);
  g_key_file_set_boolean (entry, G_KEY_FILE_DESKTOP_GROUP, "Terminal",
                          g_desktop_app_info_get_boolean (G_DESKTOP_APP_INFO (editor), "Terminal"));
  result = g_desktop_app_info_new_from_keyfile (entry);
  if (!result)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("Cannot start %s"),
                 g_app_info_get_name (editor));
  return (GAppInfo *) result;
}

static gboolean
launch (GAppInfo *editor, const char *path, GAppLaunchContext *context, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return editor && g_app_info_launch (editor, &(GList){ file }, context, error);
}

static gboolean
open_at_line (const char *path, guint32 line, GAppLaunchContext *context, GError **error)
{
  g_autoptr (GAppInfo) editor = g_app_info_get_default_for_type ("text/x-csrc", FALSE);
  g_autoptr (GAppInfo) at_line = NULL;
  g_autofree char *numbered = NULL;
  g_auto (GStrv) words = NULL;
  const Convention *convention = NULL;

  if (!editor)
    editor = g_app_info_get_default_for_type ("text/plain", FALSE);
  if (!editor || !g_path_is_absolute (path) || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           editor ? _ ("The source file is not on this computer")
                                  : _ ("No text editor is installed"));
      return FALSE;
    }

  if (g_app_info_get_commandline (editor)
      && g_shell_parse_argv (g_app_info_get_commandline (editor), NULL, &words, NULL))
    convention = find_convention (words);
  if (!convention)
    return launch (editor, path, context, error);

  numbered = convention->line_follows_path ? g_strdup_printf ("%s:%u", path, line)
                                           : g_strdup_printf ("%s%u", convention->option, line);
  at_line = add_option (editor, words,
                        convention->line_follows_path ? convention->option : numbered, error);
  return launch (at_line, convention->line_follows_path ? numbered : path, context, error);
}

void
hl_editor_open (GtkWidget *widget, const char *path, guint32 line)
{
  g_autoptr (GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context (gtk_widget_get_display (widget));
  g_autoptr (GError) error = NULL;

  if (!open_at_line (path, line, G_APP_LAUNCH_CONTEXT (context), &error))
    hl_dialogs_show_error (GTK_WINDOW (gtk_widget_get_root (widget)),
                           _ ("Could Not Open the Editor"), error);
}
