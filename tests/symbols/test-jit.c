/* Names of generated code, from made-up files and from node. */
#include "symbols/jit-formats.h"
#include "workshop.h"

#include <glib/gstdio.h>

#define PID 77
#define CODE 0x7000000

static void
append_dump_header (GByteArray *dump, guint64 time_ns)
{
  const guint32 head[] = { 0x4a695444, 1, 40, 62, 0, PID };
  const guint64 tail[] = { time_ns, 0 };

  g_byte_array_append (dump, (const guint8 *) head, sizeof head);
  g_byte_array_append (dump, (const guint8 *) tail, sizeof tail);
}

static void
append_record (GByteArray *dump, guint32 kind, guint64 time_ns, const guint64 *words, gsize size,
               const char *text)
{
  const guint32 head[] = { kind, (guint32) (16 + size + strlen (text) + 1) };

  g_byte_array_append (dump, (const guint8 *) head, sizeof head);
  g_byte_array_append (dump, (const guint8 *) &time_ns, sizeof time_ns);
  g_byte_array_append (dump, (const guint8 *) words, (guint) size);
  g_byte_array_append (dump, (const guint8 *) text, (guint) strlen (text) + 1);
}

static void
append_load (GByteArray *dump, guint64 time_ns, guint64 start, guint64 size, const char *name)
{
  const guint64 words[] = { PID, start, start, size, 0 };

  append_record (dump, 0, time_ns, words, sizeof words, name);
}

/* "second" replaces the end of "first" at 2000, and moves away at 3000. */
static GByteArray *
make_dump (guint64 epoch_ns)
{
  const guint64 lines[] = { CODE + 0x80, 1, CODE + 0x90, 42 };
  const guint64 move[] = { PID, 0, CODE + 0x80, CODE + 0x1000, 0x100, 0 };
  GByteArray *dump = g_byte_array_new ();

  append_dump_header (dump, epoch_ns + 500);
  append_load (dump, epoch_ns + 1000, CODE, 0x100, "first");
  append_record (dump, 2, epoch_ns + 2000, lines, sizeof lines, "/src/a.js");
  append_load (dump, epoch_ns + 2000, CODE + 0x80, 0x100, "second");
  append_record (dump, 1, epoch_ns + 3000, move, sizeof move, "");
  return dump;
}

static HlSpace *
map_dump (HlSpaces *spaces)
{
  HlRecord record = { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, .time_ns = 500,
                      .map = { PID, PID, 0x1000, 0x1000, 0, hl_test_path ("jit-77.dump"), TRUE } };

  hl_spaces_apply (spaces, &record);
  workshop_map (spaces, PID, CODE, 0x10000, 0, "//anon");
  return hl_spaces_get_process (spaces, PID);
}

static void
assert_name (HlSpace *space, guint64 ip, guint64 time_ns, const char *expected)
{
  HlLocation location = hl_space_resolve (space, ip, time_ns);
  g_autofree char *name = workshop_dup_frame_name (location.binary, location.address);

  g_assert_true (g_str_has_prefix (name, "[JIT] tid 77`"));
  g_assert_cmpstr (strchr (name, '`') + 1, ==, expected);
}

static void
test_reuse (gconstpointer epoch_ns)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);
  g_autoptr (GByteArray) dump = make_dump (GPOINTER_TO_SIZE (epoch_ns));
  HlSourceFrame frame;

  g_file_set_contents (hl_test_path ("jit-77.dump"), (char *) dump->data, dump->len, NULL);

  HlSpace *space = map_dump (spaces);
  HlLocation moved = hl_space_resolve (space, CODE + 0x1010, 3000);

  assert_name (space, CODE + 0x90, 1999, "first");
  assert_name (space, CODE + 0x90, 2000, "second");
  assert_name (space, CODE + 0x1010, 3000, "second");
  assert_name (space, CODE + 0x2000, 3000, "??");
  g_assert_cmpuint (hl_space_get_stamp (space, 1000), ==, hl_space_get_stamp (space, 1999));
  g_assert_cmpuint (hl_space_get_stamp (space, 1999), !=, hl_space_get_stamp (space, 2000));
  g_assert_true (hl_binary_find_line (moved.binary, moved.address, &frame));
  g_assert_cmpstr (frame.file, ==, "/src/a.js");
  g_assert_cmpuint (frame.line, ==, 42);

  /* A saved recording arrives at the same addresses without the file. */
  g_autoptr (GBytes) description = hl_binaries_dup_description (binaries, moved.binary);
  g_autoptr (HlBinaries) reopened = hl_binaries_new (NULL);
  HlBinary *restored = hl_binaries_restore (reopened, description);
  g_autoptr (HlSpaces) replayed = hl_spaces_new (reopened);

  g_assert_no_errno (g_unlink (hl_test_path ("jit-77.dump")));
  for (guint64 time_ns = 1500; time_ns < 3000; time_ns += 1000)
    {
      HlLocation location = hl_space_resolve (map_dump (replayed), CODE + 0x90, time_ns);

      g_assert_true (location.binary == restored);
      g_assert_cmpuint (location.address, ==,
                        hl_space_resolve (space, CODE + 0x90, time_ns).address);
    }
}

static void
test_dump_cut_anywhere (void)
{
  g_autoptr (GByteArray) bytes = make_dump (0);

  hl_test_offer_seed ("jit", bytes->data, bytes->len);
  for (gsize cut = 0; cut <= bytes->len; cut++)
    {
      g_autoptr (HlJitCode) code = hl_jit_code_new ();
      HlJitDump dump = { 0 };
      gsize used = hl_jit_dump_parse (&dump, code, bytes->data, cut);

      used += hl_jit_dump_parse (&dump, code, bytes->data + used, bytes->len - used);
      g_assert_cmpuint (used, ==, bytes->len);
      g_assert_cmpuint (hl_jit_code_get_functions (code)->len, ==, 3);
      hl_jit_dump_clear (&dump);
    }
}

static void
test_perf_map (void)
{
  g_autoptr (HlBinaries) binaries = hl_binaries_new (hl_test_path (""));
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);

  workshop_shell ("mkdir tmp; printf '\\357\\273\\2777000000 10 with spaces\\r\\nnonsense\\n"
                  "0x7000010\\t0x10\\told\\n7000010 8 new\\n' > tmp/perf-77.map");
  workshop_map (spaces, PID, CODE, 0x10000, 0, "//anon");
  assert_name (hl_spaces_get_process (spaces, PID), CODE + 15, 1, "with spaces");
  assert_name (hl_spaces_get_process (spaces, PID), CODE + 16, 1, "new");
  assert_name (hl_spaces_get_process (spaces, PID), CODE + 32, 1, "??");
}

static HlSnapshot *
capture_node (const char *script)
{
  if (!hl_test_need_root () || !hl_test_need_program ("node"))
    return NULL;
  workshop_shell ("cp $PROGRAMS/hot.js .");

  HlSnapshot *snapshot = workshop_capture (script);

  workshop_assert_share (snapshot, "\\[JIT][^;]*;$", "`[^;]*hotLoop[^;]*;$", 90);
  workshop_assert_share (snapshot, "hotLoop[^;]*;$", "^complete;.*node::Start", 95);
  return snapshot;
}

static void
test_node_perf_map (void)
{
  capture_node ("pid=$(node --perf-basic-prof hot.js); rm /tmp/perf-$pid.map");
}

static void
test_node_in_container (void)
{
  capture_node ("unshare --mount --pid --fork sh -ec "
                "'mount -t tmpfs none /tmp; node --perf-basic-prof - < hot.js > pid'");
}

static void
test_node_jitdump (void)
{
  HlSnapshot *snapshot = capture_node ("node --perf-prof hot.js > pid");
  guint n_in_loop = 0, n_with_line = 0;

  for (guint32 i = 0; snapshot != NULL && i < snapshot->samples.length; i++)
    {
      const HlFrame *frame = workshop_get_sampled_frame (snapshot, i);
      HlSourceFrame source;

      if (frame == NULL || hl_binary_get_kind (frame->binary) != HL_BINARY_JIT
          || !hl_binary_find_line (frame->binary, frame->address, &source))
        continue;
      n_with_line++;
      n_in_loop += g_str_has_suffix (source.file, "/hot.js") && source.line == 3;
    }
  if (snapshot != NULL)
    g_assert_cmpuint (n_in_loop, >, MAX (n_with_line * 9 / 10, 100));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/jit/reuse", GSIZE_TO_POINTER (0), test_reuse);
  g_test_add_data_func ("/jit/reuse-on-another-clock", GSIZE_TO_POINTER (1000000000), test_reuse);
  g_test_add_func ("/jit/dump-cut-anywhere", test_dump_cut_anywhere);
  g_test_add_func ("/jit/perf-map", test_perf_map);
  g_test_add_func ("/jit/node-perf-map", test_node_perf_map);
  g_test_add_func ("/jit/node-in-container", test_node_in_container);
  g_test_add_func ("/jit/node-jitdump", test_node_jitdump);
  return g_test_run ();
}
