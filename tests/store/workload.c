/* Programs whose time goes to known places. The first argument chooses one. */

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION static __attribute__ ((noipa))

static volatile unsigned sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static long long
read_ns (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline __attribute__ ((always_inline)) void
stir (void)
{
  for (unsigned i = 0; i < 50000; i++)
    sink = sink * 31 + i;
}

FUNCTION void
burn (int milliseconds)
{
  long long end_ns = read_ns (CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000LL;

  while (read_ns (CLOCK_THREAD_CPUTIME_ID) < end_ns)
    stir ();
}

FUNCTION void
heavy (void)
{
  burn (30);
  sink++;
}

FUNCTION void
light (void)
{
  burn (10);
  sink++;
}

/* Says when each round ended. */
FUNCTION void
split (int n_rounds)
{
  for (int i = 0; i < n_rounds; i++)
    {
      heavy ();
      light ();
      printf ("%lld\n", read_ns (CLOCK_MONOTONIC));
      fflush (stdout);
    }
}

FUNCTION void
nap (void)
{
  usleep (100000); /* the nap */
  sink++;
}

FUNCTION void
contend (void)
{
  pthread_mutex_lock (&mutex); /* the contended lock */
  pthread_mutex_unlock (&mutex);
  sink++;
}

static void *
hold_mutex (void *unused)
{
  pthread_mutex_lock (&mutex);
  pthread_barrier_wait (&barrier);
  usleep (400000);
  pthread_mutex_unlock (&mutex);
  return NULL;
}

FUNCTION void
compete (void)
{
  burn (200);
  sink++;
}

static void *
rival (void *unused)
{
  burn (200);
  return NULL;
}

static long long
time_ns (void (*function) (void), int n_times)
{
  long long start_ns = read_ns (CLOCK_MONOTONIC);

  for (int i = 0; i < n_times; i++)
    function ();
  return read_ns (CLOCK_MONOTONIC) - start_ns;
}

/* Prints how long each part took by the clock. */
FUNCTION void
waits (void)
{
  pthread_t thread;
  cpu_set_t cpus;

  printf ("{\"nap\": %lld, ", time_ns (nap, 3));

  pthread_barrier_init (&barrier, NULL, 2);
  pthread_create (&thread, NULL, hold_mutex, NULL);
  pthread_barrier_wait (&barrier);
  printf ("\"contend\": %lld, ", time_ns (contend, 1));
  pthread_join (thread, NULL);

  CPU_ZERO (&cpus);
  CPU_SET (sched_getcpu (), &cpus);
  sched_setaffinity (0, sizeof cpus, &cpus);
  pthread_create (&thread, NULL, rival, NULL);
  printf ("\"compete\": %lld}\n", time_ns (compete, 1));
  pthread_join (thread, NULL);
}

FUNCTION void
ask_server (void)
{
  poll (NULL, 0, 150); /* the synchronous call */
  sink++;
}

/* A main loop with a handler that polls on its own, and then a time without a moment's rest. */
FUNCTION void
loop (void)
{
  for (int i = 0; i < 250; i++)
    {
      poll (NULL, 0, i < 20 || i > 230 ? 5 : 0);
      if (i == 10)
        ask_server ();
      else if (i >= 20)
        burn (2);
    }
}

/* A main loop that naps for each byte of its input. */
FUNCTION void
serve (void)
{
  struct pollfd input = { STDIN_FILENO, POLLIN };
  char byte;

  dprintf (STDOUT_FILENO, "ready\n");
  while (poll (&input, 1, -1) == 1 && read (STDIN_FILENO, &byte, 1) == 1)
    {
      nap ();
      dprintf (STDOUT_FILENO, "served\n");
    }
}

int
main (int argc, char **argv)
{
  if (argc == 3 && strcmp (argv[1], "split") == 0)
    split ((int) strtol (argv[2], NULL, 10));
  else if (argc == 2 && strcmp (argv[1], "waits") == 0)
    waits ();
  else if (argc == 2 && strcmp (argv[1], "loop") == 0)
    loop ();
  else if (argc == 2 && strcmp (argv[1], "serve") == 0)
    serve ();
  else
    return 2;
  return 0;
}
