/* Runs two functions one after the other, each for its CPU time.
 * Usage: phases FIRST-MILLISECONDS SECOND-MILLISECONDS */
#include <stdlib.h>
#include <time.h>

#define STEPS 500000

static volatile unsigned long result;

__attribute__ ((always_inline)) static inline void
spin (const char *milliseconds)
{
  clock_t end = clock () + strtol (milliseconds, NULL, 10) * (CLOCKS_PER_SEC / 1000);

  while (clock () < end)
    for (unsigned long i = 0; i < STEPS; i++)
      result = result * 31 + i;
}

__attribute__ ((noipa)) static void
first_phase (const char *milliseconds)
{
  spin (milliseconds);
}

__attribute__ ((noipa)) static void
second_phase (const char *milliseconds)
{
  spin (milliseconds);
}

int
main (int argc, char **argv)
{
  first_phase (argv[1]);
  second_phase (argv[2]);
  return 0;
}
