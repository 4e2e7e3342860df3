/* Run one instruction at a time from its first stop to its second: prologues, epilogues, a
 * realigned stack, alloca, lazy binding, PLT stubs, the vdso and a call back from libc. */
#include "spin.h"

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#ifndef ALIGNMENT
#define ALIGNMENT 64
#endif

APART int
compare (const void *a, const void *b)
{
  return strcmp (a, b);
}

APART void
realigned (int size)
{
  char words[3][32] __attribute__ ((aligned (ALIGNMENT))) = { "c", "a", "b" };
  struct timespec *now = alloca (size);

  qsort (words, 3, sizeof words[0], compare);
  clock_gettime (CLOCK_MONOTONIC, now);
  sink += (unsigned long) words[0][0];
}

APART void
frameless (void)
{
  churn (2);
}

APART void
framed (void)
{
  frameless ();
  realigned (48);
  sink++;
}

int
main (void)
{
  raise (SIGSTOP);
  framed ();
  raise (SIGSTOP);
  return 0;
}
