/* Two callers split one function's work 3:1. Usage: split MILLISECONDS
 *
 * It runs for that much CPU time. */
#include <stdlib.h>
#include <time.h>

#define STEPS 100000

static volatile unsigned long result;

__attribute__ ((noipa)) static unsigned long
hash (unsigned long value, unsigned long n_steps)
{
  /* clang-format off */
  while (n_steps-- > 0) value = value * 6364136223846793005UL + (value >> 7); /* the hot line */
  /* clang-format on */
  return value;
}

__attribute__ ((noipa)) static void
heavy (void)
{
  result = hash (result, 3 * STEPS);
}

__attribute__ ((noipa)) static void
light (void)
{
  result = hash (result, STEPS);
}

int
main (int argc, char **argv)
{
  clock_t end = strtol (argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);

  while (clock () < end)
    {
      heavy ();
      light ();
    }
  return 0;
}
