/* main > outer > leaf, in which churn and stir are inlined. Given an argument, it first says that
 * it runs, and waits for a line of input. */
#include "spin.h"

#include <stdio.h>

#ifndef LEAF
#define LEAF leaf
#endif

static APART void
LEAF (void)
{
  churn (200000);
}

APART void
outer (void)
{
  FOR_MS (60)
  LEAF ();
}

int
main (int argc, char **argv)
{
  if (argc > 1 && (puts ("running") < 0 || fflush (stdout) != 0 || getchar () == EOF))
    return 1;
  outer ();
  return 0;
}
