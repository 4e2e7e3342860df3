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
  HlJitCode *self = g_new0 (HlJitCode, 1);

  self->functions = g_ptr_array_new_with_free_func (function_free);
  self->layers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_tree_unref);
  self->replacement_times = g_array_new (FALSE, FALSE, sizeof (guint64));
  return self;
}

void
hl_jit_code_free (HlJitCode *self)
{
  g_ptr_array_unref (self->layers);
  g_ptr_array_unref (self->functions);
  g_array_unref (self->replacement_times);
  g_free (self);
}

/* Functions that overlap count as equal. */
static int
compare_functions (gconstpointer a, gconstpointer b)
{
  const HlJitFunction *left = a, *right = b;

  return (left->start >= right->end) - (left->end <= right->start);
}

static HlJitFunction *
find_in_layer (const HlJitCode *self, guint64 layer, guint64 start, guint64 size)
{
  HlJitFunction wanted = { start, start + size };

  return layer < self->layers->len ? g_tree_lookup (self->layers->pdata[layer], &wanted) : NULL;
}

guint
hl_jit_code_count_replacements (const HlJitCode *self, guint64 time_ns)
{
  guint low = 0, high = self->replacement_times->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self->replacement_times, guint64, middle) <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

HlJitFunction *
hl_jit_code_add_to_layer (HlJitCode *self, guint32 layer, guint64 start, guint64 size,
                          guint64 time_ns, const char *name)
{
  if (size == 0 || size > G_MAXUINT32 || hl_jit_address_get_ip (start + size) <= start
      || layer >= HL_JIT_MAX_LAYERS || find_in_layer (self, layer, start, size) != NULL)
    return NULL;

  HlJitFunction *function = g_new (HlJitFunction, 1);

  *function = (HlJitFunction){ start, start + size, time_ns, layer, g_strdup (name) };
  g_ptr_array_add (self->functions, function);
  while (self->layers->len <= layer)
    g_ptr_array_add (self->layers, g_tree_new (compare_functions));
  g_tree_insert (self->layers->pdata[layer], function, function);
  if (layer > 0)
    g_array_insert_val (self->replacement_times, hl_jit_code_count_replacements (self, time_ns),
                        time_ns);
  return function;
}

HlJitFunction *
hl_jit_code_add (HlJitCode *self, guint64 start, guint64 size, guint64 time_ns, const char *name)
{
  const HlJitFunction *below = NULL;

  for (guint layer = self->layers->len; layer > 0 && below == NULL; layer--)
    below = find_in_layer (self, layer - 1, start, size);
  if (below != NULL && below->start == start && below->end == start + size && below->code == NULL
      && g_str_equal (below->name, name))
    return NULL;
  return hl_jit_code_add_to_layer (self, below != NULL ? below->layer + 1 : 0, start, size, time_ns,
                                   name);
}

const GPtrArray *
hl_jit_code_get_functions (const HlJitCode *self)
{
  return self->functions;
}

guint64
hl_jit_code_resolve (const HlJitCode *self, guint64 ip, guint64 time_ns)
{
  for (guint64 layer = self->layers->len; layer-- > 1;)
    {
      const HlJitFunction *function = find_in_layer (self, layer, ip, 1);

      if (function != NULL && function->time_ns <= time_ns)
        return ip | layer << HL_JIT_LAYER_SHIFT;
    }
  return ip;
}

HlJitFunction *
hl_jit_code_find (const HlJitCode *self, guint64 address)
{
  HlJitFunction *function = NULL;

  /* An ip that was resolved before its function was announced has no layer of its own. */
  for (guint64 layer = address >> HL_JIT_LAYER_SHIFT; layer < self->layers->len && function == NULL;
       layer++)
    function = find_in_layer (self, layer, hl_jit_address_get_ip (address), 1);
  return function;
}
