/* The parts of src/source that need no recording. */
#include "source/cache.h"
#include "source/disassembler.h"
#include "source/mappings.h"
#include "source/match.h"
#include "support/support.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

static HlSourceText *
make_text (const char *contents)
{
  g_autoptr (GBytes) bytes = g_bytes_new (contents, strlen (contents));

  return hl_source_text_new (bytes);
}

static const char *
write_file (const char *path, const char *contents)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  g_assert_true (g_file_set_contents (path, contents, -1, NULL));
  return path;
}

static void
test_line_endings (void)
{
  static const char *const forms[] = { "a\n\n\tb\n", "a\r\n\r\n\tb\r\n", "a\r\r\tb\r", "a\n\r\n\tb",
                                       "\357\273\277a\n\n\tb\n" };
  g_autoptr (HlSourceText) clean = make_text (forms[0]);

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autoptr (HlSourceText) text = make_text (forms[i]);
      g_autofree char *first = hl_source_text_dup_line (text, 1);
      g_autofree char *last = hl_source_text_dup_line (text, 3);

      g_assert_cmpuint (hl_source_text_get_n_lines (text), ==, 3);
      g_assert_cmpstr (first, ==, "a");
      g_assert_cmpstr (last, ==, "\tb");
      g_assert_null (hl_source_text_dup_line (text, 0));
      g_assert_null (hl_source_text_dup_line (text, 4));
      g_assert_cmpstr (hl_source_text_get_digest (text), ==, hl_source_text_get_digest (clean));
    }
}

static void
test_nothing_else_breaks_a_line (void)
{
  g_autoptr (HlSourceText) text = make_text ("\fx\xe2\x80\xa9y\xe2\x80\xa8z\n");
  g_autofree char *line = hl_source_text_dup_line (text, 1);

  g_assert_cmpstr (line, ==, " x y z");
}

static void
test_refused_files (void)
{
  const char *huge = write_file (hl_test_path ("huge.c"), "");
  const char *const paths[] = { "/dev/zero", hl_test_path (""), hl_test_path ("absent.c"), huge };

  g_assert_no_errno (truncate (huge, HL_MAX_SOURCE_BYTES + 1));
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (hl_source_text_new_for_path (paths[i], NULL, &error));
      g_assert_nonnull (strstr (error->message, paths[i]));
    }
}

static void
assert_matches (const char *before, const char *after, const char *expected)
{
  g_autoptr (HlSourceText) earlier = make_text (before), later = make_text (after);
  g_autofree guint32 *partners = hl_source_match_lines (earlier, later);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint32 line = 1; line <= hl_source_text_get_n_lines (earlier); line++)
    g_string_append_printf (found, "%u", partners[line]);
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_matching (void)
{
  assert_matches ("a\nb\nc", "new\na\nb\nc", "234");
  assert_matches ("a\nb\nc", "a\nc", "102");
  assert_matches ("a\n  b\nc", "x\na\n\t\tb\nc\ny", "234");
  assert_matches ("{\nwork (1000);\n}", "{\nprepare ();\nwork (2000);\n}", "134");
  assert_matches ("{\nslow_sort (list);\n}", "{\nreturn;\n}", "103");
  assert_matches ("f\nf1\n}\ng\ng1\n}", "g\ng1\n}\nf\nf1\n}", "456123");
  assert_matches ("a\nb", "", "00");
  assert_matches ("", "a", "");
}

/* Whatever is put in, taken out or repeated, no two lines become one, and no unique line is lost.
 */
static void
test_matching_at_random (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (6);

  for (guint round = 0; round < 300; round++)
    {
      g_autoptr (GString) before = g_string_new (NULL), after = g_string_new (NULL);
      guint32 expected[81] = { 0 }, n_after = 0;
      gboolean is_taken[161] = { 0 };

      for (guint32 line = 1; line <= 80; line++)
        {
          gboolean is_unique = g_rand_boolean (dice);
          g_autofree char *text = g_strdup_printf (is_unique ? "call (%u);\n" : "}\n", line);

          g_string_append (before, text);
          if (g_rand_int_range (dice, 0, 5) == 0)
            g_string_append (after, g_rand_boolean (dice) ? "}\n" : "new\n"), n_after++;
          if (g_rand_int_range (dice, 0, 5) > 0)
            g_string_append (after, text), expected[line] = ++n_after * is_unique;
        }

      g_autoptr (HlSourceText) earlier = make_text (before->str), later = make_text (after->str);
      g_autofree guint32 *partners = hl_source_match_lines (earlier, later);

      for (guint32 line = 1; line <= 80; line++)
        {
          g_assert_cmpuint (partners[line], <=, n_after);
          g_assert_true (expected[line] == 0 || partners[line] == expected[line]);
          g_assert_true (partners[line] == 0 || !is_taken[partners[line]]);
          is_taken[partners[line]] = TRUE;
        }
    }
}

static void
assert_maps (const char *file, const char *expected)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  hl_source_mappings_apply (file, paths);
  g_assert_cmpstr (paths->len > 0 ? paths->pdata[0] : NULL, ==,
                   expected ? hl_test_path (expected) : NULL);
}

static void
learn (const char *file, const char *name)
{
  g_assert_true (hl_source_mappings_learn (file, write_file (hl_test_path (name), ""), NULL));
}

static void
test_mappings (void)
{
  learn ("/build/app-1.0/src/main.c", "caf\xe9 'x'/src/main.c");
  assert_maps ("/build/app-1.0/lib/util.c", "caf\xe9 'x'/lib/util.c");
  assert_maps ("/build/app-1.01/lib/util.c", NULL);
  assert_maps ("lib/util.c", NULL);

  learn ("src/a.c", "relative/src/a.c");
  assert_maps ("lib/util.c", "relative/lib/util.c");

  learn ("/src/a.c", "rooted/src/a.c");
  assert_maps ("/src/b.c", "rooted/src/b.c");
  assert_maps ("/usr/include/stdio.h", NULL);

  learn ("/old/one.c", "renamed/other.c");
  assert_maps ("/old/one.c", "renamed/other.c");
  assert_maps ("/old/two.c", NULL);
}

static void
test_cache_lets_the_oldest_go (void)
{
  static const char *const names[] = { "binaries/old", "sources/middle", "binaries/new" };
  g_auto (GStrv) paths = g_new0 (char *, G_N_ELEMENTS (names) + 1);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      paths[i] = g_build_filename (g_get_user_cache_dir (), "hotline", names[i], NULL);
      g_utime (write_file (paths[i], "ten bytes."), &(struct utimbuf){ 1000 + i, 1000 - i });
    }
  hl_cache_trim (29);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpint (g_file_test (paths[i], G_FILE_TEST_EXISTS), ==, i > 0);
}

static void
test_disassembly (void)
{
  static const struct
  {
    guint16 machine;
    guint8 code[16], size;
    const char *mnemonic;
    HlFlow flow;
    guint64 target;
  } cases[] = {
    { EM_X86_64, { 0x48, 0xf7, 0xf1 }, 3, "div", HL_FLOW_NEXT },
    { EM_X86_64, { 0x75, 0xf0 }, 2, "jne", HL_FLOW_BRANCH, 0xff2 },
    { EM_X86_64, { 0xeb, 0x02 }, 2, "jmp", HL_FLOW_JUMP, 0x1004 },
    { EM_X86_64, { 0xe8, 0x10 }, 5, "call", HL_FLOW_CALL, 0x1015 },
    { EM_X86_64, { 0xff, 0xd0 }, 2, "call", HL_FLOW_CALL },
    { EM_X86_64, { 0xc3 }, 1, "ret", HL_FLOW_STOP },
    { EM_X86_64, { 0x06 }, 1, ".byte", HL_FLOW_NEXT },
    /* vpcmpeqb, kmovd and vpternlogd, which older Capstones lack: their lengths must be right. */
    { EM_X86_64, { 0x62, 0xf3, 0x7d, 0x20, 0x3f, 0x47, 0x01, 0x00 }, 8 },
    { EM_X86_64, { 0xc5, 0xfb, 0x93, 0xc0 }, 4 },
    { EM_X86_64, { 0x62, 0xe3, 0x75, 0x20, 0x25, 0x64, 0x17, 0x03, 0xde }, 9 },
    { EM_AARCH64, { 0x00, 0x08, 0xc1, 0x9a }, 4, "udiv", HL_FLOW_NEXT },
    { EM_AARCH64, { 0xc1, 0xff, 0xff, 0x54 }, 4, "b.ne", HL_FLOW_BRANCH, 0xff8 },
    { EM_AARCH64, { 0x40, 0x00, 0x18, 0x36 }, 4, "tbz", HL_FLOW_BRANCH, 0x1008 },
    { EM_AARCH64, { 0x04, 0x00, 0x00, 0x14 }, 4, "b", HL_FLOW_JUMP, 0x1010 },
    { EM_AARCH64, { 0x04, 0x00, 0x00, 0x94 }, 4, "bl", HL_FLOW_CALL, 0x1010 },
    { EM_AARCH64, { 0xc0, 0x03, 0x5f, 0xd6 }, 4, "ret", HL_FLOW_STOP },
  };

  g_assert_null (hl_disassembler_new (EM_MIPS));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlDisassembler) disassembler = hl_disassembler_new (cases[i].machine);
      HlDecoded decoded = hl_disassembler_decode (disassembler, cases[i].code, 16, 0x1000);

      if (cases[i].mnemonic)
        g_assert_cmpstr (decoded.mnemonic, ==, cases[i].mnemonic);
      g_assert_cmpuint (decoded.size, ==, cases[i].size);
      g_assert_cmpint (decoded.flow, ==, cases[i].flow);
      g_assert_cmphex (decoded.target_vaddr, ==, cases[i].target);

      for (gsize size = 1; size < cases[i].size; size++)
        g_assert_cmpuint (hl_disassembler_decode (disassembler, cases[i].code, size, 0).size, <=,
                          size);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/source/line-endings", test_line_endings);
  g_test_add_func ("/source/other-breaks", test_nothing_else_breaks_a_line);
  g_test_add_func ("/source/refused-files", test_refused_files);
  g_test_add_func ("/source/matching/examples", test_matching);
  g_test_add_func ("/source/matching/random", test_matching_at_random);
  g_test_add_func ("/source/mappings", test_mappings);
  g_test_add_func ("/source/cache", test_cache_lets_the_oldest_go);
  g_test_add_func ("/source/disassembly", test_disassembly);
  return g_test_run ();
}
