#include "symbols/jit-formats.h"

#include <string.h>

#define DUMP_MAGIC 0x4a695444
#define DUMP_HAS_CYCLE_TIMES 1

/* V8 marks its files, and moves their line addresses to where perf inject will put the code. */
#define V8_MARK 0xdeadbeef
#define V8_LINE_ADDRESS_BIAS 0x40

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

static void
parse_load (HlJitDump *dump, HlJitCode *code, Cursor *cursor, guint64 time_ns)
{
  struct
  {
    guint32 pid, tid;
    guint64 vma, start, size, index;
  } load;
  const char *name = take (cursor, &load, sizeof load) ? take_string (cursor) : NULL;
  HlJitFunction *function =
      name != NULL ? hl_jit_code_add (code, load.start, load.size, time_ns, name) : NULL;

  if (function == NULL)
    return;
  function->code = g_bytes_new (cursor->at, MIN (load.size, (gsize) (cursor->end - cursor->at)));
  if (dump->lines_start == load.start)
    {
      function->lines = dump->lines;
      dump->lines = (HlRanges){ 0 };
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

static void
parse_lines (HlJitDump *dump, Cursor *cursor)
{
  struct
  {
    guint64 address;
    guint32 line, column;
  } entry;
  guint64 count;
  const char *file = NULL, *name;

  hl_ranges_clear (&dump->lines);
  if (!take (cursor, &dump->lines_start, sizeof dump->lines_start)
      || !take (cursor, &count, sizeof count))
    return;
  while (count-- > 0 && take (cursor, &entry, sizeof entry)
         && (name = take_string (cursor)) != NULL)
    {
      if (!g_str_equal (name, "\xff")) /* which repeats the previous one */
        file = g_intern_string (name);
      hl_ranges_add (&dump->lines, entry.address - dump->line_address_bias - dump->lines_start,
                     G_MAXUINT64, file, entry.line);
    }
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
  dump->line_address_bias = header.mark == V8_MARK ? V8_LINE_ADDRESS_BIAS : 0;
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
      else if (header.kind == RECORD_LINES)
        parse_lines (dump, &body);
    }
  return (gsize) (cursor.at - bytes);
}

void
hl_jit_dump_clear (HlJitDump *dump)
{
  hl_ranges_clear (&dump->lines);
}
