/* Spends its time in a BPF program called "spinner". */
#include "spin.h"

#include <linux/bpf.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define N_STEPS 1000

int
main (void)
{
  static struct bpf_insn code[N_STEPS] = { { BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 } };
  static union bpf_attr load, run;
  char packet[64] = { 0 };

  for (int i = 1; i < N_STEPS - 1; i++)
    code[i] = (struct bpf_insn){ BPF_ALU64 | BPF_MUL | BPF_K, .imm = 3 };
  code[N_STEPS - 1].code = BPF_JMP | BPF_EXIT;

  load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
  load.insn_cnt = N_STEPS;
  load.insns = (uintptr_t) code;
  load.license = (uintptr_t) "GPL";
  strcpy (load.prog_name, "spinner");

  run.test.prog_fd = (uint32_t) syscall (SYS_bpf, BPF_PROG_LOAD, &load, sizeof load);
  run.test.data_in = (uintptr_t) packet;
  run.test.data_size_in = sizeof packet;
  run.test.repeat = 10000;
  FOR_MS (100)
  if (syscall (SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof run) != 0)
    return 1;
  return 0;
}
