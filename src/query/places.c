#include "query/places.h"

#include "base/id-map.h"
#include "base/text.h"
#include "query/table.h"

#include <string.h>

#define PLACES_PER_BLOCK 1024

struct HlPlaces
{
  HlColumn all;
  GPtrArray *blocks; /* of PLACES_PER_BLOCK places, which never move */
  HlIdMap ids;       /* by hash; one that is taken by another place moves on to the next */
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

static guint64
hash_place (const HlPlace *place)
{
  guint64 hash = hl_id_mix (hl_id_pair (place->pid, place->tid) + (gsize) place->file);

  hash = hl_id_mix (hash + hl_id_pair (place->cpu, place->line) + (gsize) place->dso);
  hash = hl_id_mix (hash + (gsize) get_identifying_comm (place) + place->keys);
  return hl_id_mix (hash + (gsize) get_identifying_function (place));
}

static gboolean
places_equal (const HlPlace *a, const HlPlace *b)
{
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
  places->blocks = g_ptr_array_new_with_free_func (g_free);
  return places;
}

void
hl_places_free (HlPlaces *places)
{
  hl_column_clear (&places->all);
  g_ptr_array_unref (places->blocks);
  hl_id_map_clear (&places->ids);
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

static void
add_place (HlPlaces *places, const HlPlace *place)
{
  guint index = (places->all.length - 1) % PLACES_PER_BLOCK;

  if (index == 0)
    g_ptr_array_add (places->blocks, g_new (HlPlace, PLACES_PER_BLOCK));

  HlPlace *block = places->blocks->pdata[places->blocks->len - 1];
  block[index] = *place;
  hl_column_append (&places->all, HlPlace *) = &block[index];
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

  for (guint64 hash = hash_place (&part);; hash++)
    {
      guint32 id = hl_id_map_intern (&places->ids, hash, places->all.length);

      if (id == places->all.length)
        add_place (places, &part);
      if (places_equal (hl_column_at (&places->all, HlPlace *, id), &part))
        return id;
    }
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
