/* A program with one known hot line. Usage: workload [ROUNDS [EXIT_STATUS]]; a round takes a few
 * milliseconds. Without ROUNDS it runs at a gentle load until its home folder is removed. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile unsigned long sink = 1;

static __attribute__ ((noipa)) void
churn (unsigned long n)
{
  unsigned long hash = sink;

  /* clang-format off */
  while (n--) hash = hash * 6364136223846793005UL + (hash >> 7); /* the hot line */
  /* clang-format on */
  sink = hash;
}

static __attribute__ ((noipa)) void
heavy_caller (void)
{
  churn (3000000);
  sink++;
}

static __attribute__ ((noipa)) void
light_caller (void)
{
  churn (1000000);
  sink++;
}

int
main (int argc, char **argv)
{
  const char *home = getenv ("HOME"), *greeting = getenv ("GREETING");
  long rounds = argc > 1 ? strtol (argv[1], NULL, 10) : -1;
  char folder[4096];

  printf ("%s from %s\n", greeting ? greeting : "Working", getcwd (folder, sizeof folder));
  fflush (stdout);
  for (long i = 0; rounds < 0 ? home && access (home, F_OK) == 0 : i < rounds; i++)
    {
      heavy_caller ();
      light_caller ();
      if (rounds < 0)
        usleep (30000);
    }
  return argc > 2 ? (int) strtol (argv[2], NULL, 10) : 0;
}
