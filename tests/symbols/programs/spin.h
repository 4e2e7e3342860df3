/* Work measured in CPU time, so that it yields as many samples on a busy machine. */
#pragma once

#include <time.h>

static volatile unsigned long sink;

static inline __attribute__ ((always_inline)) unsigned long
stir (unsigned long value)
{
  return value * 31 % 1000003 + sink;
}

static inline __attribute__ ((always_inline)) void
churn (int n_rounds)
{
  for (int i = 0; i < n_rounds; i++)
    sink = stir (sink + (unsigned long) i);
}

static inline __attribute__ ((always_inline)) long
get_cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define FOR_MS(ms) for (long until = get_cpu_ms () + (ms); get_cpu_ms () < until;)

/* Keeps a function whole, and under its own name. */
#ifdef __clang__
#define APART __attribute__ ((noinline, used, disable_tail_calls))
#else
#define APART __attribute__ ((noipa))
#endif
