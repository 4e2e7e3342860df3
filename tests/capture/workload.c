/* Known amounts of work, for captures to find. The first argument names one of the modes below. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define N_SPAWNERS 2
#define N_RELAYS 3
#define MAX_PARKED 150
#define THREAD_STACK_BYTES (128 << 10)

static long amount;

static long
get_cpu_time_ms (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void *
spin (void *unused)
{
  for (long end_ms = get_cpu_time_ms () + amount; get_cpu_time_ms () < end_ms;)
    for (volatile int i = 0; i < 200000; i++)
      continue;
  return NULL;
}

static void *
call (void *unused)
{
  for (long i = 0; i < amount; i++)
    syscall (SYS_getppid);
  return NULL;
}

static void *
fault (void *unused)
{
  volatile char *pages = mmap (NULL, amount * getpagesize (), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  madvise ((void *) pages, amount * getpagesize (), MADV_NOHUGEPAGE);
  for (long i = 0; i < amount; i++)
    pages[i * getpagesize ()] = 1;
  return NULL;
}

static void *
nap (void *unused)
{
  for (long i = 0; i < amount; i++)
    usleep (1000);
  return NULL;
}

/* In the main thread, in another thread and in a child. */
static void
in_family (void *(*work) (void *) )
{
  pthread_t thread;

  if (fork () == 0)
    _exit (work (NULL) != NULL);
  pthread_create (&thread, NULL, work, NULL);
  work (NULL);
  pthread_join (thread, NULL);
  wait (NULL);
}

static void *
spin_in_family (void *unused)
{
  in_family (spin);
  return NULL;
}

static void *
call_in_family (void *unused)
{
  in_family (call);
  return NULL;
}

static void
say (long number)
{
  printf ("%ld\n", number);
  fflush (stdout);
}

/* Says its id, and for each line of input does the calls and says so. */
static void *
serve (void *unused)
{
  say (gettid ());
  for (int input; (input = getchar ()) != EOF;)
    if (input == '\n')
      {
        call (NULL);
        say (0);
      }
    else if (input == 's')
      spin (NULL);
  return NULL;
}

static void *
serve_in_thread (void *unused)
{
  pthread_t thread;

  pthread_create (&thread, NULL, serve, NULL);
  pthread_join (thread, NULL);
  spin (NULL);
  return NULL;
}

static void *
serve_undumpable (void *unused)
{
  prctl (PR_SET_DUMPABLE, 0);
  return serve (NULL);
}

static atomic_int churning = 1, n_living, n_parked, n_called;
static pthread_rwlock_t signal_to_call = PTHREAD_RWLOCK_INITIALIZER;

static void
start_thread (void *(*work) (void *) )
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setdetachstate (&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize (&attributes, THREAD_STACK_BYTES);
  n_living++;
  if (pthread_create (&thread, &attributes, work, NULL) != 0)
    abort ();
  pthread_attr_destroy (&attributes);
}

static void *
end_thread (void *unused)
{
  n_living--;
  return NULL;
}

static void *
park (void *unused)
{
  pthread_rwlock_rdlock (&signal_to_call);
  call (NULL);
  n_called++;
  return end_thread (NULL);
}

static void *
spawn (void *unused)
{
  for (int i = 0; churning; i++)
    {
      start_thread (i % 8 == 0 && n_parked++ < MAX_PARKED ? park : end_thread);
      usleep (100);
    }
  return park (NULL);
}

/* No thread of a relay lives long, but the relay does. */
static void *
relay (void *unused)
{
  if (!churning)
    return park (NULL);
  usleep (500);
  start_thread (relay);
  return end_thread (NULL);
}

/* Threads come and go until a line of input. Those that are left then do the calls, and are
 * counted. */
static void *
churn (void *unused)
{
  pthread_rwlock_wrlock (&signal_to_call);
  for (int i = 0; i < N_SPAWNERS + N_RELAYS; i++)
    start_thread (i < N_SPAWNERS ? spawn : relay);
  say (getpid ());
  getchar ();
  churning = 0;
  pthread_rwlock_unlock (&signal_to_call);
  while (n_living > 0)
    usleep (1000);
  say (n_called);
  return NULL;
}

static void *
serve_idle_threads (void *unused)
{
  pthread_rwlock_wrlock (&signal_to_call);
  for (long i = 0; i < amount; i++)
    start_thread (park);
  return serve (NULL);
}

/* Forks children that end at once, until its input ends. */
static void *
storm (void *unused)
{
  pid_t forker = fork ();

  while (forker == 0)
    {
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      if (fork () == 0)
        _exit (0);
      wait (NULL);
      usleep (100);
    }
  return serve (NULL);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void *(*work) (void *);
  } modes[] = {
    { "spin", spin },
    { "call", call },
    { "fault", fault },
    { "nap", nap },
    { "spin-in-family", spin_in_family },
    { "call-in-family", call_in_family },
    { "serve", serve },
    { "serve-in-thread", serve_in_thread },
    { "serve-undumpable", serve_undumpable },
    { "serve-idle-threads", serve_idle_threads },
    { "churn", churn },
    { "storm", storm },
  };

  for (size_t i = 0; i < sizeof modes / sizeof *modes && argc == 3; i++)
    if (strcmp (argv[1], modes[i].name) == 0)
      {
        amount = strtol (argv[2], NULL, 10);
        return modes[i].work (NULL) != NULL;
      }
  return 2;
}
