#include "query/places.h"

#include "base/id-map.h"
#include "base/text.h"
#include "query/table.h"

#include <string.h>

struct HlPlaces
{
  HlColumn all;
  GHashTable *ids;
  HlIdMap combined;
};

/* The name of a process or thread is only for display. */
static const char *
get_identifying_comm (const HlPlace *place)
{
  return (place->keys & HL_KEY_COMM) != 0 ? place->comm : NULL;
}

/* So is the function of a line, unless it is asked for or stands in for the line. */
static const HlFunction *
get_identifying_function (const HlPlace *place)
{
  return (place->keys & HL_KEY_SYMBOL) != 0 || place->file == NULL ? place->function : NULL;
}

static guint
hash_place (gconstpointer data)
{
  const HlPlace *place = data;
  guint64 hash = hl_id_mix (hl_id_pair (place->pid, place->tid) + (gsize) place->file);

  hash = hl_id_mix (hash + hl_id_pair (place->cpu, place->line) + (gsize) place->dso);
  hash = hl_id_mix (hash + (gsize) get_identifying_comm (place) + place->keys);
  return hl_id_mix (hash + (gsize) get_identifying_function (place)) >> 32;
}

static gboolean
places_equal (gconstpointer data_a, gconstpointer data_b)
{
  const HlPlace *a = data_a;
  const HlPlace *b = data_b;

  return a->keys == b->keys && a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu
         && a->dso == b->dso && a->file == b->file && a->line == b->line
         && get_identifying_comm (a) == get_identifying_comm (b)
         && get_identifying_function (a) == get_identifying_function (b);
}

HlPlaces *
hl_places_new (void)
{
  HlPlaces *places = g_new0 (HlPlaces, 1);

  hl_column_append (&places->all, HlPlace *) = NULL;
  places->ids = g_hash_table_new_full (hash_place, places_equal, g_free, NULL);
  return places;
}

void
hl_places_free (HlPlaces *places)
{
  hl_column_clear (&places->all);
  g_hash_table_unref (places->ids);
  hl_id_map_clear (&places->combined);
  g_free (places);
}

HlColumn *
hl_places_get_all (HlPlaces *places)
{
  return &places->all;
}

HlPlace
hl_place_for_function (const HlFunction *function)
{
  return (HlPlace){
    .dso = function->binary != NULL ? hl_binary_get_name (function->binary) : "",
    .function = function,
  };
}

guint32
hl_places_intern (HlPlaces *places, const HlPlace *place, HlKeys keys)
{
  HlPlace part = {
    .keys = keys,
    .comm = keys & (HL_KEY_COMM | HL_KEY_PID | HL_KEY_TID) ? place->comm : NULL,
    .pid = keys & HL_KEY_PID ? place->pid : 0,
    .tid = keys & HL_KEY_TID ? place->tid : 0,
    .cpu = keys & HL_KEY_CPU ? place->cpu : 0,
    .dso = keys & (HL_KEY_DSO | HL_KEY_SYMBOL) ? place->dso : NULL,
    .function = keys & (HL_KEY_SYMBOL | HL_KEY_SRCLINE) ? place->function : NULL,
    .file = keys & HL_KEY_SRCLINE ? place->file : NULL,
    .line = keys & HL_KEY_SRCLINE && place->file != NULL ? place->line : 0,
  };
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (places->ids, &part));

  if (id == 0)
    {
      HlPlace *copy = g_memdup2 (&part, sizeof part);

      id = places->all.length;
      hl_column_append (&places->all, HlPlace *) = copy;
      g_hash_table_insert (places->ids, copy, GUINT_TO_POINTER (id));
    }
  return id;
}

guint32
hl_places_combine (HlPlaces *places, guint32 sample_place, guint32 frame_place)
{
  const HlPlace *sample = hl_column_at (&places->all, HlPlace *, sample_place);

  if (sample->keys == 0)
    return frame_place;

  guint64 key = hl_id_pair (sample_place, frame_place);
  guint32 id = hl_id_map_lookup (&places->combined, key);
  if (id != 0)
    return id;

  HlPlace both = *hl_column_at (&places->all, HlPlace *, frame_place);
  both.comm = sample->comm;
  both.pid = sample->pid;
  both.tid = sample->tid;
  both.cpu = sample->cpu;
  return hl_id_map_intern (&places->combined, key,
                           hl_places_intern (places, &both, both.keys | sample->keys));
}

char *
hl_place_dup_text (const HlPlace *place, HlKeys key)
{
  switch (key)
    {
    case HL_KEY_COMM:
      return g_strdup (place->comm);
    case HL_KEY_PID:
      return g_strdup_printf ("%d:%s", place->pid, place->comm);
    case HL_KEY_TID:
      return g_strdup_printf ("%d:%s", place->tid, place->comm);
    case HL_KEY_CPU:
      return g_strdup_printf ("%d", place->cpu);
    case HL_KEY_DSO:
      return g_strdup (place->dso);
    default:
      break;
    }
  if (key == HL_KEY_SYMBOL || place->file == NULL)
    return g_strdup (hl_function_get_name (place->function, HL_NAME_PLAIN));

  const char *slash = strrchr (place->file, '/');
  const char *base = hl_text_intern_printable (slash != NULL ? slash + 1 : place->file, -1);
  return g_strdup_printf ("%s:%u", base, place->line);
}
