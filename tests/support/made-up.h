/* Profiles from a few lines of text, made by the real reader and sample store.
 *
 * Each line is "COMM[/PID[/TID]];FRAME;...;LEAF COUNT", outermost frame first. A frame is
 * "[MODULE!]FUNCTION[@FILE:LINE]", with "+FUNCTION@FILE:LINE" for each function inlined into it.
 * The default module is "app"; "kernel" is the kernel, and one starting with "lib" is the system's.
 * A first frame "[truncated]" makes the stack incomplete. A pid defaults to one for each COMM.
 *
 * The one event is cpu-clock. The nth sample, from 1, is taken at n ms and weighs 1 ms. */
#pragma once

#include "profile/profile.h"

#define HL_MADE_UP_PERIOD_NS 1000000

HlSnapshot *hl_test_snapshot_new (const char *text);
HlSnapshot *hl_test_snapshot_new_within (const char *text, gsize budget_bytes);

/* The same samples as a file, in which functions have addresses but no names. */
void hl_test_write_recording (const char *text, const char *path);
