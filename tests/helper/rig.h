/* Tests that run as ordinary users against the real helper, system bus and polkitd. */
#pragma once

#include "capture/tally.h"

/* A copy of the workload that is setuid root. */
#define RIG_SETUID_WORKLOAD "/run/hl/setuid-workload"

/* Does not return if it can start the program again under `with-helper`. */
void rig_init (int *argc, char ***argv);

/* Each test has a process of its own, which begins as root. */
void rig_add (const char *path, GTestFunc test);

/* The kernel itself then lets the process measure its own user space, or nothing, as on Debian. */
void rig_become (const char *user);
void rig_become_without_perf (const char *user);

/* Runs a line of shell as root, from any user, and returns the number that it prints. */
gint64 rig_ask_root (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Waits until that number is @wanted. */
void rig_wait_for (gint64 wanted, const char *line);

/* For such lines: the helper's process id, or nothing if it is not running. */
#define RIG_HELPER_PID                                                                             \
  "$(gdbus call -y -d org.freedesktop.DBus -o / -m "                                               \
  "org.freedesktop.DBus.GetConnectionUnixProcessID "                                               \
  "org.hotline.Helper1 2>/dev/null | sed 's/.* //; s/,)//')"
#define RIG_COUNT_HELPER_EVENTS "ls -l /proc/" RIG_HELPER_PID "/fd 2>/dev/null | grep -c perf_event"

typedef enum
{
  RIG_AGENT_ACCEPTS,
  RIG_AGENT_DISMISSES,
  RIG_AGENT_WAITS,
} RigAgentMode;

/* Plays the desktop's password dialog for this process. */
void rig_start_agent (RigAgentMode mode);
/* Waits until polkit has asked just this of it: a line for each action, and "cancel" for each
 * dialog taken back. */
void rig_wait_for_agent_log (const char *wanted);
