#include "perfdata/carried-symbols.h"

#include "perfdata/format.h"
#include "perfdata/read/cursor.h"

/* Marks the map of a piece of JIT code, whose symbols have the addresses that it ran at. */
#define PROT_JIT 0x4000

#define KERNEL_NAME "[kernel.kallsyms]"
#define NO_OFFSET G_MAXUINT64

enum
{
  FILE_KERNEL_MODULE = 1,
  FILE_ELF = 2,
  FILE_DEX = 3,
};

typedef struct
{
  guint64 vaddr, size;
  const char *name; /* NULL once handed out */
} Symbol;

typedef struct
{
  const char *path;
  guint64 type;
  guint64 code_vaddr, code_offset; /* of the start of its code */
  GArray *symbols;
} File;

struct HlCarriedSymbols
{
  GHashTable *files; /* by path */
  GStringChunk *strings;
};

static void
free_file (gpointer data)
{
  File *file = data;

  g_array_unref (file->symbols);
  g_free (file);
}

static void
read_plain_file (HlCarriedSymbols *symbols, File *file, HlCursor entry)
{
  file->path = g_string_chunk_insert (symbols->strings, hl_cursor_string (&entry));
  file->type = hl_cursor_u32 (&entry);
  file->code_vaddr = hl_cursor_u64 (&entry);
  for (guint32 count = hl_cursor_u32 (&entry); count > 0 && !entry.overrun; count--)
    {
      Symbol symbol;

      symbol.vaddr = hl_cursor_u64 (&entry);
      symbol.size = hl_cursor_u32 (&entry);
      symbol.name = g_string_chunk_insert (symbols->strings, hl_cursor_string (&entry));
      if (!entry.overrun)
        g_array_append_val (file->symbols, symbol);
    }
  file->code_offset =
      hl_cursor_left (&entry) == sizeof (guint64) ? hl_cursor_u64 (&entry) : NO_OFFSET;
}

/* A field of a protocol buffer. */
typedef struct
{
  guint64 number, value;
  HlCursor bytes;
} Field;

static guint64
read_varint (HlCursor *message)
{
  guint64 value = 0;
  const guint8 *byte;

  for (int shift = 0; shift < 64 && (byte = hl_cursor_take (message, 1, 1)) != NULL; shift += 7)
    {
      value |= (guint64) (*byte & 0x7f) << shift;
      if (*byte < 0x80)
        break;
    }
  return value;
}

static gboolean
read_field (HlCursor *message, Field *field)
{
  enum
  {
    VARINT = 0,
    FIXED64 = 1,
    BYTES = 2,
    FIXED32 = 5
  };
  guint64 tag = read_varint (message);
  guint wire_type = tag & 7;

  *field = (Field){ .number = tag >> 3 };
  if (wire_type == VARINT)
    field->value = read_varint (message);
  else if (wire_type == BYTES)
    field->bytes = hl_cursor_part (message, read_varint (message));
  else if (wire_type == FIXED64 || wire_type == FIXED32)
    hl_cursor_take (message, wire_type == FIXED64 ? 8 : 4, 1);
  else
    return FALSE;
  return !message->overrun;
}

static const char *
keep_text (HlCarriedSymbols *symbols, const Field *field)
{
  g_autofree char *text = hl_cursor_dup_rest (&field->bytes);

  return g_string_chunk_insert (symbols->strings, text);
}

static void
read_protobuf_symbol (HlCarriedSymbols *symbols, File *file, HlCursor message)
{
  enum
  {
    VADDR = 1,
    SIZE,
    NAME
  };
  Symbol symbol = { 0 };
  Field field;

  while (read_field (&message, &field))
    if (field.number == VADDR)
      symbol.vaddr = field.value;
    else if (field.number == SIZE)
      symbol.size = field.value;
    else if (field.number == NAME)
      symbol.name = keep_text (symbols, &field);
  if (symbol.name != NULL)
    g_array_append_val (file->symbols, symbol);
}

static void
read_protobuf_file (HlCarriedSymbols *symbols, File *file, HlCursor message)
{
  enum
  {
    PATH = 1,
    TYPE,
    CODE_VADDR,
    SYMBOL,
    ELF_DETAILS = 6,
    MODULE_DETAILS
  };
  Field field, offset;

  while (read_field (&message, &field))
    if (field.number == PATH)
      file->path = keep_text (symbols, &field);
    else if (field.number == TYPE)
      file->type = field.value;
    else if (field.number == CODE_VADDR)
      file->code_vaddr = field.value;
    else if (field.number == SYMBOL)
      read_protobuf_symbol (symbols, file, field.bytes);
    else if ((field.number == ELF_DETAILS || field.number == MODULE_DETAILS)
             && read_field (&field.bytes, &offset))
      file->code_offset = offset.value;
}

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const Symbol *first = a;
  const Symbol *second = b;

  return (first->vaddr > second->vaddr) - (first->vaddr < second->vaddr);
}

HlCarriedSymbols *
hl_carried_symbols_new (HlReader *reader)
{
  GBytes *plain = hl_reader_get_feature (reader, HL_FEATURE_SIMPLEPERF_FILES);
  GBytes *section =
      plain != NULL ? plain : hl_reader_get_feature (reader, HL_FEATURE_SIMPLEPERF_FILES2);

  if (section == NULL)
    return NULL;

  HlCarriedSymbols *symbols = g_new (HlCarriedSymbols, 1);
  symbols->files = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_file);
  symbols->strings = g_string_chunk_new (4096);

  for (HlCursor entries = hl_cursor_for_bytes (section, FALSE); hl_cursor_left (&entries) > 0;)
    {
      HlCursor entry = hl_cursor_part (&entries, hl_cursor_u32 (&entries));
      File *file = g_new (File, 1);

      *file = (File){ .path = "", .symbols = g_array_new (FALSE, FALSE, sizeof (Symbol)) };
      (plain != NULL ? read_plain_file : read_protobuf_file) (symbols, file, entry);
      g_array_sort (file->symbols, compare_symbols);
      g_hash_table_replace (symbols->files, (gpointer) file->path, file);
    }
  return symbols;
}

void
hl_carried_symbols_free (HlCarriedSymbols *symbols)
{
  g_hash_table_unref (symbols->files);
  g_string_chunk_free (symbols->strings);
  g_free (symbols);
}

/* What to add to a symbol's address to get the one that it ran at. */
static guint64
get_bias (const File *file, const HlMapRecord *map)
{
  if (map->prot & PROT_JIT)
    return 0;

  switch (file->type)
    {
    case FILE_ELF:
      if (file->code_offset == NO_OFFSET)
        return map->start - file->code_vaddr;
      return map->start - map->file_offset + file->code_offset - file->code_vaddr;
    case FILE_KERNEL_MODULE:
      return file->code_offset == NO_OFFSET ? 0 : map->start + file->code_offset - file->code_vaddr;
    case FILE_DEX:
      return map->start - map->file_offset;
    default:
      return 0;
    }
}

static guint
find_first_from (const GArray *symbols, guint64 vaddr)
{
  guint low = 0;

  for (guint high = symbols->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (symbols, Symbol, middle).vaddr < vaddr)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

void
hl_carried_symbols_take (HlCarriedSymbols *symbols, const HlMapRecord *map,
                         HlCarriedSymbolFunc func, gpointer data)
{
  const char *path = g_str_has_prefix (map->path, KERNEL_NAME) ? KERNEL_NAME : map->path;
  const File *file = g_hash_table_lookup (symbols->files, path);

  if (file == NULL)
    return;

  guint64 bias = get_bias (file, map);
  guint64 first_vaddr = map->start - bias;

  /* A map can begin before address 0 of its file. */
  if (first_vaddr + map->length < first_vaddr && first_vaddr + map->length != 0)
    first_vaddr = 0;
  for (guint i = find_first_from (file->symbols, first_vaddr); i < file->symbols->len; i++)
    {
      Symbol *symbol = &g_array_index (file->symbols, Symbol, i);

      if (symbol->vaddr + bias - map->start >= map->length)
        break;
      if (symbol->name != NULL)
        func (symbol->vaddr + bias, symbol->size, g_steal_pointer (&symbol->name), data);
    }
}
