#include "symbols/jit-formats.h"

#include <string.h>

#define DUMP_MAGIC 0x4a695444
#define DUMP_HAS_CYCLE_TIMES 1

/* V8 marks its files, and moves their line addresses to where perf inject will put the code. */
#define V8_MARK 0xdeadbeef
#define V8_LINE_ADDRESS_BIAS 0x40
#define SAME_FILE "\xff"
/* Node 18 and 20 write paths from memory that they have freed, whose start the allocator has taken.
 */
#define V8_DAMAGED_SIZE 16

/* A runtime maps its file and writes the header in one go. Times further apart than this come from
 * different clocks, whose distance they then give. */
#define SAME_CLOCK_NS 20000000

enum
{
  RECORD_LOAD,
  RECORD_MOVE,
  RECORD_LINES
};

typedef struct
{
  guint32 magic, version, size, machine, mark, pid;
  guint64 time_ns, flags;
} DumpHeader;

typedef struct
{
  guint32 kind, size;
  guint64 time_ns;
} RecordHeader;

typedef struct
{
  const guint8 *at, *end;
} Cursor;

static void
parse_map_line (HlJitCode *code, char *line, guint64 time_ns)
{
  char *size_text, *name;
  guint64 start = g_ascii_strtoull (line, &size_text, 16);
  guint64 size = g_ascii_strtoull (size_text, &name, 16);

  if (g_ascii_isspace (*name) && *g_strstrip (name) != '\0')
    hl_jit_code_add (code, start, size, time_ns, name);
}

gsize
hl_perf_map_parse (HlJitCode *code, const char *text, gsize size, guint64 time_ns)
{
  gsize used = 0;

  for (const char *end; used < size && (end = memchr (text + used, '\n', size - used)) != NULL;)
    {
      g_autofree char *line = g_strndup (text + used, (gsize) (end - text) - used);

      parse_map_line (code, line + (g_str_has_prefix (line, "\xef\xbb\xbf") ? 3 : 0), time_ns);
      used = (gsize) (end - text) + 1;
    }
  return used;
}

static gboolean
take (Cursor *cursor, gpointer value, gsize size)
{
  if ((gsize) (cursor->end - cursor->at) < size)
    return FALSE;
  memcpy (value, cursor->at, size);
  cursor->at += size;
  return TRUE;
}

static const char *
take_string (Cursor *cursor)
{
  const guint8 *start = cursor->at, *nul = memchr (start, '\0', (gsize) (cursor->end - start));

  if (nul == NULL)
    return NULL;
  cursor->at = nul + 1;
  return (const char *) start;
}

/* V8's names end in " PATH:LINE:COLUMN". */
static void
note_script (HlJitDump *dump, const char *name)
{
  const char *start = strchr (name, ' ');
  g_autofree char *path = g_strdup (start != NULL ? start + 1 : "");

  for (int i = 0; i < 2 && strrchr (path, ':') != NULL; i++)
    *strrchr (path, ':') = '\0';
  if (strlen (path) < V8_DAMAGED_SIZE)
    return;
  if (dump->files_by_tail == NULL)
    dump->files_by_tail = g_hash_table_new (g_str_hash, g_str_equal);

  const char *file = g_intern_string (path);
  const char *other = g_hash_table_lookup (dump->files_by_tail, file + V8_DAMAGED_SIZE);

  g_hash_table_insert (dump->files_by_tail, (gpointer) (file + V8_DAMAGED_SIZE),
                       (gpointer) (other == NULL || other == file ? file : ""));
}

static gboolean
starts_with_text (Cursor cursor)
{
  const char *text = take_string (&cursor);

  return text != NULL
         && (g_str_equal (text, SAME_FILE)
             || (strlen (text) >= V8_DAMAGED_SIZE / 2 && g_utf8_validate (text, -1, NULL)));
}

/* Leaves @file as it is where the entry repeats it, and makes it NULL where it is not known. */
static gboolean
take_file (HlJitDump *dump, Cursor *cursor, const char **file)
{
  guint8 damage[V8_DAMAGED_SIZE];
  gboolean damaged = dump->is_v8 && !starts_with_text (*cursor);
  const char *text = !damaged || take (cursor, damage, sizeof damage) ? take_string (cursor) : NULL;

  if (text == NULL)
    return FALSE;
  if (damaged)
    text = dump->files_by_tail != NULL ? g_hash_table_lookup (dump->files_by_tail, text) : NULL;
  if (g_strcmp0 (text, SAME_FILE) != 0)
    *file = text != NULL && *text != '\0' ? g_intern_string (text) : NULL;
  return TRUE;
}

static void
parse_lines (HlJitDump *dump, Cursor cursor, HlJitFunction *function)
{
  struct
  {
    guint64 start, count;
  } head;
  struct
  {
    guint64 address;
    guint32 line, column;
  } entry;
  const char *file = NULL;

  if (!take (&cursor, &head, sizeof head) || head.start != function->start)
    return;
  for (; head.count > 0 && take (&cursor, &entry, sizeof entry) && take_file (dump, &cursor, &file);
       head.count--)
    {
      guint64 offset = entry.address - (dump->is_v8 ? V8_LINE_ADDRESS_BIAS : 0) - head.start;

      if (offset > function->end - function->start)
        break;
      hl_ranges_add (&function->lines, offset, G_MAXUINT64, file, entry.line);
    }
  if (head.count > 0) /* else its last line would stand for all the rest */
    hl_ranges_clear (&function->lines);
}

static void
parse_load (HlJitDump *dump, HlJitCode *code, Cursor *cursor, guint64 time_ns)
{
  struct
  {
    guint32 pid, tid;
    guint64 vma, start, size, index;
  } load;
  g_autoptr (GBytes) lines = g_steal_pointer (&dump->lines);
  const char *name = take (cursor, &load, sizeof load) ? take_string (cursor) : NULL;
  HlJitFunction *function =
      name != NULL ? hl_jit_code_add (code, load.start, load.size, time_ns, name) : NULL;

  if (function == NULL)
    return;
  function->code = g_bytes_new (cursor->at, MIN (load.size, (gsize) (cursor->end - cursor->at)));
  if (dump->is_v8)
    note_script (dump, name);
  if (lines != NULL)
    {
      const guint8 *start = g_bytes_get_data (lines, NULL);

      parse_lines (dump, (Cursor){ start, start + g_bytes_get_size (lines) }, function);
    }
}

static void
parse_move (HlJitCode *code, Cursor *cursor, guint64 time_ns)
{
  struct
  {
    guint32 pid, tid;
    guint64 vma, old_start, start, size, index;
  } move;
  HlJitFunction *old =
      take (cursor, &move, sizeof move)
          ? hl_jit_code_find (code, hl_jit_code_resolve (code, move.old_start, G_MAXUINT64))
          : NULL;
  HlJitFunction *moved =
      old != NULL ? hl_jit_code_add (code, move.start, move.size, time_ns, old->name) : NULL;

  if (moved == NULL)
    return;
  moved->code = old->code != NULL ? g_bytes_ref (old->code) : NULL;
  hl_ranges_find (&old->lines, 0); /* indexes them, after which they can be shared */
  moved->lines = (HlRanges){ hl_column_share (&old->lines.items), TRUE };
}

static gboolean
parse_header (HlJitDump *dump, Cursor *cursor)
{
  Cursor rest = *cursor;
  DumpHeader header;

  if (!take (&rest, &header, sizeof header))
    return FALSE;
  dump->invalid = header.magic != DUMP_MAGIC || header.size < sizeof header;
  if (dump->invalid || header.size > (gsize) (cursor->end - cursor->at))
    return FALSE;
  cursor->at += header.size;

  guint64 distance = dump->mapped_ns - header.time_ns;
  /* V8 stamps its header alone with the time of day, and its records with the right clock. */
  gboolean comparable = dump->mapped_ns != 0 && header.mark != V8_MARK;

  dump->has_header = TRUE;
  dump->has_usable_times = !(header.flags & DUMP_HAS_CYCLE_TIMES);
  dump->clock_offset_ns = comparable && MIN (distance, -distance) > SAME_CLOCK_NS ? distance : 0;
  dump->is_v8 = header.mark == V8_MARK;
  return TRUE;
}

gsize
hl_jit_dump_parse (HlJitDump *dump, HlJitCode *code, const guint8 *bytes, gsize size)
{
  Cursor cursor = { bytes, bytes + size };
  RecordHeader header;

  if (!dump->has_header && !parse_header (dump, &cursor))
    return 0;
  for (Cursor body = cursor; !dump->invalid && take (&body, &header, sizeof header); body = cursor)
    {
      guint64 time_ns = dump->has_usable_times ? header.time_ns + dump->clock_offset_ns : 0;

      dump->invalid = header.size < sizeof header;
      if (dump->invalid || header.size > (gsize) (cursor.end - cursor.at))
        break;
      cursor.at += header.size;
      body.end = cursor.at;
      if (header.kind == RECORD_LOAD)
        parse_load (dump, code, &body, time_ns);
      else if (header.kind == RECORD_MOVE)
        parse_move (code, &body, time_ns);
      else if (header.kind == RECORD_LINES && body.at < body.end)
        {
          g_clear_pointer (&dump->lines, g_bytes_unref);
          dump->lines = g_bytes_new (body.at, (gsize) (body.end - body.at));
        }
    }
  return (gsize) (cursor.at - bytes);
}

void
hl_jit_dump_clear (HlJitDump *dump)
{
  g_clear_pointer (&dump->lines, g_bytes_unref);
  g_clear_pointer (&dump->files_by_tail, g_hash_table_unref);
}
