/* Causes known numbers of events.
 *
 *   workload ROUNDS [UID [PROCESSES]]
 *
 * Each round calls getppid() and lseek (-1, ROUND, 0), and writes once to a fresh page from ARENA
 * on. Each of the PROCESSES, one after another, becomes UID and does all the rounds. */

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARENA ((char *) 0x10000000)
#define STRIDE 0x10000 /* at least a page everywhere */

static __attribute__ ((noinline)) int
do_rounds (long n_rounds)
{
  if (mmap (ARENA, n_rounds * STRIDE, PROT_READ | PROT_WRITE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0)
      != ARENA)
    return EXIT_FAILURE;
  madvise (ARENA, n_rounds * STRIDE, MADV_NOHUGEPAGE);
  for (long round = 0; round < n_rounds; round++)
    {
      syscall (SYS_getppid);
      syscall (SYS_lseek, -1, round, 0);
      ((volatile char *) ARENA)[round * STRIDE] = 1;
      *(volatile char *) ARENA = 2;
    }
  return EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  int status = 0;

  for (long n = argc > 3 ? strtol (argv[3], NULL, 10) : 1; n > 0 && status == 0; n--)
    {
      if (fork () == 0)
        _exit (argc > 2 && setuid (strtol (argv[2], NULL, 10)) != 0
                   ? EXIT_FAILURE
                   : do_rounds (strtol (argv[1], NULL, 10)));
      wait (&status);
    }
  return status != 0;
}
