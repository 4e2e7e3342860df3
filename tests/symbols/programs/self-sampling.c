/* An AArch64 program that samples itself as the kernel would, for an emulator has no perf events.
 * It writes a SelfSampling to its output. */
#include "self-sampling.h"
#include "spin.h"

#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define SA_RESTORER 0x04000000

static SelfSampling result;
static volatile unsigned n_samples;
static uint64_t stack_top;

static int
note_maps (struct dl_phdr_info *info, size_t size, void *program)
{
  for (int i = 0; i < info->dlpi_phnum && result.n_maps < N_SELF_MAPS; i++)
    if (info->dlpi_phdr[i].p_type == PT_LOAD && (info->dlpi_phdr[i].p_flags & PF_X))
      {
        SelfMap *map = &result.maps[result.n_maps++];

        map->start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        map->length = info->dlpi_phdr[i].p_memsz;
        map->file_offset = info->dlpi_phdr[i].p_offset;
        strncpy (map->path, info->dlpi_name[0] ? info->dlpi_name : program, sizeof map->path - 1);
      }
  return 0;
}

static void
take_sample (int number, siginfo_t *info, void *context)
{
  const mcontext_t *machine = &((ucontext_t *) context)->uc_mcontext;

  if (n_samples == N_SELF_SAMPLES)
    return;

  SelfSample *sample = &result.samples[n_samples++];
  uint64_t size = stack_top - machine->sp;

  memcpy (sample->registers, machine->regs, sizeof sample->registers); /* then sp and pc */
  sample->stack_size = size < sizeof sample->stack ? size : sizeof sample->stack;
  memcpy (sample->stack, (void *) machine->sp, sample->stack_size);
  sample->chain[sample->chain_length++] = (uint64_t) -512; /* PERF_CONTEXT_USER */
  sample->chain[sample->chain_length++] = machine->pc;
  for (uint64_t fp = machine->regs[29];
       fp >= machine->sp && fp < stack_top && sample->chain_length < 64; fp = *(uint64_t *) fp)
    sample->chain[sample->chain_length++] = ((uint64_t *) fp)[1] & 0xffffffffffff;
}

APART void
leaf (void)
{
  churn (100);
}

APART void
recurse (int depth)
{
  volatile char locals[128];

  locals[depth] = 1;
  if (depth > 1)
    recurse (depth - 1);
  else
    {
      setitimer (ITIMER_PROF, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);
      while (n_samples < N_SELF_SAMPLES)
        leaf ();
    }
  sink += (unsigned long) locals[depth];
}

/* Like the one in the vdso, it has no CFI. */
__attribute__ ((visibility ("hidden"))) void return_from_signal (void);
__asm__(".text; nop; .type return_from_signal, %function\n"
        "return_from_signal: mov x8, #139; svc #0; .size return_from_signal, 8");

APART void
on_signal (int number)
{
  recurse (5);
  _exit (write (1, &result, sizeof result) != sizeof result);
}

APART void
fault (void)
{
  __builtin_trap ();
}

int
main (int argc, char **argv)
{
  uint64_t action[4] = { (uint64_t) on_signal, SA_RESTORER, (uint64_t) return_from_signal };

  stack_top = (uint64_t) argv;
  dl_iterate_phdr (note_maps, argv[0]);
  sigaction (SIGPROF, &(struct sigaction){ .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO },
             NULL);
  syscall (SYS_rt_sigaction, SIGTRAP, action, NULL, 8);
  if (argc > 1)
    fault ();
  on_signal (0);
  return 1;
}
