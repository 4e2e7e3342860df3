#include "symbols/kernel.h"

#include "symbols/symbol-table.h"

#include <string.h>

#define KERNEL_PAGE_SIZE 4096

typedef struct
{
  HlKallsymsFunc func;
  gpointer data;
  GDestroyNotify destroy;

  const char *build_id;  /* interned, as is the next */
  const char *reference; /* the symbol whose address the recording gives */
  guint64 reference_address, end;
} Recorded;

struct HlKernel
{
  GMutex recorded_lock; /* apart, so that applying a record never waits for kallsyms */
  Recorded recorded;

  GMutex lock;
  gboolean loaded;
  char *text;       /* cut into strings: each name is followed by its module, or by "" */
  HlRanges symbols; /* at the addresses of @text */
  guint64 shift;    /* from recorded addresses to those */
  char *modules;    /* /proc/modules, if @text is this machine's */
};

HlKernel *
hl_kernel_new (void)
{
  HlKernel *kernel = g_new0 (HlKernel, 1);

  g_mutex_init (&kernel->recorded_lock);
  g_mutex_init (&kernel->lock);
  return kernel;
}

void
hl_kernel_free (HlKernel *kernel)
{
  hl_kernel_set_source (kernel, NULL, NULL, NULL);
  hl_ranges_clear (&kernel->symbols);
  g_mutex_clear (&kernel->recorded_lock);
  g_mutex_clear (&kernel->lock);
  g_free (kernel->modules);
  g_free (kernel->text);
  g_free (kernel);
}

void
hl_kernel_set_source (HlKernel *kernel, HlKallsymsFunc func, gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kernel->lock);
  g_autoptr (GMutexLocker) recorded_locker = g_mutex_locker_new (&kernel->recorded_lock);

  if (kernel->recorded.destroy != NULL)
    kernel->recorded.destroy (kernel->recorded.data);
  kernel->recorded.func = func;
  kernel->recorded.data = data;
  kernel->recorded.destroy = destroy;
  kernel->loaded &= hl_ranges_get_count (&kernel->symbols) > 0;
}

void
hl_kernel_set_map (HlKernel *kernel, const HlMapRecord *map)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kernel->recorded_lock);
  g_autofree char *build_id = hl_build_id_dup_hex (map->build_id, map->build_id_size);
  const char *bracket = strchr (map->path, ']');

  kernel->recorded.build_id = map->build_id_size > 0 ? g_intern_string (build_id) : NULL;
  kernel->recorded.reference = bracket != NULL ? g_intern_string (bracket + 1) : NULL;
  kernel->recorded.reference_address = map->file_offset;
  kernel->recorded.end = map->start + map->length;
}

static char *
dup_running_build_id (void)
{
  g_autofree char *notes = NULL;
  gsize size = 0;
  GElf_Nhdr note;

  g_file_get_contents ("/sys/kernel/notes", &notes, &size, NULL);
  for (gsize at = 0; at + sizeof note <= size;)
    {
      memcpy (&note, notes + at, sizeof note);

      gsize name = at + sizeof note, contents = name + (note.n_namesz + 3) / 4 * 4;

      at = contents + (note.n_descsz + 3) / 4 * 4;
      if (at <= size && note.n_type == NT_GNU_BUILD_ID && g_str_equal (notes + name, "GNU"))
        return hl_build_id_dup_hex ((const guint8 *) notes + contents, note.n_descsz);
    }
  return NULL;
}

static gboolean
is_running (const Recorded *recorded, const HlMachine *machine)
{
  g_autofree char *build_id = recorded->build_id != NULL ? dup_running_build_id () : NULL;

  return build_id != NULL ? hl_build_id_matches (recorded->build_id, build_id)
                          : machine->runs_our_kernel;
}

/* Returns whether the text is surely that of the recorded kernel. */
static gboolean
read_text (HlKernel *kernel, const Recorded *recorded, const HlMachine *machine)
{
  g_autoptr (GBytes) given = recorded->func != NULL ? recorded->func (recorded->data) : NULL;

  g_clear_pointer (&kernel->text, g_free);
  g_clear_pointer (&kernel->modules, g_free);
  if (given != NULL)
    kernel->text = g_strndup (g_bytes_get_data (given, NULL), g_bytes_get_size (given));
  else if (is_running (recorded, machine))
    {
      g_file_get_contents ("/proc/kallsyms", &kernel->text, NULL, NULL);
      g_file_get_contents ("/proc/modules", &kernel->modules, NULL, NULL);
    }
  else if (recorded->build_id != NULL)
    {
      g_autofree char *path = hl_locate_dup_perf_cache_path (recorded->build_id, "kallsyms");

      g_file_get_contents (path, &kernel->text, NULL, NULL);
    }
  return given != NULL || recorded->build_id != NULL || machine->live
         || machine->kernel_release[0] != '\0';
}

/* "ADDRESS TYPE NAME", with a tab and "[MODULE]" where it has one. */
static void
parse_line (HlRanges *symbols, char *line, char *end)
{
  guint64 address = 0;
  char *p = line;

  for (; g_ascii_isxdigit (*p); p++)
    address = address << 4 | (guint64) ((*p & 15) + (*p > '9' ? 9 : 0));
  if (address == 0 || end - p < 4 || strchr ("tTwW", p[1]) == NULL)
    return;

  char *name = p + 3, *tab = memchr (name, '\t', (gsize) (end - name));

  *end = '\0';
  if (tab != NULL)
    *tab = '\0';
  /* Nothing marks the end of a module's last function. */
  hl_ranges_add (symbols, address,
                 tab != NULL ? (address | (KERNEL_PAGE_SIZE - 1)) + 1 + 16 * KERNEL_PAGE_SIZE
                             : G_MAXUINT64,
                 name, HL_SYMBOL_SIZELESS | (tab != NULL ? HL_SYMBOL_LOCAL : HL_SYMBOL_GLOBAL));
}

static const char *
get_module (const HlRange *symbol)
{
  const char *name = symbol->data;

  return (symbol->tag & HL_SYMBOL_BINDING_MASK) == HL_SYMBOL_LOCAL ? name + strlen (name) + 1
                                                                   : NULL;
}

static guint64
find_address (const HlRanges *symbols, const char *name)
{
  for (guint32 i = 0; i < hl_ranges_get_count (symbols); i++)
    if (g_str_equal (hl_ranges_begin (symbols)[i].data, name))
      return hl_ranges_begin (symbols)[i].start;
  return 0;
}

static void
load (HlKernel *kernel, const HlMachine *machine)
{
  g_mutex_lock (&kernel->recorded_lock);
  Recorded recorded = kernel->recorded;
  g_mutex_unlock (&kernel->recorded_lock);

  gboolean identified = read_text (kernel, &recorded, machine);

  kernel->loaded = TRUE;
  for (char *line = kernel->text, *end; line != NULL && *line != '\0'; line = end)
    {
      end = strchrnul (line, '\n');

      gboolean more = *end != '\0';

      parse_line (&kernel->symbols, line, end);
      end += more;
    }
  hl_symbol_table_finish (&kernel->symbols);

  guint64 reference = recorded.reference != NULL && recorded.reference_address != 0
                          ? find_address (&kernel->symbols, recorded.reference)
                          : 0;

  kernel->shift = reference != 0 ? reference - recorded.reference_address : 0;
  /* A killed recorder leaves only the size of its kernel's code to know it by. */
  if (!identified && reference != 0
      && find_address (&kernel->symbols, "_etext") != recorded.end + kernel->shift)
    hl_ranges_clear (&kernel->symbols);
}

gboolean
hl_kernel_load (HlKernel *kernel, const HlMachine *machine)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kernel->lock);

  if (!kernel->loaded)
    load (kernel, machine);
  return hl_ranges_get_count (&kernel->symbols) > 0;
}

/* Each boot puts modules elsewhere. A line of the list is "NAME SIZE ... 0xADDRESS ...". */
static guint64
find_module_shift (HlKernel *kernel, const char *module, guint64 recorded_start)
{
  gsize length = MAX (strlen (module), 2) - 2;

  for (const char *line = kernel->modules; line != NULL; line = strchr (line, '\n'))
    {
      line += *line == '\n';

      const char *address = strncmp (line, module + 1, length) == 0 && line[length] == ' '
                                ? strstr (line, " 0x")
                                : NULL;

      if (address != NULL)
        return g_ascii_strtoull (address, NULL, 16) - recorded_start;
    }
  return 0;
}

gboolean
hl_kernel_find_symbol (HlKernel *kernel, const HlMachine *machine, const char *module,
                       guint64 module_start, guint64 address, HlSymbol *symbol)
{
  if (!hl_kernel_load (kernel, machine))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kernel->lock);
  guint64 shift = module != NULL ? find_module_shift (kernel, module, module_start) : kernel->shift;
  const HlRange *range = hl_symbol_table_find (&kernel->symbols, address + shift);

  if (range == NULL || g_str_equal (range->data, "_etext")
      || g_str_equal (range->data, "_einittext"))
    return FALSE;
  if ((module != NULL || shift != 0) && g_strcmp0 (get_module (range), module) != 0)
    return FALSE;
  *symbol = (HlSymbol){ range->start - shift, range->end - shift, range->data };
  return TRUE;
}
