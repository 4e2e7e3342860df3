/* Runs each function that the first letters of its arguments name. */
#include "mix.h"

#include <string.h>

#define ROUNDS 40000000UL
#define KEEP __attribute__ ((noinline))

volatile unsigned long sink = 7;

KEEP void
spin (unsigned long n)
{
  unsigned long hash = sink;

  do hash = hash * 2862933555777941757UL + (hash >> 5); while (--n); /* the hot line */
  sink = hash;
}

KEEP void
caller (void)
{
  for (int i = 0; i < 100; i++)
    {
      spin (ROUNDS / 100 * 3); /* heavy call */
      spin (ROUNDS / 100); /* light call */
    }
  sink++;
}

KEEP void
inliner (void)
{
  sink = mix (sink, ROUNDS * 2); /* inlined call */
}

KEEP void
recurse (int depth)
{
  if (depth > 0)
    recurse (depth - 1); /* recursive call */
  else
    spin (ROUNDS * 2);
  sink++;
}

KEEP void
divide (unsigned long divisor)
{
  unsigned long value = ~0UL;

  /* Written out, so that the instruction after the division belongs to another line. */
  for (unsigned long i = 0; i < ROUNDS; i++)
    {
#if defined __x86_64__
      __asm__ volatile ("xor %%edx, %%edx; div %1" : "+a"(value) : "r"(divisor) : "rdx"); /* the division */
      __asm__ volatile ("not %0" : "+a"(value)); /* after the division */
#endif
    }
  sink = value;
}

KEEP void
filler (void)
{
  static char buffer[1 << 22];

  for (int i = 0; i < 1500; i++)
    memset (buffer, i, sizeof buffer - sink % 2), sink += buffer[sink % 9]; /* library call */
}

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    switch (argv[i][0])
      {
      case 'c': caller (); break;
      case 'i': inliner (); break;
      case 'r': recurse (20); break;
      case 'd': divide (sink); break;
      case 'f': filler (); break;
      }
  return 0;
}
