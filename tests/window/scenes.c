/* A program with something for every view to show.
 *
 *   scenes ROUNDS [FACTOR]  two threads, a library call, inlining, recursion and system calls, with
 *                           FACTOR times the work in parse(); then finish() alone
 *   scenes                  works gently in act_one() or act_two() while the file "act" in its
 *                           folder starts with 1 or 2, rests otherwise, and ends with that file */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define OPAQUE __attribute__ ((noipa))
#define N_NUMBERS 20000

static volatile unsigned long sink = 1;

/* A macro, so that each function has the loop as its own. */
#define SPIN(n)                                                                                    \
  do                                                                                               \
    {                                                                                              \
      unsigned long hash = sink;                                                                   \
      for (unsigned long left = (n); left > 0; left--)                                             \
        hash = hash * 6364136223846793005UL + (hash >> 7);                                         \
      sink = hash;                                                                                 \
    }                                                                                              \
  while (0)

static inline __attribute__ ((always_inline)) void
scramble (void)
{
  SPIN (1500000);
}

static OPAQUE void
parse (unsigned long factor)
{
  SPIN (factor * 4000000); /* the parser's line */
}

static OPAQUE void
encode (void)
{
  scramble ();
}

static int
compare (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

static OPAQUE void
arrange (void)
{
  static int numbers[N_NUMBERS];

  for (unsigned i = 0; i < N_NUMBERS; i++)
    numbers[i] = (int) (i * 2654435761U >> 8);
  qsort (numbers, N_NUMBERS, sizeof *numbers, compare);
  sink++;
}

static OPAQUE void
descend (int depth)
{
  if (depth > 0)
    descend (depth - 1);
  else
    SPIN (1000000);
  sink++;
}

static OPAQUE void
read_zeros (void)
{
  static char buffer[1 << 20];
  int fd = open ("/dev/zero", O_RDONLY);

  for (int i = 0; i < 24; i++)
    sink += read (fd, buffer, sizeof buffer);
  close (fd);
}

static OPAQUE void
paint (void)
{
  SPIN (2000000);
}

static OPAQUE void
finish (unsigned long rounds)
{
  SPIN (rounds * 1200000);
}

static OPAQUE void
act_one (void)
{
  SPIN (4000000);
}

static OPAQUE void
act_two (void)
{
  SPIN (4000000);
}

static void *
run_painter (void *rounds)
{
  prctl (PR_SET_NAME, "painter");
  for (unsigned long i = 0; i < *(unsigned long *) rounds; i++)
    paint ();
  return NULL;
}

static void
play_acts (void)
{
  int fd;

  while ((fd = open ("act", O_RDONLY)) >= 0)
    {
      char act = 0;

      sink += read (fd, &act, 1);
      close (fd);
      if (act == '1')
        act_one ();
      else if (act == '2')
        act_two ();
      usleep (act == '1' || act == '2' ? 30000 : 300000);
    }
}

int
main (int argc, char **argv)
{
  unsigned long rounds = argc > 1 ? strtoul (argv[1], NULL, 10) : 0;
  pthread_t painter;

  if (rounds == 0)
    {
      play_acts ();
      return 0;
    }

  pthread_create (&painter, NULL, run_painter, &rounds);
  for (unsigned long i = 0; i < rounds; i++)
    {
      parse (argc > 2 ? strtoul (argv[2], NULL, 10) : 1);
      encode ();
      arrange ();
      descend (5);
      read_zeros ();
    }
  pthread_join (painter, NULL);
  finish (rounds);
  return 0;
}
