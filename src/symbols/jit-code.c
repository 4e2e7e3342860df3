#include "symbols/jit-code.h"

struct HlJitCode
{
  GPtrArray *functions;
  GPtrArray *layers;         /* of GTree, whose functions do not overlap */
  GArray *replacement_times; /* rising */
};

static void
function_free (gpointer data)
{
  HlJitFunction *function = data;

  hl_ranges_clear (&function->lines);
  g_clear_pointer (&function->code, g_bytes_unref);
  g_free (function->name);
  g_free (function);
}

HlJitCode *
hl_jit_code_new (void)
{
  HlJitCode *code = g_new0 (HlJitCode, 1);

  code->functions = g_ptr_array_new_with_free_func (function_free);
  code->layers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_tree_unref);
  code->replacement_times = g_array_new (FALSE, FALSE, sizeof (guint64));
  return code;
}

void
hl_jit_code_free (HlJitCode *code)
{
  g_ptr_array_unref (code->layers);
  g_ptr_array_unref (code->functions);
  g_array_unref (code->replacement_times);
  g_free (code);
}

/* Functions that overlap count as equal. */
static int
compare_functions (gconstpointer a, gconstpointer b)
{
  const HlJitFunction *left = a, *right = b;

  return (left->start >= right->end) - (left->end <= right->start);
}

static HlJitFunction *
find_in_layer (const HlJitCode *code, guint64 layer, guint64 start, guint64 size)
{
  HlJitFunction wanted = { start, start + size };

  return layer < code->layers->len ? g_tree_lookup (code->layers->pdata[layer], &wanted) : NULL;
}

guint
hl_jit_code_count_replacements (const HlJitCode *code, guint64 time_ns)
{
  guint low = 0, high = code->replacement_times->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (code->replacement_times, guint64, middle) <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

HlJitFunction *
hl_jit_code_add_to_layer (HlJitCode *code, guint32 layer, guint64 start, guint64 size,
                          guint64 time_ns, const char *name)
{
  if (size == 0 || size > G_MAXUINT32 || hl_jit_address_get_ip (start + size) <= start
      || layer >= HL_JIT_MAX_LAYERS || find_in_layer (code, layer, start, size) != NULL)
    return NULL;

  HlJitFunction *function = g_new (HlJitFunction, 1);

  *function = (HlJitFunction){ start, start + size, time_ns, layer, g_strdup (name) };
  g_ptr_array_add (code->functions, function);
  while (code->layers->len <= layer)
    g_ptr_array_add (code->layers, g_tree_new (compare_functions));
  g_tree_insert (code->layers->pdata[layer], function, function);
  if (layer > 0)
    g_array_insert_val (code->replacement_times, hl_jit_code_count_replacements (code, time_ns),
                        time_ns);
  return function;
}

HlJitFunction *
hl_jit_code_add (HlJitCode *code, guint64 start, guint64 size, guint64 time_ns, const char *name)
{
  const HlJitFunction *below = NULL;

  for (guint layer = code->layers->len; layer > 0 && below == NULL; layer--)
    below = find_in_layer (code, layer - 1, start, size);
  if (below != NULL && below->start == start && below->end == start + size && below->code == NULL
      && g_str_equal (below->name, name))
    return NULL;
  return hl_jit_code_add_to_layer (code, below != NULL ? below->layer + 1 : 0, start, size, time_ns,
                                   name);
}

const GPtrArray *
hl_jit_code_get_functions (const HlJitCode *code)
{
  return code->functions;
}

guint64
hl_jit_code_resolve (const HlJitCode *code, guint64 ip, guint64 time_ns)
{
  for (guint64 layer = code->layers->len; layer-- > 1;)
    {
      const HlJitFunction *function = find_in_layer (code, layer, ip, 1);

      if (function != NULL && function->time_ns <= time_ns)
        return ip | layer << HL_JIT_LAYER_SHIFT;
    }
  return ip;
}

HlJitFunction *
hl_jit_code_find (const HlJitCode *code, guint64 address)
{
  HlJitFunction *function = NULL;

  /* An ip that was resolved before its function was announced has no layer of its own. */
  for (guint64 layer = address >> HL_JIT_LAYER_SHIFT; layer < code->layers->len && function == NULL;
       layer++)
    function = find_in_layer (code, layer, hl_jit_address_get_ip (address), 1);
  return function;
}
