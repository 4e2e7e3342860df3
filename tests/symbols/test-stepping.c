/* Unwinding at every single instruction of a program, against the calls that it was seen to make.
 */
#include "symbols/unwind.h"
#include "workshop.h"

#ifdef __x86_64__

#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#define STEPPED " -O2 $PROGRAMS/stepped.c -o app -Wl,-z,lazy"
#define NO_CFI " -fno-asynchronous-unwind-tables"

typedef struct
{
  const char *name, *build;
  guint percent_complete;
} Variant;

static const Variant variants[] = {
  { "bfd", "gcc" STEPPED, 100 },
  { "bfd-ibt", "gcc -fcf-protection -Wl,-z,ibtplt" STEPPED, 100 },
  { "lld", "clang -fuse-ld=lld" STEPPED, 100 },
  { "mold", "gcc -fuse-ld=mold" STEPPED, 100 },
  { "static", "gcc -static" STEPPED, 100 },
  { "frame-pointers-only", "clang -fno-omit-frame-pointer" NO_CFI STEPPED, 99 },
  { "gcc-frame-pointers-only", "gcc -DALIGNMENT=8 -fno-omit-frame-pointer" NO_CFI STEPPED, 99 },
  { "realigned-without-cfi", "gcc -fno-omit-frame-pointer" NO_CFI STEPPED, 0 },
  { "neither", "gcc" NO_CFI STEPPED, 0 },
};

typedef struct
{
  guint64 slot, return_address;
} Call;

static void
trace_me (gpointer unused)
{
  ptrace (PTRACE_TRACEME, 0, NULL, NULL);
}

/* Returns the signal that stopped it. */
static int
resume (GPid pid, int request)
{
  int status;

  g_assert_no_errno ((int) ptrace (request, pid, NULL, NULL));
  g_assert_cmpint (waitpid (pid, &status, 0), ==, pid);
  g_assert_true (WIFSTOPPED (status));
  return WSTOPSIG (status);
}

static GPid
start_until_first_stop (void)
{
  GPid pid;

  g_assert_true (g_spawn_async (NULL, (char **) HL_TEST_ARGV (hl_test_path ("app")), NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD, trace_me, NULL, &pid, NULL));
  g_assert_cmpint (waitpid (pid, NULL, 0), ==, pid);
  g_assert_cmpint (resume (pid, PTRACE_CONT), ==, SIGSTOP);
  return pid;
}

static void
map_process (HlSpaces *spaces, GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", pid);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    if (strstr (*line, " r-xp ") != NULL)
      {
        char *rest;
        guint64 start = strtoull (*line, &rest, 16), end = strtoull (rest + 1, &rest, 16);

        workshop_map (spaces, pid, start, end - start, strtoull (rest + 6, NULL, 16),
                      strpbrk (rest, "/["));
      }
}

static HlStackEnd
unwind (HlUnwinder *unwinder, HlSpace *space, GPid pid, const struct user_regs_struct *r,
        HlUnwoundStack *stack)
{
  static guint8 memory[32768];
  const struct perf_event_attr attr = { .sample_regs_user = 0xff01ff };
  const guint64 regs[] = { r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi, r->rbp, r->rsp, r->rip,
                           r->r8,  r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15 };
  gssize size = process_vm_readv (pid, &(struct iovec){ memory, sizeof memory }, 1,
                                  &(struct iovec){ (void *) r->rsp, sizeof memory }, 1, 0);
  HlRecord record = { .sample = { .regs_abi = PERF_SAMPLE_REGS_ABI_64,
                                  .regs = regs,
                                  .stack = memory,
                                  .stack_size = (guint64) size } };

  g_assert_cmpint (size, >, 0);
  return hl_unwinder_unwind (unwinder, space, &attr, &record, stack);
}

static void
follow_calls (GArray *calls, GPid pid, const struct user_regs_struct *before,
              const struct user_regs_struct *after)
{
  Call call = { after->rsp, (guint64) ptrace (PTRACE_PEEKDATA, pid, after->rsp, NULL) };

  while (calls->len > 0 && g_array_index (calls, Call, 0).slot < after->rsp)
    g_array_remove_index (calls, 0);
  if (after->rsp == before->rsp - 8 && call.return_address - before->rip - 2 < 6
      && call.return_address != after->rip)
    g_array_prepend_val (calls, call);
}

static char *
dup_name (HlSpace *space, guint64 ip)
{
  HlLocation location = hl_space_resolve (space, ip, 0);

  return workshop_dup_frame_name (location.binary, location.address);
}

static void
offer_as_seed (void)
{
  g_autofree char *image = NULL;
  gsize size;

  if (g_file_get_contents (hl_test_path ("app"), &image, &size, NULL) && size < 65536)
    hl_test_offer_seed ("cfi", image, size);
}

static void
test_variant (gconstpointer data)
{
  const Variant *variant = data;
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  g_autoptr (HlUnwinder) unwinder = hl_unwinder_new ();
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call)); /* innermost first */
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  struct user_regs_struct before = { 0 }, now;
  guint n_steps = 0, n_complete = 0;
  HlUnwoundStack stack;

  workshop_shell (variant->build);
  offer_as_seed ();

  GPid pid = start_until_first_stop ();

  map_process (spaces, pid);
  for (; resume (pid, PTRACE_SINGLESTEP) == SIGTRAP; before = now, n_steps++)
    {
      HlSpace *space = hl_spaces_get_process (spaces, pid);

      ptrace (PTRACE_GETREGS, pid, NULL, &now);
      follow_calls (calls, pid, &before, &now);

      char *name = dup_name (space, now.rip);
      gboolean complete = unwind (unwinder, space, pid, &now, &stack) == HL_STACK_COMPLETE;

      if (!complete && variant->percent_complete > 0)
        g_test_message ("incomplete at %llx in %s", now.rip, name);
      for (guint i = 0; i < MIN (calls->len, stack.length - 1); i++)
        if (stack.ips[i + 1] + 1 != g_array_index (calls, Call, i).return_address)
          g_error ("caller %u is wrong at %llx in %s", i, now.rip, name);
      g_assert_true (!complete || stack.length > calls->len + 1);
      n_complete += complete;
      g_hash_table_add (visited, name);
    }
  kill (pid, SIGKILL);
  waitpid (pid, NULL, 0);

  g_test_message ("%u of %u are complete", n_complete, n_steps);
  g_assert_cmpuint (n_complete * 100, >=, n_steps * variant->percent_complete);
  g_assert_true (g_hash_table_contains (visited, "app`compare"));
  g_assert_true (g_hash_table_contains (visited, "app`strcmp@plt"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *path = g_strconcat ("/stepping/", variants[i].name, NULL);

      g_test_add_data_func (path, &variants[i], test_variant);
    }
  return g_test_run ();
}

#else

int
main (void)
{
  g_print ("1..0 # SKIP needs an x86-64 processor\n");
}

#endif
