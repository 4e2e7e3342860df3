/* The helper's own checks, reached by asking it for what Hotline would know better than to ask. */
#include "../../helper/quota.h"
#include "capture/bus.h"
#include "capture/client.h"
#include "capture/kernel/system.h"
#include "helper/rig.h"

#include <linux/sched.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static HlClient *
try_open (const HlCaptureSpec *spec, HlOpenFlags flags, GError **error)
{
  g_autoptr (HlClient) client = hl_client_new (FALSE, NULL, NULL);
  g_autoptr (GVariant) description = hl_client_open (client, spec, flags, -1, NULL, error);

  return description != NULL ? g_steal_pointer (&client) : NULL;
}

static HlClient *
open_client (const HlCaptureSpec *spec, HlOpenFlags flags)
{
  g_autoptr (GError) error = NULL;
  HlClient *client = try_open (spec, flags, &error);

  g_assert_no_error (error);
  return client;
}

static void
assert_refused (const HlCaptureSpec *spec, HlOpenFlags flags, HlCaptureError code, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (try_open (spec, flags, &error));
  g_assert_error (error, HL_CAPTURE_ERROR, (int) code);
  if (strstr (error->message, part) == NULL)
    g_error ("“%s” lacks “%s”", error->message, part);
}

static void
assert_not_own (gint32 id)
{
  const HlOpenFlags modes[] = { HL_OPEN_OWN, HL_OPEN_OWN | HL_OPEN_COUNTING };

  for (guint i = 0; i < G_N_ELEMENTS (modes); i++)
    {
      assert_refused (test_spec ("-p %d", id), modes[i], HL_CAPTURE_ERROR_DENIED, "another user");
      assert_refused (test_spec ("-t %d", id), modes[i], HL_CAPTURE_ERROR_DENIED, "another user");
      assert_refused (test_spec ("-p %d,%d", getpid (), id), modes[i], HL_CAPTURE_ERROR_DENIED,
                      "another user");
    }
}

static void
test_no_other_users_process (void)
{
  g_autoptr (TestPeer) roots = test_peer_new_workload ("serve", "1");
  g_autoptr (TestPeer) neighbours =
      test_peer_new (HL_TEST_ARGV ("setpriv", "--reuid=hl-denied", "--regid=hl-own",
                                   "--clear-groups", test_get_workload (), "serve", "1"));

  rig_become_without_perf ("hl-own");
  assert_not_own (roots->id);
  assert_not_own (neighbours->id);
  g_assert_cmpint (rig_ask_root (RIG_COUNT_HELPER_EVENTS), ==, 0);
}

static void
test_no_privileged_process (void)
{
  g_autoptr (TestPeer) capable = test_peer_new (HL_TEST_ARGV (
      "setpriv", "--reuid=hl-own", "--regid=hl-own", "--clear-groups", "--inh-caps=+net_raw",
      "--ambient-caps=+net_raw", test_get_workload (), "serve", "1"));

  rig_become_without_perf ("hl-own");

  g_autoptr (TestPeer) setuid = test_peer_new (HL_TEST_ARGV (RIG_SETUID_WORKLOAD, "serve", "1"));
  g_autoptr (TestPeer) undumpable = test_peer_new_workload ("serve-undumpable", "1");
  assert_not_own (setuid->id);
  assert_not_own (undumpable->id);
  assert_not_own (capable->id);
}

static void
test_setuid_exec_ends_sampling (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestTally) plain = test_record (test_spec ("-e cpu-clock -- env WORKLOAD spin 100"));
  g_autoptr (TestTally) setuid =
      test_record (test_spec ("-e cpu-clock -- env " RIG_SETUID_WORKLOAD " spin 100"));

  g_assert_cmpuint (plain->samples->len, >, 50);
  g_assert_cmpuint (setuid->samples->len, <, 10);
  g_assert_null (strstr (setuid->maps->str, RIG_SETUID_WORKLOAD));
}

static void
test_nothing_beyond_own (void)
{
  const char *const events[] = {
    "-e cpu-clock:k",
    "-e cpu-clock:uk",
    "-e sched:sched_switch",
    "-e sched:sched_switch:u",
    "-e r1a8",
    "-e cycles:u -b",
    "-e cpu-clock --filter 'phys_addr > 0'",
    "-e context-switches --filter 'ip > 0x1000'",
    "-e context-switches:k",
  };

  rig_become_without_perf ("hl-own");
  for (guint i = 0; i < G_N_ELEMENTS (events); i++)
    assert_refused (test_spec ("%s -p %d", events[i], getpid ()), HL_OPEN_OWN,
                    HL_CAPTURE_ERROR_DENIED, "whole system");
  assert_refused (test_spec ("-e mem:0xffffffff81000000:w -p %d", getpid ()), HL_OPEN_OWN,
                  HL_CAPTURE_ERROR_UNSUPPORTED, "mem:");

  assert_refused (test_spec ("-a"), HL_OPEN_OWN, HL_CAPTURE_ERROR_DENIED, "whole system");
  assert_refused (test_spec ("-C 0"), HL_OPEN_OWN, HL_CAPTURE_ERROR_DENIED, "whole system");
  assert_refused (test_spec ("-u hl-own"), HL_OPEN_OWN, HL_CAPTURE_ERROR_DENIED, "whole system");
  assert_refused (test_spec ("-a"), HL_OPEN_USER_ONLY, HL_CAPTURE_ERROR_DENIED, "profile-system");

  g_autoptr (HlClient) client = open_client (test_spec ("-p %d", getpid ()), HL_OPEN_OWN);
  g_autoptr (HlEventSources) sources = hl_event_sources_new (NULL, NULL);
  g_assert_cmpint (hl_client_steal_kallsyms (client), ==, -1);
  g_assert_false (hl_client_supply_tracepoints (client, sources, NULL, NULL, NULL));
}

/* A pinned task stays the one that was checked, whoever gets its number. */
static void
test_check_survives_pid_reuse (void)
{
  g_autoptr (GArray) gids = g_array_new (FALSE, TRUE, sizeof (guint32));
  const HlOwner root = { 0, g_array_set_size (gids, 1) };
  g_autoptr (TestPeer) first = test_peer_new_workload ("serve", "1");
  g_autoptr (GError) error = NULL;
  int task_fd = hl_task_pin (first->id);
  pid_t number = first->id;
  struct clone_args same_number = { .exit_signal = SIGCHLD,
                                    .set_tid = (guintptr) &number,
                                    .set_tid_size = 1 };

  g_assert_true (hl_owner_check (&root, task_fd, NULL));
  g_clear_pointer (&first, test_peer_free);

  pid_t second = syscall (SYS_clone3, &same_number, sizeof same_number);
  if (second == 0)
    _exit (pause ());
  g_assert_cmpint (second, ==, number);
  gboolean passed = hl_owner_check (&root, task_fd, &error);
  kill (second, SIGKILL);
  waitpid (second, NULL, 0);

  g_assert_false (passed);
  g_assert_error (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_NO_TARGET);
  close (task_fd);
}

static void
assert_call_fails (const char *method, GVariant *arguments, HlCaptureError code)
{
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SYSTEM, NULL, NULL);
  g_autoptr (GError) error = NULL;
  GQuark domain = HL_CAPTURE_ERROR;

  g_assert_null (g_dbus_connection_call_sync (bus, HL_HELPER_BUS_NAME, HL_HELPER_PATH,
                                              HL_HELPER_INTERFACE, method, arguments, NULL,
                                              G_DBUS_CALL_FLAGS_NONE, -1, NULL, &error));
  g_assert_error (error, domain, (int) code);
}

static void
test_requests_are_typed (void)
{
  const char *const requests[] = {
    "{'target': <uint32 3>, 'command': <[b'true']>}",
    "{'target': <uint32 5>, 'cgroup': <'/'>}",
    "{'target': <uint32 3>, 'attr': <b'x'>}",
    "{'target': <uint32 99>}",
    "{'target': <'3'>}",
    "{'target': <uint32 0>}",
    "{'target': <uint32 1>}",
    "{'target': <uint32 5>}",
    "{'target': <uint32 3>, 'events': <['cs']>}",
    "{'target': <uint32 3>, 'stack-bytes': <uint32 70000>}",
    "{'target': <uint32 3>, 'cpus': <'x'>}",
    "{'target': <uint32 3>, 'events': <['uprobe/config1=1/']>, 'filters': <['']>}",
  };

  rig_become_without_perf ("hl-system");
  for (guint i = 0; i < G_N_ELEMENTS (requests); i++)
    assert_call_fails ("Open", g_variant_new ("(@*uh)", g_variant_new_parsed (requests[i]), 0, -1),
                       HL_CAPTURE_ERROR_INVALID);
  assert_refused (test_spec ("-a"), 1 << 20, HL_CAPTURE_ERROR_INVALID, "does not accept");
}

static void
test_captures_are_private (void)
{
  rig_become_without_perf ("hl-system");

  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "25");
  g_autoptr (TestTally) tally =
      test_tally_new (test_start (test_spec ("-e syscalls:sys_enter_getppid -p %d", peer->id)));

  assert_call_fails ("SetEnabled", g_variant_new ("(b)", FALSE), HL_CAPTURE_ERROR_DENIED);
  assert_call_fails ("GetRings", g_variant_new ("(u)", 0), HL_CAPTURE_ERROR_DENIED);
  assert_call_fails ("Read", NULL, HL_CAPTURE_ERROR_DENIED);

  g_autoptr (HlClient) other = open_client (test_spec ("-p %d", peer->id), 0);
  g_assert_true (hl_client_enable (other, FALSE, NULL));
  g_clear_pointer (&other, hl_client_free);

  test_peer_ask (peer, "");
  hl_capture_stop (tally->capture);
  test_tally_read (tally, G_MAXUINT);
  g_assert_cmpuint (tally->samples->len, ==, 25);
}

static void
test_capture_ends_with_its_client (void)
{
  g_autofree char *cli = g_shell_quote (hl_test_built ("src/cli/hotline-cli"));

  rig_ask_root ("install %s /run/hl", cli);
  rig_become_without_perf ("hl-system");

  g_autoptr (GSubprocess) client =
      g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, "/run/hl/hotline-cli", "stat", "-a", NULL);
  rig_wait_for (1, "[ $(" RIG_COUNT_HELPER_EVENTS ") -gt 0 ] && echo 1");
  g_subprocess_force_exit (client);
  g_assert_true (g_subprocess_wait (client, NULL, NULL));

  /* With this open, the helper itself stays. */
  g_autoptr (HlClient) anchor =
      open_client (test_spec ("-e cs -t %d", getpid ()), HL_OPEN_COUNTING);
  rig_wait_for (1, RIG_COUNT_HELPER_EVENTS);
  g_assert_cmpint (poll (&(struct pollfd){ hl_client_get_lifeline (anchor), POLLIN }, 1, 0), ==, 0);

  g_clear_pointer (&anchor, hl_client_free);
  rig_wait_for (0, "echo " RIG_HELPER_PID);
}

static void
test_helper_dies (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "60");
  g_autoptr (TestTally) tally = test_tally_new (test_start (test_spec ("-p %d", peer->id)));
  g_autoptr (HlCounters) counters = hl_counters_start (test_spec ("-p %d", peer->id), NULL, NULL);
  g_autoptr (GError) error = NULL;

  test_peer_ask (peer, "s");
  rig_ask_root ("kill -KILL " RIG_HELPER_PID);
  test_tally_read (tally, G_MAXUINT);

  g_assert_cmpuint (tally->samples->len, >, 30);
  g_assert_error (tally->error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_HELPER_LOST);
  g_assert_cmpint (hl_capture_get_end (tally->capture), ==, HL_CAPTURE_HELPER_LOST);
  g_assert_cmpint (hl_counters_wait (counters, NULL), ==, HL_CAPTURE_HELPER_LOST);
  g_assert_null (hl_counters_read (counters, NULL, &error));
  g_assert_error (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_HELPER_LOST);
}

static void
test_capture_limit (void)
{
  const HlCaptureSpec *spec = test_spec ("-e cs -t %d", getpid ());
  g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_client_free);

  rig_become_without_perf ("hl-system");
  while (clients->len < HL_QUOTA_CAPTURES)
    g_ptr_array_add (clients, open_client (spec, HL_OPEN_COUNTING));
  assert_refused (spec, HL_OPEN_COUNTING, HL_CAPTURE_ERROR_LIMIT, "more recordings");

  /* Another user is not held up. */
  g_assert_cmpint (rig_ask_root ("gdbus call -y -d " HL_HELPER_BUS_NAME " -o " HL_HELPER_PATH
                                 " -m " HL_HELPER_INTERFACE ".Open \"{'target': <uint32 3>}\" 1 0"
                                 " >/dev/null && echo 1"),
                   ==, 1);

  g_ptr_array_remove_index (clients, 0);
  rig_wait_for (HL_QUOTA_CAPTURES - 1, RIG_COUNT_HELPER_EVENTS);
  g_ptr_array_add (clients, open_client (spec, HL_OPEN_COUNTING));
}

static HlCaptureSpec *
add_counters (HlCaptureSpec *spec, guint n_events)
{
  while (n_events-- > 0)
    hl_capture_spec_add_event (spec, "dummy", NULL);
  return spec;
}

static void
test_event_limit (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve", "1");
  const HlCaptureSpec *spec = add_counters (test_spec ("-t %d", peer->id), HL_QUOTA_EVENTS / 2 + 1);
  g_autoptr (HlClient) client = open_client (spec, HL_OPEN_OWN | HL_OPEN_COUNTING);
  assert_refused (spec, HL_OPEN_OWN | HL_OPEN_COUNTING, HL_CAPTURE_ERROR_LIMIT, "more events");
}

static void
test_descriptor_limit (void)
{
  rig_become_without_perf ("hl-own");

  g_autoptr (TestPeer) peer = test_peer_new_workload ("serve-idle-threads", "300");
  assert_refused (add_counters (test_spec ("-p %d", peer->id), HL_QUOTA_DESCRIPTORS / 300 + 1),
                  HL_OPEN_OWN | HL_OPEN_COUNTING, HL_CAPTURE_ERROR_LIMIT, "more descriptors");
  g_assert_cmpint (rig_ask_root (RIG_COUNT_HELPER_EVENTS), ==, 0);
}

static void
close_fd (gpointer fd)
{
  close (*(int *) fd);
}

/* Leaving the bus while keeping the rings does not make room for more. */
static void
test_ring_limit (void)
{
  const HlCaptureSpec *spec = test_spec ("-e dummy -F 10000 -t %d", getpid ());
  g_autoptr (GArray) kept = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GError) error = NULL;

  rig_become_without_perf ("hl-own");
  g_array_set_clear_func (kept, close_fd);
  for (guint i = 0; error == NULL; i++)
    {
      g_autoptr (HlClient) client = try_open (spec, HL_OPEN_OWN, &error);
      g_autoptr (GArray) fds = g_array_new (FALSE, FALSE, sizeof (int));

      g_assert_cmpuint (i, <=, HL_QUOTA_RING_BYTES / (1 << 20));
      if (client != NULL)
        g_assert_true (hl_client_fetch_rings (client, fds, NULL));
      g_array_append_vals (kept, fds->data, fds->len);
    }
  g_assert_error (error, HL_CAPTURE_ERROR, HL_CAPTURE_ERROR_LIMIT);
  g_assert_nonnull (strstr (error->message, "more memory"));

  g_array_set_size (kept, 0);
  rig_wait_for (0, RIG_COUNT_HELPER_EVENTS);
  hl_client_free (open_client (spec, HL_OPEN_OWN));
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  rig_add ("/own/no-other-users-process", test_no_other_users_process);
  rig_add ("/own/no-privileged-process", test_no_privileged_process);
  rig_add ("/own/setuid-exec-ends-sampling", test_setuid_exec_ends_sampling);
  rig_add ("/own/nothing-beyond", test_nothing_beyond_own);
  rig_add ("/own/check-survives-pid-reuse", test_check_survives_pid_reuse);
  rig_add ("/requests/are-typed", test_requests_are_typed);
  rig_add ("/captures/are-private", test_captures_are_private);
  rig_add ("/captures/end-with-their-client", test_capture_ends_with_its_client);
  rig_add ("/captures/survive-the-helper", test_helper_dies);
  rig_add ("/limits/captures", test_capture_limit);
  rig_add ("/limits/events", test_event_limit);
  rig_add ("/limits/descriptors", test_descriptor_limit);
  rig_add ("/limits/rings", test_ring_limit);
  return g_test_run ();
}
