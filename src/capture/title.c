#include "base/text.h"
#include "capture/kernel/system.h"
#include "capture/spec.h"

#include <gio/gdesktopappinfo.h>
#include <glib/gi18n.h>
#include <pwd.h>

/* The program's folder would push its name out of a header bar. */
static char *
dup_command_title (GStrv command)
{
  g_autofree char *line = g_strjoinv (" ", command);
  const char *slash = command[0] != NULL ? strrchr (command[0], '/') : NULL;

  return g_strdup (slash != NULL ? line + (slash + 1 - command[0]) : line);
}

static char *
dup_launch_title (const HlCaptureSpec *spec)
{
  if (spec->application_id == NULL)
    return spec->command != NULL ? dup_command_title (spec->command) : g_strdup ("");

  g_autoptr (GDesktopAppInfo) application = g_desktop_app_info_new (spec->application_id);
  return g_strdup (application != NULL ? g_app_info_get_name (G_APP_INFO (application))
                                       : spec->application_id);
}

static char *
dup_tasks_title (const HlCaptureSpec *spec)
{
  guint n = spec->ids->len;
  gboolean threads = spec->target == HL_TARGET_THREADS;

  if (n != 1)
    return g_strdup_printf (threads ? ngettext ("%u Thread", "%u Threads", n)
                                    : ngettext ("%u Process", "%u Processes", n),
                            n);

  gint32 id = g_array_index (spec->ids, gint32, 0);
  HlTaskStat stat;
  if (hl_proc_read_stat (id, id, &stat))
    return g_strdup_printf ("%s (%d)", stat.name, id);
  return g_strdup_printf (threads ? _ ("Thread %d") : _ ("Process %d"), id);
}

static char *
dup_user_title (guint32 uid)
{
  struct passwd entry, *user = NULL;
  char room[4096];

  if (uid == getuid ())
    return g_strdup (_ ("My Processes"));
  getpwuid_r (uid, &entry, room, sizeof room, &user);
  return user != NULL ? g_strdup_printf (_ ("Processes of %s"), user->pw_name)
                      : g_strdup_printf (_ ("Processes of User %u"), uid);
}

static char *
dup_raw_title (const HlCaptureSpec *spec)
{
  switch (spec->target)
    {
    case HL_TARGET_LAUNCH:
      return dup_launch_title (spec);
    case HL_TARGET_PROCESSES:
    case HL_TARGET_THREADS:
      return dup_tasks_title (spec);
    case HL_TARGET_USER:
      return dup_user_title (spec->uid);
    case HL_TARGET_CGROUP:
      return g_strdup_printf (_ ("Control Group %s"), spec->cgroup ?: "/");
    default:
      return spec->cpus != NULL ? g_strdup_printf (_ ("CPU %s"), spec->cpus)
                                : g_strdup (_ ("Whole System"));
    }
}

char *
hl_capture_spec_dup_title (const HlCaptureSpec *spec)
{
  g_autofree char *title = dup_raw_title (spec);

  return hl_text_dup_printable (g_strdelimit (title, "\n", ' '), -1);
}
