/* What a thread can be doing. */
#pragma once

#include <glib.h>

typedef enum
{
  HL_THREAD_RUNNING,
  HL_THREAD_PREEMPTED,
  HL_THREAD_BLOCKED,
  HL_N_THREAD_STATES
} HlThreadState;

/* Translated. */
const char *hl_thread_state_get_name (HlThreadState state);

/* "200 ms running, 1.2 s blocked", without the states that took no time. */
char *hl_thread_states_dup_text (const double time_ns[HL_N_THREAD_STATES]);
