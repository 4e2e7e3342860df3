/* Address spaces, kernel names and demangling, on made-up input. */
#include "symbols/demangle.h"
#include "workshop.h"

#define KERNEL G_GUINT64_CONSTANT (0xffffffff81000000)
#define MODULE G_GUINT64_CONSTANT (0xffffffffc0000000)

static void
assert_name (HlSpace *space, guint64 ip, const char *expected)
{
  HlLocation location = hl_space_resolve (space, ip, 0);
  g_autofree char *name = workshop_dup_frame_name (location.binary, location.address);

  g_assert_cmpstr (name, ==, expected);
}

static void
apply_task (HlSpaces *spaces, guint32 type, gint32 pid, gint32 parent_pid, gint32 tid)
{
  hl_spaces_apply (spaces, &(HlRecord){ type, .task = { pid, parent_pid, tid, parent_pid } });
}

/* Against a model that keeps the file and offset of every page. */
static void
test_overlapping_maps (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  const char *const paths[] = { "[unknown]", "/a", "/b", "/c" };
  int files[64] = { 0 }, offsets[64];

  for (int round = 0; round < 500; round++)
    {
      int start = g_rand_int_range (random, 0, 56), length = g_rand_int_range (random, 0, 9);
      int file = g_rand_int_range (random, 0, 4), offset = g_rand_int_range (random, 0, 100);
      HlRecord record = { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
                          .map = { 1, 1, start, length, offset, paths[file], file != 0 } };

      hl_spaces_apply (spaces, &record);
      for (int i = 0; i < length; i++)
        {
          files[start + i] = file;
          offsets[start + i] = offset + i;
        }
      for (int ip = 0; ip < 64; ip++)
        {
          HlLocation location = hl_space_resolve (hl_spaces_get_process (spaces, 1), ip, 0);

          g_assert_cmpstr (hl_binary_get_path (location.binary), ==, paths[files[ip]]);
          g_assert_cmpuint (location.address, ==, files[ip] != 0 ? offsets[ip] : ip);
        }
    }
}

static void
test_fork_and_exit (void)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);

  workshop_map (spaces, 1, 0x1000, 0x1000, 0, "/old");
  apply_task (spaces, PERF_RECORD_FORK, 2, 1, 2);
  workshop_map (spaces, 1, 0x1000, 0x1000, 0, "/new");
  assert_name (hl_spaces_get_process (spaces, 1), 0x1000, "new`??");
  assert_name (hl_spaces_get_process (spaces, 2), 0x1000, "old`??");

  /* A process lives as long as any of its threads; the others are let go in the end. */
  apply_task (spaces, PERF_RECORD_FORK, 2, 2, 3);
  apply_task (spaces, PERF_RECORD_EXIT, 2, 1, 2);
  for (gint32 pid = 10; pid < 2000; pid++)
    {
      apply_task (spaces, PERF_RECORD_FORK, pid, 1, pid);
      apply_task (spaces, PERF_RECORD_EXIT, pid, 1, pid);
      assert_name (hl_spaces_get_process (spaces, pid), 0x1000, "new`??");
    }
  assert_name (hl_spaces_get_process (spaces, 2), 0x1000, "old`??");
  assert_name (hl_spaces_get_process (spaces, 10), 0x1000, "[unknown]`??");
}

static void
test_kernel (void)
{
  static const char text[] = "ffffffff91000000 T _text\n"
                             "ffffffff91000100 t an_alias\n"
                             "ffffffff91000100 T schedule\n"
                             "ffffffff91000200 T _etext\n"
                             "ffffffffc0000000 t snd_play\t[snd_hda]\n"
                             "ffffffffc0002000 t other_play\t[other]";
  g_autoptr (GBytes) kallsyms = g_bytes_new_static (text, sizeof text - 1);
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  HlRecord program = { PERF_RECORD_KSYMBOL,
                       .ksymbol = { MODULE + 0x9000, 16, .name = "bpf_prog_1" } };

  hl_binaries_set_kallsyms (binaries, kallsyms);
  workshop_map (spaces, -1, KERNEL, 0x1000, KERNEL, "[kernel.kallsyms]_text");
  workshop_map (spaces, -1, MODULE, 0x1000, 0, "/lib/modules/6.1/snd-hda.ko.xz");
  workshop_map (spaces, -1, MODULE + 0x1000, 0x1000, 0, "[unloaded]");
  hl_spaces_apply (spaces, &program);

  HlSpace *kernel = hl_spaces_get_kernel (spaces);

  assert_name (kernel, KERNEL + 0x1ff, "[kernel.kallsyms]`schedule");
  assert_name (kernel, KERNEL + 0x200, "[kernel.kallsyms]`??");
  assert_name (kernel, MODULE + 0x10, "[snd_hda]`snd_play");
  assert_name (kernel, MODULE + 0x1010, "[unloaded]`??");
  assert_name (kernel, MODULE + 0x9008, "bpf_prog_1`bpf_prog_1");
  program.ksymbol.unregister = TRUE;
  hl_spaces_apply (spaces, &program);
  assert_name (hl_spaces_get_kernel (spaces), MODULE + 0x9008, "[unknown]`??");
}

static void
test_another_kernel (void)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);

  hl_binaries_set_machine (binaries, NULL, "2.6.32", FALSE);
  workshop_map (spaces, -1, KERNEL, 0x1000000, KERNEL, "[kernel.kallsyms]_text");
  workshop_map (spaces, 1, 0, 0x1000000, 0, "/bin/sh");
  assert_name (hl_spaces_get_kernel (spaces), KERNEL + 0x10000, "[kernel.kallsyms]`??");
  g_assert_cmpint (hl_binary_query_file (
                       hl_space_resolve (hl_spaces_get_process (spaces, 1), 0, 0).binary, NULL),
                   ==, HL_FILE_CHANGED);
}

static void
test_known_names (void)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlBinaries) reopened = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  g_autoptr (HlSpaces) replayed = hl_spaces_new (reopened);

  workshop_map (spaces, 1, 0x1000, 0x1000, 0, "/gone/\xff");

  g_autoptr (GBytes) description = hl_binaries_dup_description (
      binaries, hl_space_resolve (hl_spaces_get_process (spaces, 1), 0x1000, 0).binary);
  g_autoptr (GBytes) cut = g_bytes_new_from_bytes (description, 0, 20);

  g_assert_null (hl_binaries_restore (reopened, cut));
  hl_binary_add_known_symbol (hl_binaries_restore (reopened, description),
                              &(HlSymbol){ 0x10, 0x20, "kept" });
  workshop_map (replayed, 2, 0x5000, 0x1000, 0, "/gone/\xff");
  assert_name (hl_spaces_get_process (replayed, 2), 0x501f, "\xef\xbf\xbd`kept");
}

static void
test_demangling (void)
{
  static const char *const names[][1 + HL_N_NAME_STYLES] = {
    { "main", "main", "main", "main" },
    { "_Zbroken\033", "_Zbroken\xef\xbf\xbd", "_Zbroken\xef\xbf\xbd", "_Zbroken\xef\xbf\xbd" },
    { "_ZN4shop5orderIiEEvT_.isra.0", "shop::order<…>", "shop::order<int>",
      "void shop::order<int>(int) [clone .isra.0]" },
    { "_Znwm@plt", "operator new@plt", "operator new@plt", "operator new(unsigned long)@plt" },
    { "_ZN1AIiElsEi", "A<…>::operator<<", "A<int>::operator<<", "A<int>::operator<<(int)" },
    { "_ZN1AIiEptEv", "A<…>::operator->", "A<int>::operator->", "A<int>::operator->()" },
    { "_ZN5chain4main17h0123456789abcdefE", "chain::main", "chain::main", "chain::main" },
    { "_RNvMCs1_5chainINtB2_4MillyE5grind", "<chain::Mill<…>>::grind", "<chain::Mill<u64>>::grind",
      "<chain::Mill<u64>>::grind" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    for (HlNameStyle style = 0; style < HL_N_NAME_STYLES; style++)
      {
        g_autofree char *name = hl_demangle (names[i][0], style);

        g_assert_cmpstr (name, ==, names[i][1 + style]);
      }
}

/* Each argument is a pair of the one before, which doubles the text 34 times. */
static void
test_exploding_name (void)
{
  g_autoptr (GString) mangled = g_string_new ("_Z1f1PIiiE");

  for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWX"; *digit != '\0'; digit++)
    g_string_append_printf (mangled, "S_IS%c_S%c_E", *digit, *digit);

  g_autofree char *name = hl_demangle (mangled->str, HL_NAME_FULL);

  g_assert_cmpstr (name, ==, mangled->str);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/names/overlapping-maps", test_overlapping_maps);
  g_test_add_func ("/names/fork-and-exit", test_fork_and_exit);
  g_test_add_func ("/names/kernel", test_kernel);
  g_test_add_func ("/names/another-kernel", test_another_kernel);
  g_test_add_func ("/names/known", test_known_names);
  g_test_add_func ("/names/demangling", test_demangling);
  g_test_add_func ("/names/exploding", test_exploding_name);
  return g_test_run ();
}
