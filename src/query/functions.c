#include "query/functions.h"

#include "base/id-map.h"

#include <string.h>

/* What compilers add to a name, and vary from build to build. */
#define BUILD_SUFFIXES                                                                             \
  " \\[clone [^]]*\\]"                                                                             \
  "|\\.(isra|constprop|part|cold|lto_priv|localalias|llvm|specialized)(\\.[0-9]+)*(?=\\.|$)"       \
  "|::h[0-9a-f]{16}|\\[[0-9a-f]{8,16}\\]"

typedef struct
{
  HlIdMap by_start;
  GHashTable *inlined_by_name;
} BinaryFunctions;

struct HlFunctions
{
  GPtrArray *all; /* by id; 0 is [truncated] */
  GHashTable *by_binary;
  GHashTable *by_stable_name; /* only when matching by name */
  GRegex *build_suffixes;
};

static char *
dup_name (const HlFunction *function, HlNameStyle style)
{
  if (function->binary == NULL)
    return g_strdup ("[truncated]");
  if (function->symbol.name != NULL)
    return hl_demangle (function->symbol.name, style);
  if (hl_binary_get_kind (function->binary) == HL_BINARY_UNKNOWN)
    return g_strdup ("[unknown]");
  return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", hl_binary_get_name (function->binary),
                          function->symbol.start);
}

const char *
hl_function_get_name (const HlFunction *function, HlNameStyle style)
{
  char **slot = (char **) &function->names[style];

  if (g_atomic_pointer_get (slot) == NULL)
    {
      char *name = dup_name (function, style);
      if (!g_atomic_pointer_compare_and_exchange (slot, NULL, name))
        g_free (name);
    }
  return g_atomic_pointer_get (slot);
}

gboolean
hl_function_has_name (const HlFunction *function, const char *name)
{
  return g_strcmp0 (function->symbol.name, name) == 0
         || g_str_equal (hl_function_get_name (function, HL_NAME_PLAIN), name);
}

static void
free_function (gpointer data)
{
  HlFunction *function = data;

  for (guint style = 0; style < HL_N_NAME_STYLES; style++)
    g_free (function->names[style]);
  g_free (function);
}

static void
free_binary_functions (gpointer data)
{
  BinaryFunctions *functions = data;

  hl_id_map_clear (&functions->by_start);
  g_hash_table_unref (functions->inlined_by_name);
  g_free (functions);
}

HlFunctions *
hl_functions_new (gboolean match_by_name)
{
  HlFunctions *functions = g_new0 (HlFunctions, 1);

  functions->all = g_ptr_array_new_with_free_func (free_function);
  g_ptr_array_add (functions->all, g_new0 (HlFunction, 1));
  functions->by_binary = g_hash_table_new_full (NULL, NULL, NULL, free_binary_functions);
  if (match_by_name)
    {
      functions->by_stable_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      functions->build_suffixes = g_regex_new (BUILD_SUFFIXES, G_REGEX_OPTIMIZE, 0, NULL);
    }
  return functions;
}

void
hl_functions_free (HlFunctions *functions)
{
  g_ptr_array_unref (functions->all);
  g_hash_table_unref (functions->by_binary);
  g_clear_pointer (&functions->by_stable_name, g_hash_table_unref);
  g_clear_pointer (&functions->build_suffixes, g_regex_unref);
  g_free (functions);
}

const HlFunction *
hl_functions_get_truncated (HlFunctions *functions)
{
  return functions->all->pdata[0];
}

/* Drops the suffixes from the function's names, and returns what it is matched by. The user's own
 * binaries may have been renamed; the system's keep their names, but for the version. */
static char *
make_name_stable (HlFunctions *functions, HlFunction *function)
{
  const char *module =
      hl_binary_is_system (function->binary) ? hl_binary_get_name (function->binary) : "";

  for (guint style = 0; style < HL_N_NAME_STYLES; style++)
    {
      g_autofree char *name = dup_name (function, style);
      function->names[style] =
          g_regex_replace_literal (functions->build_suffixes, name, -1, 0, "", 0, NULL);
    }
  return g_strdup_printf ("%d %.*s %s", function->inlined, (int) strcspn (module, "."), module,
                          function->names[HL_NAME_FULL]);
}

static const HlFunction *
add_function (HlFunctions *functions, HlBinary *binary, HlSymbol symbol, gboolean inlined)
{
  HlFunction *function = g_new (HlFunction, 1);

  *function = (HlFunction){ binary, symbol, inlined, functions->all->len };
  if (functions->by_stable_name != NULL)
    {
      g_autofree char *name = make_name_stable (functions, function);
      const HlFunction *match = g_hash_table_lookup (functions->by_stable_name, name);

      if (match != NULL)
        {
          free_function (function);
          return match;
        }
      g_hash_table_insert (functions->by_stable_name, g_steal_pointer (&name), function);
    }
  g_ptr_array_add (functions->all, function);
  return function;
}

static BinaryFunctions *
get_binary_functions (HlFunctions *functions, HlBinary *binary)
{
  BinaryFunctions *found = g_hash_table_lookup (functions->by_binary, binary);

  if (found == NULL)
    {
      found = g_new0 (BinaryFunctions, 1);
      found->inlined_by_name = g_hash_table_new (g_str_hash, g_str_equal);
      g_hash_table_insert (functions->by_binary, binary, found);
    }
  return found;
}

const HlFunction *
hl_functions_intern_symbol (HlFunctions *functions, const HlFrame *frame)
{
  HlIdMap *by_start = &get_binary_functions (functions, frame->binary)->by_start;
  HlSymbol symbol = { 0 };

  if (hl_binary_get_kind (frame->binary) != HL_BINARY_UNKNOWN
      && !hl_binary_find_symbol (frame->binary, frame->address, &symbol))
    symbol = (HlSymbol){ frame->address, frame->address + 1, NULL };

  /* Nameless bounds must not hide a name that debug info brings later. */
  guint64 key = symbol.name != NULL ? symbol.start : ~symbol.start;
  guint32 id = hl_id_map_lookup (by_start, key);
  if (id == 0)
    id = hl_id_map_intern (by_start, key,
                           add_function (functions, frame->binary, symbol, FALSE)->id);
  return functions->all->pdata[id];
}

const HlFunction *
hl_functions_intern_inlined (HlFunctions *functions, HlBinary *binary, const char *name)
{
  GHashTable *by_name = get_binary_functions (functions, binary)->inlined_by_name;
  const HlFunction *function = g_hash_table_lookup (by_name, name);

  if (function == NULL)
    {
      function = add_function (functions, binary, (HlSymbol){ .name = name }, TRUE);
      g_hash_table_insert (by_name, (gpointer) name, (gpointer) function);
    }
  return function;
}
