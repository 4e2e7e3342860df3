/* Names, lines and whole stacks, however a program was built and wherever its debug info lies. */
#include "workshop.h"

#include <pwd.h>

#define CHAIN " -O2 $PROGRAMS/chain.c -o app"
#define GCC "gcc -g" CHAIN
/* eu-addr2line finds nothing without .debug_aranges, which clang leaves out unless asked. */
#define CLANG(flags)                                                                               \
  "clang -g -gdwarf-aranges " flags CHAIN "; mv app reference; clang -g " flags CHAIN
#define KEEP "; cp app reference; "
#define SPLIT GCC KEEP "objcopy --only-keep-debug app app.debug; strip app; "
#define LINK "objcopy --add-gnu-debuglink=app.debug app; "
#define BUILD_ID "id=$(eu-readelf -n app | sed -n 's/.*Build ID: //p'); rest=${id#??}; "
#define NO_EH_FRAME " -fno-asynchronous-unwind-tables"

typedef struct
{
  const char *name;
  const char *build; /* makes "app", and "reference" where the oracle cannot read that */
  const char *after; /* runs after the recording */
  const char *symfs;
  const char *oracle; /* ELFUTILS by default */
} Variant;

static const Variant variants[] = {
  { "gcc", GCC },
  { "clang", CLANG ("") },
  { "lld", CLANG ("-fuse-ld=lld") },
  { "mold", GCC " -fuse-ld=mold" },
  { "non-pie", GCC " -no-pie -fno-pie" },
  { "static", GCC " -static" },
  { "static-pie", GCC " -static-pie" },
  { "dwarf-4", GCC " -gdwarf-4" },
  { "clang-dwarf-4", CLANG ("-gdwarf-4") },
  { "lto", GCC " -flto", .oracle = LLVM },
  { "clang-lto", "clang -g -flto=thin -fuse-ld=lld" CHAIN, .oracle = LLVM },
  { "split-dwarf", GCC KEEP GCC " -gsplit-dwarf" },
  { "split-dwarf-4", GCC KEEP GCC " -gsplit-dwarf -gdwarf-4" },
  { "clang-split-dwarf", CLANG ("") "; clang -g -gsplit-dwarf -O2 -c $PROGRAMS/chain.c;"
                                    "clang chain.o -o app" },
  { "zlib", GCC " -gz=zlib" },
  { "zlib-gnu", GCC "; objcopy --compress-debug-sections=zlib-gnu app" },
  { "zstd", GCC KEEP "objcopy --compress-debug-sections=zstd app" },
  { "debug-frame", GCC NO_EH_FRAME },
  { "debug-frame-apart",
    GCC NO_EH_FRAME " -gz" KEEP "objcopy --only-keep-debug app app.debug; strip app; " LINK },
  { "no-build-id", GCC " -Wl,--build-id=none" },
  { "debuglink", SPLIT LINK },
  { "debuglink-folder", SPLIT LINK "mkdir .debug; mv app.debug .debug" },
  { "debuglink-by-checksum",
    GCC " -Wl,--build-id=none" KEEP "objcopy --only-keep-debug app app.debug; strip app; " LINK },
  { "build-id-folder",
    SPLIT BUILD_ID "to=root/usr/lib/debug/.build-id/${id%$rest}; mkdir -p $to;"
                   "mv app.debug $to/$rest.debug",
    .symfs = "root" },
  { "dwz", GCC KEEP "cp app twin; dwz -m common app twin; eu-readelf -S app | grep debugaltlink" },
  { "perf-cache", GCC KEEP "perf buildid-cache --add app", "rm app" },
  { "own-cache",
    GCC KEEP BUILD_ID "mkdir -p $XDG_CACHE_HOME/hotline/binaries;"
                      "cp app $XDG_CACHE_HOME/hotline/binaries/$id",
    GCC " -DLEAF=other" },
  { "symfs", GCC KEEP "true", "mkdir -p root$PWD; mv app root$PWD", "root" },
  { "odd-path", "mkdir 'my é'; cp $PROGRAMS/chain.c $PROGRAMS/spin.h 'my é'; cd 'my é';"
                "gcc -O2 -g chain.c -o ../app" },
};

static const char *
get_reference (void)
{
  return g_file_test (hl_test_path ("reference"), G_FILE_TEST_EXISTS) ? "reference" : "app";
}

static void
test_variant (gconstpointer data)
{
  const Variant *variant = data;

  if (!workshop_need_perf ())
    return;
  workshop_shell (variant->build);
  workshop_perf_record ("./app");
  if (variant->after != NULL)
    workshop_shell (variant->after);

  HlSnapshot *snapshot =
      workshop_load ("perf.data", variant->symfs != NULL ? hl_test_path (variant->symfs) : NULL);

  workshop_assert_share (snapshot, "app`leaf;$",
                         "^complete;app`_start;.*;app`main;app`outer;app`leaf;$", 100);
  g_assert_cmpuint (workshop_assert_sources (snapshot, "app",
                                             variant->oracle != NULL ? variant->oracle : ELFUTILS,
                                             get_reference ()),
                    >, 0);
}

static void
test_mini_debug_info (void)
{
  if (!workshop_need_perf ())
    return;
  workshop_shell (GCC "; objcopy --only-keep-debug app mini; strip -g mini; xz mini; strip app;"
                      "objcopy --add-section .gnu_debugdata=mini.xz app");

  HlSnapshot *snapshot = workshop_profile ("./app");

  workshop_assert_share (snapshot, "app`leaf;$", "^complete;.*;app`main;app`outer;app`leaf;$", 100);
  g_assert_false (hl_binary_has_debug_info (workshop_find_binary (snapshot, "app")));
}

static void
test_templates (gconstpointer compiler)
{
  g_autofree char *build = g_strconcat (compiler, " -O2 -g $PROGRAMS/templates.cpp -o app", NULL);

  if (!workshop_need_perf ())
    return;
  workshop_shell (build);

  HlSnapshot *snapshot = workshop_profile ("./app");

  workshop_assert_share (snapshot, "introsort_loop",
                         "^complete;.*;app`main;app`shop::order<unsigned long>;app`std::__intro",
                         100);
  g_assert_cmpuint (workshop_assert_sources (snapshot, "app", LLVM, "app"), >, 20);
  workshop_assert_sources (snapshot, "libc.so.6", ELFUTILS,
                           hl_binary_get_path (workshop_find_binary (snapshot, "libc.so.6")));
}

static void
test_rust (gconstpointer mangling)
{
  g_autofree char *build =
      g_strconcat ("RUSTC_BOOTSTRAP=1 rustc -O -g $PROGRAMS/chain.rs -o app -Zunstable-options "
                   "-Csymbol-mangling-version=",
                   mangling, NULL);

  if (!workshop_need_perf () || !hl_test_need_program ("rustc"))
    return;
  workshop_shell (build);

  HlSnapshot *snapshot = workshop_profile ("./app");

  workshop_assert_share (snapshot, "grind;$",
                         "^complete;.*;app`chain::main;app`<?chain::Mill<u64>>?::grind;$", 100);
  g_assert_cmpuint (workshop_assert_sources (snapshot, "app", LLVM, "app"), >, 0);
}

int
main (int argc, char **argv)
{
  /* A rustc from rustup looks for its toolchain in the real home. */
  g_autofree char *rustup = g_build_filename (getpwuid (getuid ())->pw_dir, ".rustup", NULL);

  g_setenv ("RUSTUP_HOME", rustup, FALSE);
  hl_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *path = g_strconcat ("/toolchains/", variants[i].name, NULL);

      g_test_add_data_func (path, &variants[i], test_variant);
    }
  g_test_add_func ("/toolchains/mini-debug-info", test_mini_debug_info);
  g_test_add_data_func ("/toolchains/g++", "g++", test_templates);
  g_test_add_data_func ("/toolchains/clang++", "clang++", test_templates);
  g_test_add_data_func ("/toolchains/rust-legacy", "legacy", test_rust);
  g_test_add_data_func ("/toolchains/rust-v0", "v0", test_rust);
  return g_test_run ();
}
