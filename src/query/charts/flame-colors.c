#include "query/charts/flame.h"

#include <math.h>
#include <string.h>

/* A box's shade lies between two colours. Each pair is indexed by `dark`. */
typedef struct
{
  guint32 from, to;
} Shades;

static const Shades class_shades[HL_N_FLAME_CLASSES][2] = {
  [HL_FLAME_OTHER] = { { 0xdeddda, 0xdeddda }, { 0x4f4c54, 0x4f4c54 } },
  [HL_FLAME_PROGRAM] = { { 0xffa95e, 0xfbd57a }, { 0xa8480f, 0x94650f } },
  [HL_FLAME_LIBRARY] = { { 0x8fb9f0, 0xb5dcf2 }, { 0x27589c, 0x2a6c8f } },
  [HL_FLAME_KERNEL] = { { 0x86d9a0, 0xbde8a8 }, { 0x1f6e4a, 0x48732e } },
};
static const Shades more_shades[2] = { { 0xfbd0cb, 0xf6756b }, { 0x74423f, 0xc01c28 } };
static const Shades less_shades[2] = { { 0xcfe1f8, 0x6aa5ec }, { 0x3a5070, 0x1c64c4 } };
static const guint32 match_colors[2] = { 0xe59aeb, 0x9a3bb5 };

static guint32
blend (Shades shades, double fraction)
{
  guint32 color = 0;

  for (int shift = 0; shift < 24; shift += 8)
    {
      double from = shades.from >> shift & 0xff, to = shades.to >> shift & 0xff;

      color |= (guint32) lround (from + (to - from) * fraction) << shift;
    }
  return color;
}

HlFlameClass
hl_flame_box_get_class (const HlFlameBox *box)
{
  const HlFunction *function = box->place != NULL ? box->place->function : NULL;

  if (function == NULL || function->binary == NULL)
    return HL_FLAME_OTHER;

  const char *name = hl_binary_get_name (function->binary);
  switch (hl_binary_get_kind (function->binary))
    {
    case HL_BINARY_KERNEL:
      return HL_FLAME_KERNEL;
    case HL_BINARY_VDSO:
      return HL_FLAME_LIBRARY;
    case HL_BINARY_JIT:
      return HL_FLAME_PROGRAM;
    case HL_BINARY_FILE:
      return g_str_has_suffix (name, ".so") || strstr (name, ".so.") != NULL ? HL_FLAME_LIBRARY
                                                                             : HL_FLAME_PROGRAM;
    default:
      return HL_FLAME_OTHER;
    }
}

guint32
hl_flame_class_get_color (HlFlameClass code_class, gboolean dark)
{
  return blend (class_shades[code_class][dark], 0.5);
}

guint32
hl_flame_change_get_color (double change, gboolean dark)
{
  if (change == 0)
    return hl_flame_class_get_color (HL_FLAME_OTHER, dark);
  return blend (change > 0 ? more_shades[dark] : less_shades[dark], fabs (change));
}

guint32
hl_flame_get_color (const HlFlame *flame, const HlFlameBox *box, gboolean dark)
{
  if (box->matches)
    return match_colors[dark];

  if (flame->analysis->sides[HL_SIDE_BASELINE].snapshot != NULL)
    {
      HlWeight before = box->costs[HL_SIDE_BASELINE].total;
      HlWeight after = box->costs[HL_SIDE_CURRENT].total;
      double change = (after.period - before.period) / MAX (after.period, before.period);

      return hl_flame_change_get_color (hl_weights_differ (before, after) ? change : 0, dark);
    }

  guint hash = g_str_hash (hl_flame_box_get_name (box, HL_NAME_PLAIN));
  return blend (class_shades[hl_flame_box_get_class (box)][dark], hash % 31 / 30.0);
}
