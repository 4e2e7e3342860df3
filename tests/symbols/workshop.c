#include "workshop.h"

#include "store/session.h"
#include "symbols/demangle.h"

#include <string.h>

void
workshop_shell (const char *script)
{
  g_autofree char *programs = g_test_build_filename (G_TEST_DIST, "symbols", "programs", NULL);
  g_autofree char *variable = g_strconcat ("PROGRAMS=", programs, NULL);

  hl_test_succeed ("env", variable, "sh", "-ec", script);
}

gboolean
workshop_need_perf (void)
{
  return hl_test_need_root () && hl_test_need_program ("perf");
}

void
workshop_perf_record (const char *command)
{
  g_autofree char *script = g_strconcat (
      "perf record -q -N --no-bpf-event -e cpu-clock -c 500000 -m 16M -o perf.data ",
      strstr (command, "--call-graph") != NULL ? "" : "--call-graph dwarf ", command, NULL);

  workshop_shell (script);
}

static HlSnapshot *
run_session (HlSession *session)
{
  g_autoptr (GError) error = NULL;

  g_test_queue_destroy ((GDestroyNotify) hl_session_unref, session);
  hl_session_run (session, NULL, &error);
  g_assert_no_error (error);

  HlSnapshot *snapshot = hl_profile_dup_snapshot (hl_session_get_profile (session));

  g_test_queue_destroy ((GDestroyNotify) hl_snapshot_unref, snapshot);
  return snapshot;
}

HlSnapshot *
workshop_load (const char *name, const char *symfs)
{
  return run_session (hl_session_new_for_path (hl_test_path (name), symfs));
}

HlSnapshot *
workshop_profile (const char *command)
{
  workshop_perf_record (command);
  return workshop_load ("perf.data", NULL);
}

HlSnapshot *
workshop_capture (const char *script)
{
  g_autoptr (HlCaptureSpec) spec = hl_capture_spec_new ();
  g_autoptr (GError) error = NULL;

  spec->command = g_strdupv ((GStrv) HL_TEST_ARGV ("sh", "-ec", script));
  spec->working_folder = g_strdup (hl_test_path (""));

  HlCapture *capture = hl_capture_start (spec, NULL, &error);

  g_assert_no_error (error);

  HlSnapshot *snapshot = run_session (hl_session_new_for_capture (capture));
  int status = 0;

  hl_capture_get_wait_status (capture, &status);
  g_assert_cmpint (status, ==, 0);
  return snapshot;
}

char *
workshop_dup_frame_name (HlBinary *binary, guint64 address)
{
  HlSymbol symbol = { .name = "??" };
  gboolean found = hl_binary_find_symbol (binary, address, &symbol);
  g_autofree char *name = hl_demangle (!found                ? "??"
                                       : symbol.name != NULL ? symbol.name
                                                             : "?",
                                       HL_NAME_PLAIN);

  return g_strconcat (hl_binary_get_name (binary), "`", name, NULL);
}

static char *
dup_stack_text (HlSnapshot *snapshot, guint32 stack)
{
  GString *text = g_string_new (NULL);

  for (; !hl_stack_is_root (stack); stack = hl_snapshot_stack (snapshot, stack)->parent)
    {
      const HlFrame *frame =
          hl_snapshot_frame (snapshot, hl_snapshot_stack (snapshot, stack)->frame);

      if (hl_binary_get_kind (frame->binary) == HL_BINARY_KERNEL)
        continue;

      g_autofree char *name = workshop_dup_frame_name (frame->binary, frame->address);

      g_string_prepend (g_string_prepend_c (text, ';'), name);
    }
  g_string_prepend (text, stack == HL_STACK_COMPLETE ? "complete;" : "truncated;");
  return g_string_free (text, FALSE);
}

/* With @expected, also tells of the samples that do not match that. */
static guint
count_matches (HlSnapshot *snapshot, const char *pattern, const char *expected)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  guint count = 0;

  for (guint32 i = 0; i < snapshot->samples.length; i++)
    {
      guint32 trace = hl_snapshot_sample (snapshot, i)->trace;
      g_autofree char *text = dup_stack_text (snapshot, hl_snapshot_trace (snapshot, trace)->stack);

      if (!g_regex_match (regex, text, 0, NULL))
        continue;
      if (expected == NULL || g_regex_match_simple (expected, text, 0, 0))
        count++;
      else
        g_test_message ("unexpected: %s", text);
    }
  return count;
}

guint
workshop_count (HlSnapshot *snapshot, const char *pattern)
{
  return count_matches (snapshot, pattern, NULL);
}

void
workshop_assert_share (HlSnapshot *snapshot, const char *among, const char *pattern, guint percent)
{
  guint n_candidates = workshop_count (snapshot, among);
  guint n_matching = count_matches (snapshot, among, pattern);

  g_test_message ("%u of %u match %s", n_matching, n_candidates, pattern);
  g_assert_cmpuint (n_candidates, >=, 20);
  g_assert_cmpuint (n_matching * 100, >=, n_candidates * percent);
}

const HlFrame *
workshop_get_sampled_frame (HlSnapshot *snapshot, guint32 sample)
{
  guint32 stack = hl_snapshot_trace (snapshot, hl_snapshot_sample (snapshot, sample)->trace)->stack;

  return hl_stack_is_root (stack)
             ? NULL
             : hl_snapshot_frame (snapshot, hl_snapshot_stack (snapshot, stack)->frame);
}

HlBinary *
workshop_find_binary (HlSnapshot *snapshot, const char *name)
{
  for (guint32 id = 1; id < snapshot->frames.length; id++)
    if (g_str_equal (hl_binary_get_name (hl_snapshot_frame (snapshot, id)->binary), name))
      return hl_snapshot_frame (snapshot, id)->binary;
  g_error ("no binary is called %s", name);
}

/* A line for each level: the inlined function's name or "-", and its place. */
static void
append_level (GString *text, const char *function, const char *file, guint line)
{
  g_autofree char *base = g_path_get_basename (file);

  /* For code without debug info, LLVM gives line 0 of the file that the symbol table names. */
  if (function != NULL || line != 0)
    g_string_append_printf (text, "%s %s:%u\n", function != NULL ? function : "-", base, line);
}

static guint
append_own_levels (GString *text, HlBinary *binary, guint64 address)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  HlSourceFrame line = { 0 };

  hl_binary_find_source (binary, address, frames);
  g_assert_cmpint (hl_binary_find_line (binary, address, &line), ==, frames->len > 0);
  for (guint i = 0; i < frames->len; i++)
    {
      const HlSourceFrame *frame = &g_array_index (frames, HlSourceFrame, i);

      g_assert_true (i > 0 || (frame->file == line.file && frame->line == line.line));
      append_level (text, frame->function, frame->file, frame->line);
    }
  return frames->len;
}

/* For each address it prints that, then a line with the function and one with the place for each
 * level. */
static char *
dup_oracle_levels (GPtrArray *argv)
{
  g_autoptr (HlTestRun) run = hl_test_runv ((const char *const *) argv->pdata); /* fails on "??" */
  g_auto (GStrv) lines = g_strsplit (run->out, "\n", -1);
  GString *text = g_string_new (NULL);

  for (char **line = lines; *line != NULL && **line != '\0';)
    if (g_str_has_prefix (*line, "0x"))
      g_string_append_printf (text, "%#llx\n", strtoull (*line++, NULL, 16));
    else
      {
        g_auto (GStrv) place = g_strsplit (line[1], ":", 3);
        gboolean outermost = line[2][0] == '\0' || g_str_has_prefix (line[2], "0x");

        line[0][strcspn (line[0], " ")] = '\0';
        if (!g_str_equal (place[0], "??"))
          append_level (text, outermost ? NULL : line[0], place[0],
                        (guint) strtoul (place[1], NULL, 10));
        line += 2;
      }
  return g_string_free (text, FALSE);
}

guint
workshop_assert_sources (HlSnapshot *snapshot, const char *name, const char *oracle,
                         const char *reference)
{
  g_autoptr (GPtrArray) argv = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GString) own = g_string_new (NULL);
  HlBinary *binary = workshop_find_binary (snapshot, name);
  guint n_inlined = 0;

  g_ptr_array_add (argv, g_strdup (oracle));
  g_ptr_array_add (argv, g_strdup ("-afie"));
  g_ptr_array_add (argv, g_strdup (reference));
  for (guint32 id = 1; id < snapshot->frames.length; id++)
    {
      const HlFrame *frame = hl_snapshot_frame (snapshot, id);
      guint64 vaddr;

      if (frame->binary != binary)
        continue;
      g_assert_true (hl_binary_address_to_vaddr (binary, frame->address, &vaddr));
      g_ptr_array_add (argv, g_strdup_printf ("%#" G_GINT64_MODIFIER "x", vaddr));
      g_string_append_printf (own, "%s\n", (char *) argv->pdata[argv->len - 1]);
      n_inlined += append_own_levels (own, binary, frame->address) > 1;
    }

  g_autofree char *expected = dup_oracle_levels (argv);

  g_auto (GStrv) own_blocks = g_strsplit (own->str, "\n0x", -1);
  g_auto (GStrv) expected_blocks = g_strsplit (expected, "\n0x", -1);

  for (guint i = 0; own_blocks[i] != NULL; i++)
    g_assert_cmpstr (own_blocks[i], ==, expected_blocks[i]);
  return n_inlined;
}

void
workshop_map (HlSpaces *spaces, gint32 pid, guint64 start, guint64 length, guint64 file_offset,
              const char *path)
{
  HlRecord record = {
    .type = PERF_RECORD_MMAP,
    .misc = pid == -1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
    .map = { pid, pid, start, length, file_offset, path, .executable = TRUE },
  };

  hl_spaces_apply (spaces, &record);
}
