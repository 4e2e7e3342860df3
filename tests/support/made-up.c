#include "support/made-up.h"

#include "perfdata/write/encode.h"
#include "symbols/spaces.h"

#define MODULE_BYTES G_GUINT64_CONSTANT (0x10000000)
#define FUNCTION_BYTES 0x1000
#define KERNEL_START G_GUINT64_CONSTANT (0xffffffff80000000)

static const struct perf_event_attr attr = {
  .type = PERF_TYPE_SOFTWARE,
  .config = PERF_COUNT_SW_CPU_CLOCK,
  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU
                 | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
  .sample_id_all = 1,
};

typedef struct
{
  GByteArray *stream;
  GHashTable *numbers; /* of modules, functions, frames and commands, by their text */
  GPtrArray *frames;   /* texts */
  GArray *maps;        /* HlRecord */
  guint64 time_ns;
} Maker;

typedef struct
{
  GStrv levels;
  guint64 module_start, function_offset, offset;
  const char *module;
} Frame;

/* Numbers the distinct @names within @scope, from 1. */
static guint
number (Maker *maker, const char *scope, const char *name, gboolean *is_new)
{
  char *key = g_strconcat (scope, "\n", name, NULL);
  guint found = GPOINTER_TO_UINT (g_hash_table_lookup (maker->numbers, key));

  if (is_new != NULL)
    *is_new = found == 0;
  if (found == 0)
    {
      found = GPOINTER_TO_UINT (g_hash_table_lookup (maker->numbers, scope)) + 1;
      g_hash_table_insert (maker->numbers, g_strdup (scope), GUINT_TO_POINTER (found));
    }
  g_hash_table_insert (maker->numbers, key, GUINT_TO_POINTER (found));
  return found;
}

static const char *
intern_until (const char *text, const char *ends)
{
  g_autofree char *part = g_strndup (text, strcspn (text, ends));

  return g_intern_string (part);
}

static Frame
parse_frame (Maker *maker, const char *text)
{
  const char *bang = strchr (text, '!');
  Frame frame = { .module = bang != NULL ? intern_until (text, "!") : "app" };
  gboolean is_new;

  frame.levels = g_strsplit (bang != NULL ? bang + 1 : text, "+", -1);
  frame.module_start = g_str_equal (frame.module, "kernel")
                           ? KERNEL_START
                           : number (maker, "modules", frame.module, NULL) * MODULE_BYTES;
  frame.function_offset =
      FUNCTION_BYTES * number (maker, frame.module, intern_until (frame.levels[0], "@"), NULL);
  frame.offset =
      frame.function_offset + 2 * number (maker, intern_until (text, "@"), text, &is_new);
  if (is_new)
    g_ptr_array_add (maker->frames, g_strdup (text));
  return frame;
}

static void
map_module (Maker *maker, const Frame *frame, gint32 pid)
{
  gboolean in_kernel = frame->module_start == KERNEL_START;
  g_autofree char *process = g_strdup_printf ("%d", in_kernel ? -1 : pid);
  g_autofree char *path =
      g_strconcat (g_str_has_prefix (frame->module, "lib") ? "/usr/lib/made-up/" : "/made-up/",
                   frame->module, NULL);
  HlRecord record = {
    .type = PERF_RECORD_MMAP,
    .misc = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
    .map = { .pid = in_kernel ? -1 : pid,
             .tid = pid,
             .start = frame->module_start,
             .length = MODULE_BYTES,
             .executable = TRUE,
             .path = in_kernel ? "[kernel.kallsyms]_text" : g_intern_string (path) },
  };
  gboolean is_new;

  number (maker, process, frame->module, &is_new);
  if (!is_new)
    return;
  hl_encode_record (maker->stream, &attr, 0, &record);
  record.map.pid = in_kernel ? -1 : 1;
  g_array_append_val (maker->maps, record);
}

static HlRecord
start_sample (Maker *maker, const char *task)
{
  g_auto (GStrv) parts = g_strsplit (task, "/", 3);
  gint32 pid =
      parts[1] != NULL ? atoi (parts[1]) : 1000 + (gint32) number (maker, "comms", task, NULL);
  gint32 tid = parts[1] != NULL && parts[2] != NULL ? atoi (parts[2]) : pid;
  HlRecord comm = { PERF_RECORD_COMM, .time_ns = maker->time_ns, .comm = { pid, tid, parts[0] } };

  hl_encode_record (maker->stream, &attr, 0, &comm);
  return (HlRecord){ PERF_RECORD_SAMPLE, .pid = pid, .tid = tid, .cpu = tid % 2,
                     .sample = { .period = HL_MADE_UP_PERIOD_NS, .stack_end = HL_STACK_COMPLETE } };
}

static void
add_line (Maker *maker, char *line)
{
  char *count = strrchr (line, ' ');

  *count++ = '\0';
  g_auto (GStrv) names = g_strsplit (line, ";", -1);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (guint64));
  HlRecord record = start_sample (maker, names[0]);
  guint64 context = 0;

  for (guint i = g_strv_length (names) - 1; i > 0; i--)
    {
      if (g_str_equal (names[i], "[truncated]"))
        {
          record.sample.stack_end = HL_STACK_COPY_TOO_SHORT;
          break;
        }

      Frame frame = parse_frame (maker, names[i]);
      guint64 ip = frame.module_start + frame.offset;
      guint64 own_context = ip >= KERNEL_START ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;

      map_module (maker, &frame, record.pid);
      if (own_context != context)
        g_array_append_val (chain, own_context);
      else
        ip++; /* a return address */
      context = own_context;
      g_array_append_val (chain, ip);
      g_strfreev (frame.levels);
    }

  record.sample.callchain = (const guint64 *) chain->data;
  record.sample.callchain_length = chain->len;
  record.sample.ip = record.sample.callchain[1];
  record.misc = record.sample.ip >= KERNEL_START ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  for (int n = atoi (count); n > 0; n--)
    {
      record.time_ns = maker->time_ns += HL_MADE_UP_PERIOD_NS;
      hl_encode_record (maker->stream, &attr, 0, &record);
    }
}

static void
name_frame (Maker *maker, HlSpaces *spaces, const char *text)
{
  Frame frame = parse_frame (maker, text);
  g_auto (GStrv) levels = frame.levels;
  g_autoptr (GArray) source = g_array_new (FALSE, FALSE, sizeof (HlSourceFrame));
  HlSpace *space = frame.module_start == KERNEL_START ? hl_spaces_get_kernel (spaces)
                                                      : hl_spaces_get_process (spaces, 1);
  HlLocation at = hl_space_resolve (space, frame.module_start + frame.offset, 0);
  guint64 start = at.address - (frame.offset - frame.function_offset);

  hl_binary_add_known_symbol (
      at.binary, &(HlSymbol){ start, start + FUNCTION_BYTES, intern_until (levels[0], "@") });
  for (guint i = 0; levels[i] != NULL && strchr (levels[i], '@') != NULL; i++)
    {
      HlSourceFrame level = {
        .function = i > 0 ? intern_until (levels[i], "@") : NULL,
        .file = intern_until (strchr (levels[i], '@') + 1, ":"),
        .line = atoi (strrchr (levels[i], ':') + 1),
      };
      g_array_prepend_val (source, level);
    }
  if (source->len > 0)
    hl_binary_add_known_source (at.binary, at.address, (HlSourceFrame *) source->data, source->len);
}

static void
name_frames (Maker *maker, HlBinaries *binaries)
{
  g_autoptr (HlSpaces) spaces = hl_spaces_new (binaries);

  for (guint i = 0; i < maker->maps->len; i++)
    hl_spaces_apply (spaces, &g_array_index (maker->maps, HlRecord, i));
  for (guint i = 0; i < maker->frames->len; i++)
    name_frame (maker, spaces, maker->frames->pdata[i]);
}

static GBytes *
take_stream (gpointer data, GCancellable *cancellable, GError **error)
{
  Maker *maker = data;

  return maker->stream != NULL ? g_byte_array_free_to_bytes (g_steal_pointer (&maker->stream))
                               : NULL;
}

static void
clear_maker (Maker *maker)
{
  g_clear_pointer (&maker->stream, g_byte_array_unref);
  g_hash_table_unref (maker->numbers);
  g_ptr_array_unref (maker->frames);
  g_array_unref (maker->maps);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Maker, clear_maker)

static Maker
encode (const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  Maker maker = {
    g_byte_array_new (),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_ptr_array_new_with_free_func (g_free),
    g_array_new (FALSE, FALSE, sizeof (HlRecord)),
  };

  hl_encode_pipe_header (maker.stream);
  hl_encode_events (maker.stream, &(HlEncodedEvent){ "cpu-clock", attr, &(guint64){ 1 }, 1 }, 1);
  for (guint i = 0; lines[i] != NULL; i++)
    if (lines[i][0] != '\0')
      add_line (&maker, lines[i]);
  return maker;
}

void
hl_test_write_recording (const char *text, const char *path)
{
  g_auto (Maker) maker = encode (text);
  g_autoptr (GError) error = NULL;

  g_file_set_contents (path, (char *) maker.stream->data, maker.stream->len, &error);
  g_assert_no_error (error);
}

HlSnapshot *
hl_test_snapshot_new_within (const char *text, gsize budget_bytes)
{
  g_auto (Maker) maker = encode (text);
  g_autoptr (HlBinaries) binaries = hl_binaries_new (NULL);
  g_autoptr (HlProfile) profile = hl_profile_new (binaries);
  g_autoptr (HlReader) reader = hl_reader_new_for_chunks (take_stream, &maker);
  g_autoptr (GError) error = NULL;

  name_frames (&maker, binaries);
  hl_profile_set_budget (profile, budget_bytes);
  hl_profile_read (profile, reader, NULL, &error);
  g_assert_no_error (error);
  return hl_profile_dup_snapshot (profile);
}

HlSnapshot *
hl_test_snapshot_new (const char *text)
{
  return hl_test_snapshot_new_within (text, G_MAXSIZE);
}
