#include "helper/rig.h"

#include "capture/kernel/system.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>

#define INSIDE_VARIABLE "HOTLINE_TEST_HAS_HELPER"
#define POLL_US 20000

static TestPeer *root_shell;

static struct
{
  GMutex lock;
  GString *log;
  RigAgentMode mode;
  GDBusConnection *bus;
  GDBusMessage *dialog; /* the request that is still unanswered */
} agent;

void
rig_init (int *argc, char ***argv)
{
  if (geteuid () != 0 || g_getenv (INSIDE_VARIABLE) != NULL)
    {
      g_test_init (argc, argv, NULL);
      return;
    }

  /* Not g_test_build_filename(): in newer GLib a second g_test_init() would garble the report. */
  g_autofree char *script =
      g_build_filename (g_getenv ("G_TEST_SRCDIR"), "helper/with-helper", NULL);
  g_autofree char *helper =
      g_build_filename (g_getenv ("G_TEST_BUILDDIR"), "../helper/hotline-helper", NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add_many (builder, script, helper, NULL);
  g_strv_builder_addv (builder, (const char **) *argv);
  g_setenv (INSIDE_VARIABLE, "1", TRUE);

  GStrv command = g_strv_builder_end (builder);
  g_assert_no_errno (execv (command[0], command));
}

static void
run_test (gconstpointer test)
{
  if (!g_test_subprocess ())
    {
      if (!hl_test_need_root ())
        return;
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  /* The build folder may be closed to other users. */
  g_autofree char *workload = g_shell_quote (test_get_workload ());
  root_shell = test_peer_new (
      HL_TEST_ARGV ("sh", "-c", "echo 0; while read -r line; do echo \"$(eval \"$line\")\"; done"));
  rig_ask_root ("install %s /run/hl; install -m 4755 %s " RIG_SETUID_WORKLOAD, workload, workload);
  test_set_workload ("/run/hl/workload");
  g_assert_no_errno (chdir ("/"));

  ((GTestFunc) test) ();
  test_peer_free (root_shell);
}

void
rig_add (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, test, run_test);
}

void
rig_become (const char *user)
{
  const struct passwd *entry = getpwnam (user);

  g_assert_nonnull (entry);
  g_assert_no_errno (setgroups (0, NULL));
  g_assert_no_errno (setgid (entry->pw_gid));
  g_assert_no_errno (setuid (entry->pw_uid));
  g_assert_no_errno (prctl (PR_SET_DUMPABLE, 1)); /* as it would be after an exec */
}

void
rig_become_without_perf (const char *user)
{
  test_break_perf_events (EACCES, TEST_ANY);
  rig_become (user);
}

gint64
rig_ask_root (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return test_peer_ask (root_shell, line);
}

void
rig_wait_for (gint64 wanted, const char *line)
{
  while (rig_ask_root ("%s", line) != wanted)
    g_usleep (POLL_US);
}

static void
log_request (const char *request)
{
  g_mutex_lock (&agent.lock);
  g_string_append_printf (agent.log, "%s\n", request);
  g_mutex_unlock (&agent.lock);
}

/* What polkit's own setuid program reports once it has checked a password. */
static void
vouch_for (const char *cookie)
{
  rig_ask_root (
      "gdbus call -y -d org.freedesktop.PolicyKit1 -o /org/freedesktop/PolicyKit1/Authority "
      "-m org.freedesktop.PolicyKit1.Authority.AuthenticationAgentResponse2 %u \"'%s'\" "
      "\"('unix-user', {'uid': <uint32 0>})\"",
      getuid (), cookie);
}

static void
send_reply (GDBusMessage *reply)
{
  g_dbus_connection_send_message (agent.bus, reply, G_DBUS_SEND_MESSAGE_FLAGS_NONE, NULL, NULL);
  g_object_unref (reply);
}

static void
dismiss_dialog (void)
{
  send_reply (g_dbus_message_new_method_error_literal (
      agent.dialog, "org.freedesktop.PolicyKit1.Error.Cancelled", "Dismissed"));
  g_clear_object (&agent.dialog);
}

static void
show_dialog (GDBusMessage *request)
{
  const char *action, *cookie;

  g_variant_get (g_dbus_message_get_body (request), "(&sss*&s*)", &action, NULL, NULL, NULL,
                 &cookie, NULL);
  log_request (action);
  if (agent.mode == RIG_AGENT_ACCEPTS)
    {
      vouch_for (cookie);
      send_reply (g_dbus_message_new_method_reply (request));
      return;
    }

  agent.dialog = g_object_ref (request);
  if (agent.mode == RIG_AGENT_DISMISSES)
    dismiss_dialog ();
}

static GDBusMessage *
on_agent_message (GDBusConnection *bus, GDBusMessage *message, gboolean incoming, gpointer unused)
{
  if (!incoming || g_dbus_message_get_message_type (message) != G_DBUS_MESSAGE_TYPE_METHOD_CALL)
    return message;

  if (g_str_equal (g_dbus_message_get_member (message), "BeginAuthentication"))
    show_dialog (message);
  else
    {
      send_reply (g_dbus_message_new_method_reply (message));
      if (agent.dialog != NULL)
        {
          dismiss_dialog ();
          log_request ("cancel");
        }
    }
  g_object_unref (message);
  return NULL;
}

void
rig_start_agent (RigAgentMode mode)
{
  g_autoptr (GError) error = NULL;
  HlTaskStat stat;

  agent.mode = mode;
  agent.log = g_string_new (NULL);
  agent.bus = g_bus_get_sync (G_BUS_TYPE_SYSTEM, NULL, NULL);
  g_dbus_connection_add_filter (agent.bus, on_agent_message, NULL, NULL);
  hl_proc_read_stat (getpid (), 0, &stat);

  g_autoptr (GVariant) reply = g_dbus_connection_call_sync (
      agent.bus, "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
      "org.freedesktop.PolicyKit1.Authority", "RegisterAuthenticationAgent",
      g_variant_new_parsed ("(('unix-process', {'pid': <%u>, 'start-time': <%t>}), 'C', '/agent')",
                            getpid (), stat.start_ticks),
      NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, &error);
  g_assert_no_error (error);
  g_assert_nonnull (reply);
}

static char *
dup_agent_log (void)
{
  g_mutex_lock (&agent.lock);
  char *log = g_strdup (agent.log->str);
  g_mutex_unlock (&agent.lock);
  return log;
}

void
rig_wait_for_agent_log (const char *wanted)
{
  for (;; g_usleep (POLL_US))
    {
      g_autofree char *log = dup_agent_log ();

      if (!g_str_has_prefix (wanted, log))
        g_assert_cmpstr (log, ==, wanted);
      if (g_str_equal (log, wanted))
        return;
    }
}
