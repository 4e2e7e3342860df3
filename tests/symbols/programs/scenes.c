/* Stacks that are hard to get right; the first argument chooses one. */
#include "spin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LOCALS_SIZE
#define LOCALS_SIZE 128
#endif

APART void
work (void)
{
  FOR_MS (100)
  churn (200000);
}

APART void
recurse (int depth)
{
  volatile char locals[LOCALS_SIZE];

  locals[depth % 128] = 1;
  if (depth > 1)
    recurse (depth - 1);
  else
    work ();
  sink += (unsigned long) locals[depth % 128];
}

APART void
on_signal (int number)
{
  work ();
  _exit (0);
}

/* Its first instruction faults, so one byte less would name its neighbour. */
APART void
fault (void)
{
  __builtin_trap ();
}

APART void
ask_time (void)
{
  struct timespec now;

  FOR_MS (100)
  for (int i = 0; i < 10000; i++)
    clock_gettime (CLOCK_MONOTONIC, &now);
}

APART void *
run_thread (void *unused)
{
  recurse (3);
  return NULL;
}

APART void
run_plugin (const char *path)
{
  void *plugin = dlopen (path, RTLD_NOW);
  void (*function) (void) = (void (*) (void)) dlsym (plugin, "outer");

  printf ("%p\n", (void *) function);
  function ();
  dlclose (plugin);
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  signal (SIGILL, on_signal);
  signal (SIGTRAP, on_signal);
  if (strcmp (argv[1], "recurse") == 0)
    recurse (atoi (argv[2]));
  else if (strcmp (argv[1], "signal") == 0)
    fault ();
  else if (strcmp (argv[1], "time") == 0)
    ask_time ();
  else if (strcmp (argv[1], "thread") == 0 && pthread_create (&thread, NULL, run_thread, NULL) == 0)
    pthread_join (thread, NULL);
  else if (strcmp (argv[1], "plugins") == 0)
    for (int i = 2; i < argc; i++)
      run_plugin (argv[i]);
  else if (strcmp (argv[1], "exec") == 0)
    {
      work ();
      execv (argv[2], argv + 2);
    }
  return 0;
}
