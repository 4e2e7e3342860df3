#include "capture/launch.h"

#include "capture/kernel/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <sys/wait.h>

struct HlLaunch
{
  GPid pid;
  int gate; /* a byte opens it, and an errno comes back if the exec fails; -1 once opened */
  char *program;
  gboolean ended;
  int wait_status;
  HlTaskStat final;
};

typedef struct
{
  char *program, *folder;
  GStrv arguments, environment;
  int output_fd;
  struct rlimit descriptor_limit;
} Command;

static void
command_clear (Command *command)
{
  g_free (command->program);
  g_free (command->folder);
  g_strfreev (command->arguments);
  g_strfreev (command->environment);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Command, command_clear)

static gboolean
choose_arguments (Command *command, const HlCaptureSpec *spec, GError **error)
{
  command->folder = g_strdup (spec->working_folder);
  if (spec->application_id == NULL)
    {
      command->arguments = g_strdupv (spec->command);
      return TRUE;
    }

  g_autoptr (GDesktopAppInfo) application = g_desktop_app_info_new (spec->application_id);
  if (application == NULL
      || (command->arguments = hl_application_dup_command (application)) == NULL)
    return hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, spec->application_id,
                            _ ("No such application is installed."));
  if (command->folder == NULL)
    command->folder = g_desktop_app_info_get_string (application, G_KEY_FILE_DESKTOP_KEY_PATH);
  return TRUE;
}

static gboolean
prepare_command (Command *command, const HlCaptureSpec *spec, GError **error)
{
  if (!choose_arguments (command, spec, error))
    return FALSE;

  if (g_strcmp0 (command->folder, "") == 0)
    g_clear_pointer (&command->folder, g_free);
  if (command->folder != NULL && !g_file_test (command->folder, G_FILE_TEST_IS_DIR))
    return hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, command->folder,
                            _ ("There is no such working folder."));

  command->environment = g_get_environ ();
  for (char **setting = spec->environment; setting != NULL && *setting != NULL; setting++)
    {
      g_auto (GStrv) halves = g_strsplit (*setting, "=", 2);

      if (g_strv_length (halves) != 2 || *halves[0] == '\0')
        return hl_capture_fail (error, HL_CAPTURE_ERROR_INVALID, *setting,
                                _ ("An environment variable is written as NAME=VALUE."));
      command->environment = g_environ_setenv (command->environment, halves[0], halves[1], TRUE);
    }

  const char *name = command->arguments[0];
  command->program = strchr (name, '/') != NULL ? g_strdup (name) : g_find_program_in_path (name);
  command->output_fd = spec->output_fd;
  command->descriptor_limit = hl_system_get_descriptor_limit ();
  return command->program != NULL
         || hl_capture_fail (error, HL_CAPTURE_ERROR_NO_TARGET, name,
                             _ ("There is no such program."));
}

/* Between fork and exec in a program with threads, so it may not allocate or lock. */
G_NORETURN static void
run_child (const Command *command, int gate)
{
  sigset_t none;
  char byte;

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  signal (SIGPIPE, SIG_DFL); /* GIO ignores it */
  if (command->output_fd >= 0)
    {
      dup2 (command->output_fd, STDOUT_FILENO);
      dup2 (command->output_fd, STDERR_FILENO);
    }
  setrlimit (RLIMIT_NOFILE, &command->descriptor_limit);

  if (TEMP_FAILURE_RETRY (read (gate, &byte, 1)) != 1)
    _exit (EXIT_FAILURE);
  if (command->folder == NULL || chdir (command->folder) == 0)
    execvpe (command->program, command->arguments, command->environment);

  int code = errno;
  send (gate, &code, sizeof code, MSG_NOSIGNAL);
  _exit (EXIT_FAILURE);
}

static gboolean
fail_to_start (GError **error, const char *program, int code)
{
  g_autofree char *name = g_filename_display_name (program);

  g_set_error (error, HL_CAPTURE_ERROR,
               code == ENOENT ? HL_CAPTURE_ERROR_NO_TARGET : HL_CAPTURE_ERROR_FAILED,
               _ ("Cannot start “%s”: %s"), name, g_strerror (code));
  return FALSE;
}

HlLaunch *
hl_launch_new (const HlCaptureSpec *spec, GError **error)
{
  g_auto (Command) command = { 0 };
  int ends[2];

  if (!prepare_command (&command, spec, error))
    return NULL;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      fail_to_start (error, command.program, errno);
      return NULL;
    }

  GPid pid = fork ();
  if (pid < 0)
    fail_to_start (error, command.program, errno);
  if (pid <= 0)
    close (ends[0]);
  if (pid == 0)
    run_child (&command, ends[1]);
  close (ends[1]);
  if (pid < 0)
    return NULL;

  HlLaunch *launch = g_new (HlLaunch, 1);
  *launch = (HlLaunch){ pid, ends[0], g_steal_pointer (&command.program) };
  return launch;
}

static gpointer
reap (gpointer pid)
{
  TEMP_FAILURE_RETRY (waitpid (GPOINTER_TO_INT (pid), NULL, 0));
  return NULL;
}

void
hl_launch_free (HlLaunch *launch)
{
  if (launch->gate >= 0)
    {
      shutdown (launch->gate, SHUT_RDWR);
      close (launch->gate);
    }
  if (!hl_launch_get_wait_status (launch, &launch->wait_status))
    g_thread_unref (g_thread_new ("hl-reaper", reap, GINT_TO_POINTER (launch->pid)));
  g_free (launch->program);
  g_free (launch);
}

GPid
hl_launch_get_pid (const HlLaunch *launch)
{
  return launch->pid;
}

gboolean
hl_launch_release (HlLaunch *launch, GError **error)
{
  int code = 0;

  if (send (launch->gate, "", 1, MSG_NOSIGNAL) != 1
      || TEMP_FAILURE_RETRY (read (launch->gate, &code, sizeof code)) < 0)
    code = errno;
  close (g_steal_fd (&launch->gate));
  return code == 0 || fail_to_start (error, launch->program, code);
}

gboolean
hl_launch_get_wait_status (HlLaunch *launch, int *wait_status)
{
  siginfo_t change = { 0 };

  if (!launch->ended && waitid (P_PID, launch->pid, &change, WEXITED | WNOHANG | WNOWAIT) == 0
      && change.si_pid != 0)
    {
      hl_proc_read_stat (launch->pid, 0, &launch->final);
      launch->ended = waitpid (launch->pid, &launch->wait_status, 0) > 0;
    }
  *wait_status = launch->wait_status;
  return launch->ended;
}

const char *
hl_launch_get_final_name (const HlLaunch *launch)
{
  return launch->final.name;
}
