#include "capture/application.h"

#include "capture/kernel/system.h"

#define BUS_TIMEOUT_MS 2000

/* Returns NULL for an argument that stands for files or the icon. */
static char *
expand_field_codes (GDesktopAppInfo *application, const char *argument)
{
  GString *expanded = g_string_new (NULL);

  for (const char *at = argument; *at != '\0'; at++)
    if (*at != '%' || at[1] == '\0' || *++at == '%')
      g_string_append_c (expanded, *at);
    else if (*at == 'c')
      g_string_append (expanded, g_app_info_get_name (G_APP_INFO (application)));
    else if (*at == 'k')
      g_string_append (expanded, g_desktop_app_info_get_filename (application));
  return g_string_free (expanded, expanded->len == 0 && *argument != '\0');
}

GStrv
hl_application_dup_command (GDesktopAppInfo *application)
{
  const char *line = g_app_info_get_commandline (G_APP_INFO (application));
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;

  if (line == NULL || !g_shell_parse_argv (line, NULL, &words, NULL))
    return NULL;

  g_strv_builder_add (command, words[0]);
  for (char **word = words + 1; *word != NULL; word++)
    {
      g_autofree char *expanded = expand_field_codes (application, *word);

      if (expanded != NULL)
        g_strv_builder_add (command, expanded);
    }
  return g_strv_builder_end (command);
}

/* The name of the application's own program; NULL if it starts through another, such as a shell or
 * an interpreter, whose name says nothing about what it runs. */
static char *
dup_own_program (GDesktopAppInfo *application)
{
  g_auto (GStrv) command = hl_application_dup_command (application);

  if (command == NULL)
    return NULL;
  for (char **argument = command + 1; *argument != NULL; argument++)
    if (**argument != '-')
      return NULL;
  return g_path_get_basename (command[0]);
}

GDesktopAppInfo *
hl_application_find (char *const *command)
{
  g_autolist (GAppInfo) applications = g_app_info_get_all ();
  g_autofree char *wanted = g_path_get_basename (command[0]);

  for (GList *link = applications; link != NULL; link = link->next)
    {
      g_autofree char *program = dup_own_program (link->data);

      if (g_strcmp0 (program, wanted) == 0
          && !g_desktop_app_info_get_boolean (link->data, G_KEY_FILE_DESKTOP_KEY_TERMINAL))
        return g_object_ref (link->data);
    }
  return NULL;
}

static GPid
find_bus_owner (GDesktopAppInfo *application)
{
  const char *id = g_app_info_get_id (G_APP_INFO (application));
  g_autofree char *name = g_strndup (id, strlen (id) - strlen (".desktop"));
  g_autoptr (GDBusConnection) bus =
      g_dbus_is_name (name) ? g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, NULL) : NULL;
  g_autoptr (GVariant) reply = NULL;
  guint32 pid = 0;

  if (bus == NULL)
    return 0;
  reply = g_dbus_connection_call_sync (bus, "org.freedesktop.DBus", "/org/freedesktop/DBus",
                                       "org.freedesktop.DBus", "GetConnectionUnixProcessID",
                                       g_variant_new ("(s)", name), G_VARIANT_TYPE ("(u)"),
                                       G_DBUS_CALL_FLAGS_NONE, BUS_TIMEOUT_MS, NULL, NULL);
  if (reply != NULL)
    g_variant_get (reply, "(u)", &pid);
  return pid;
}

static GPid
find_oldest_named (const char *name)
{
  g_autoptr (GArray) pids = hl_ids_list ("/proc");
  guint64 oldest_ticks = G_MAXUINT64;
  GPid oldest = 0;

  for (guint i = 0; i < pids->len; i++)
    {
      GPid pid = g_array_index (pids, gint32, i);
      HlTaskStat stat;

      if (hl_proc_read_stat (pid, 0, &stat) && g_str_equal (stat.name, name) && stat.state != 'Z'
          && stat.start_ticks < oldest_ticks && pid != getpid ()
          && hl_proc_get_uid (pid) == getuid ())
        {
          oldest = pid;
          oldest_ticks = stat.start_ticks;
        }
    }
  return oldest;
}

GPid
hl_application_find_instance (GDesktopAppInfo *application, const char *launcher_name)
{
  g_autofree char *program = dup_own_program (application);
  GPid owner = find_bus_owner (application);
  HlTaskStat stat;

  /* A Flatpak reaches the bus through a proxy, which is not the application. */
  if (owner != 0 && hl_proc_read_stat (owner, 0, &stat)
      && !g_str_equal (stat.name, "xdg-dbus-proxy"))
    return owner;
  return program != NULL ? find_oldest_named (launcher_name) : 0;
}
