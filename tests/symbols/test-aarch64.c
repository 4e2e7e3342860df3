/* Unwinding and naming cross-compiled code, on samples that it takes of itself in an emulator. */
#include "programs/self-sampling.h"
#include "symbols/unwind.h"
#include "workshop.h"

#define SYSROOT "/usr/aarch64-linux-gnu"
#define NO_CFI "-fno-asynchronous-unwind-tables -fno-unwind-tables"
#define RECURSION                                                                                  \
  "app`on_signal;(app`recurse;){5}(app`leaf;|libc.so.6`setitimer;|app`\\w*setitimer;)?$"
#define WHOLE "^app`_start;.*;app`main;" RECURSION

typedef struct
{
  const char *name, *flags, *argument;
  guint64 copy_size;
  const char *pattern;
} Variant;

static const Variant variants[] = {
  { "dynamic", "", "", G_MAXUINT64, WHOLE },
  { "static", "-static", "", G_MAXUINT64, WHOLE },
  { "no-frame-pointers", "-fomit-frame-pointer", "", G_MAXUINT64, WHOLE },
  { "signed-returns", "-mbranch-protection=standard", "", G_MAXUINT64, WHOLE },
  { "no-cfi", NO_CFI, "", G_MAXUINT64, WHOLE },
  { "short-copy", "", "", 256, WHOLE },
  { "signal", "", "fault", G_MAXUINT64,
    "^app`_start;.*;app`main;app`fault;app`return_from_signal;" RECURSION },
};

static char *
dup_stack_text (HlSpace *space, const HlUnwoundStack *stack)
{
  GString *text = g_string_new (NULL);

  for (guint i = stack->length; i-- > 0;)
    {
      HlLocation location = hl_space_resolve (space, stack->ips[i], 0);
      g_autofree char *name = workshop_dup_frame_name (location.binary, location.address);

      g_string_append_printf (text, "%s;", name);
    }
  return g_string_free (text, FALSE);
}

static void
check_sample (HlUnwinder *unwinder, HlSpace *space, const SelfSample *sample,
              const Variant *variant)
{
  const struct perf_event_attr attr = { .sample_regs_user = (G_GUINT64_CONSTANT (1) << 33) - 1 };
  HlRecord record = { .sample = { .callchain = sample->chain,
                                  .callchain_length = (guint32) sample->chain_length,
                                  .regs_abi = PERF_SAMPLE_REGS_ABI_64,
                                  .regs = sample->registers,
                                  .stack = sample->stack,
                                  .stack_size = MIN (sample->stack_size, variant->copy_size) } };
  HlUnwoundStack stack;
  HlStackEnd end = hl_unwinder_unwind (unwinder, space, &attr, &record, &stack);
  g_autofree char *text = dup_stack_text (space, &stack);

  if (end != HL_STACK_COMPLETE || !g_regex_match_simple (variant->pattern, text, 0, 0))
    g_error ("unexpected stack, ending %d: %s", end, text);
}

static gboolean
need_tools (void)
{
  return hl_test_need_program ("aarch64-linux-gnu-gcc") && hl_test_need_program ("qemu-aarch64");
}

static void
test_variant (gconstpointer data)
{
  const Variant *variant = data;
  g_autoptr (HlBinaries) binaries = hl_binaries_new (SYSROOT);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  g_autoptr (HlUnwinder) unwinder = hl_unwinder_new ();
  g_autofree SelfSampling *result = NULL;
  g_autofree char *script = g_strdup_printf (
      "aarch64-linux-gnu-gcc -O2 -D_GNU_SOURCE %s $PROGRAMS/self-sampling.c -o app;"
      "qemu-aarch64 -L " SYSROOT " $PWD/app %s > samples",
      variant->flags, variant->argument);
  gsize size;

  if (!need_tools ())
    return;
  workshop_shell (script);
  g_assert_true (g_file_get_contents (hl_test_path ("samples"), (char **) &result, &size, NULL));
  g_assert_cmpuint (size, ==, sizeof *result);

  hl_binaries_set_machine (binaries, "aarch64", NULL, FALSE);
  for (const SelfMap *map = result->maps; map < result->maps + result->n_maps; map++)
    workshop_map (spaces, 1, map->start, map->length, map->file_offset, map->path);
  for (guint i = 0; i < N_SELF_SAMPLES; i++)
    check_sample (unwinder, hl_spaces_get_process (spaces, 1), &result->samples[i], variant);
}

static void
test_stubs (void)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);

  if (!need_tools ())
    return;
  workshop_shell ("aarch64-linux-gnu-gcc -O2 $PROGRAMS/scenes.c -o app");
  workshop_map (spaces, 1, 0, 1 << 20, 0, hl_test_path ("app"));

  g_autofree char *listing = hl_test_output ("aarch64-linux-gnu-objdump", "-dj.plt", "app");
  g_auto (GStrv) lines = g_strsplit (listing, "\n", -1);
  HlBinary *binary = hl_space_resolve (hl_spaces_get_process (spaces, 1), 0, 0).binary;
  guint n_stubs = 0;

  for (char **line = lines; *line != NULL; line++)
    if (g_str_has_suffix (*line, "@plt>:"))
      {
        HlSymbol symbol;

        g_assert_true (hl_binary_find_symbol (binary, strtoull (*line, NULL, 16) + 12, &symbol));

        g_autofree char *heading =
            g_strdup_printf ("%016" G_GINT64_MODIFIER "x <%s>:", symbol.start, symbol.name);

        g_assert_cmpstr (heading, ==, *line);
        n_stubs++;
      }
  g_assert_cmpuint (n_stubs, >, 10);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *path = g_strconcat ("/aarch64/", variants[i].name, NULL);

      g_test_add_data_func (path, &variants[i], test_variant);
    }
  g_test_add_func ("/aarch64/stubs", test_stubs);
  return g_test_run ();
}
