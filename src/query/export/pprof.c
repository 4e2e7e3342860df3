/* pprof's profile.proto. A message's fields may come in any order, so each string, mapping,
 * function and location is written when it is first needed. */
#include "base/id-map.h"
#include "base/text.h"
#include "events/name.h"
#include "query/export/formats.h"
#include "query/export/protobuf.h"

#include <math.h>

enum
{
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_DURATION_NS = 10,
  PROFILE_PERIOD_TYPE = 11,
  PROFILE_PERIOD = 12,

  TYPE_NAME = 1,
  TYPE_UNIT = 2,

  SAMPLE_LOCATIONS = 1,
  SAMPLE_VALUES = 2,
  SAMPLE_LABEL = 3,
  LABEL_KEY = 1,
  LABEL_TEXT = 2,

  MAPPING_ID = 1,
  MAPPING_FILE = 5,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILES = 8,
  MAPPING_HAS_LINES = 9,

  LOCATION_ID = 1,
  LOCATION_MAPPING = 2,
  LOCATION_LINE = 4,
  LINE_FUNCTION = 1,
  LINE_NUMBER = 2,

  FUNCTION_ID = 1,
  FUNCTION_NAME = 2,
  FUNCTION_FILE = 4,
};

typedef struct
{
  HlTree *tree;
  GString *profile;
  GString *message, *part; /* empty between functions; strings go straight into the profile */
  GHashTable *strings;     /* to their index; the keys outlive the export */
  HlIdMap mappings, functions, locations;
} Writer;

static guint32
add_string (Writer *writer, const char *text)
{
  gpointer index;

  if (!g_hash_table_lookup_extended (writer->strings, text, NULL, &index))
    {
      index = GUINT_TO_POINTER (g_hash_table_size (writer->strings));
      g_hash_table_insert (writer->strings, (gpointer) text, index);
      hl_protobuf_add_bytes (writer->profile, PROFILE_STRING, text, strlen (text));
    }
  return GPOINTER_TO_UINT (index);
}

static guint32
add_path (Writer *writer, const char *path)
{
  return path != NULL ? add_string (writer, hl_text_intern_printable (path, -1)) : 0;
}

/* Sets @id, and returns whether @key is new. */
static gboolean
assign_id (HlIdMap *ids, guint64 key, guint32 *id)
{
  guint32 new_id = ids->n_used + 1;

  *id = hl_id_map_intern (ids, key, new_id);
  return *id == new_id;
}

static guint32
add_mapping (Writer *writer, HlBinary *binary)
{
  guint32 id = 0;

  if (binary == NULL || !assign_id (&writer->mappings, hl_binary_get_id (binary), &id))
    return id;
  hl_protobuf_add_number (writer->message, MAPPING_ID, id);
  hl_protobuf_add_number (writer->message, MAPPING_FILE,
                          add_path (writer, hl_binary_get_path (binary)));

  /* Or pprof would look the names up again, in whatever file has that path now. */
  hl_protobuf_add_number (writer->message, MAPPING_HAS_FUNCTIONS, TRUE);
  hl_protobuf_add_number (writer->message, MAPPING_HAS_FILES, TRUE);
  hl_protobuf_add_number (writer->message, MAPPING_HAS_LINES, TRUE);
  hl_protobuf_move (writer->profile, PROFILE_MAPPING, writer->message);
  return id;
}

static guint32
add_function (Writer *writer, const HlPlace *place)
{
  guint32 name = add_string (writer, hl_function_get_name (place->function, HL_NAME_PLAIN));
  guint32 file = add_path (writer, place->file);
  guint32 id;

  if (!assign_id (&writer->functions, hl_id_pair (name, file), &id))
    return id;
  hl_protobuf_add_number (writer->message, FUNCTION_ID, id);
  hl_protobuf_add_number (writer->message, FUNCTION_NAME, name);
  hl_protobuf_add_number (writer->message, FUNCTION_FILE, file);
  hl_protobuf_move (writer->profile, PROFILE_FUNCTION, writer->message);
  return id;
}

static guint32
add_location (Writer *writer, guint32 place_index)
{
  const HlPlace *place = writer->tree->places[place_index];
  guint32 id;

  if (!assign_id (&writer->locations, place_index, &id))
    return id;

  guint32 mapping = add_mapping (writer, place->function->binary);
  guint32 function = add_function (writer, place);

  hl_protobuf_add_number (writer->message, LOCATION_ID, id);
  hl_protobuf_add_number (writer->message, LOCATION_MAPPING, mapping);
  hl_protobuf_add_number (writer->part, LINE_FUNCTION, function);
  hl_protobuf_add_number (writer->part, LINE_NUMBER, place->line);
  hl_protobuf_move (writer->message, LOCATION_LINE, writer->part);
  hl_protobuf_move (writer->profile, PROFILE_LOCATION, writer->message);
  return id;
}

static guint64
round_value (double value)
{
  return value < (double) G_MAXINT64 ? (guint64) llround (value) : G_MAXINT64;
}

static void
add_sample (Writer *writer, guint32 node, HlWeight weight, GString *locations)
{
  const HlTree *tree = writer->tree;

  for (; tree->nodes[node].parent != 0; node = tree->nodes[node].parent)
    hl_protobuf_append_varint (locations, add_location (writer, tree->nodes[node].place));
  hl_protobuf_move (writer->message, SAMPLE_LOCATIONS, locations);

  hl_protobuf_append_varint (writer->part, round_value (weight.samples));
  hl_protobuf_append_varint (writer->part, round_value (weight.period));
  hl_protobuf_move (writer->message, SAMPLE_VALUES, writer->part);

  hl_protobuf_add_number (writer->part, LABEL_KEY, add_string (writer, "comm"));
  hl_protobuf_add_number (writer->part, LABEL_TEXT,
                          add_string (writer, tree->places[tree->nodes[node].place]->comm));
  hl_protobuf_move (writer->message, SAMPLE_LABEL, writer->part);
  hl_protobuf_move (writer->profile, PROFILE_SAMPLE, writer->message);
}

static void
add_value_type (Writer *writer, guint field, const char *name, const char *unit)
{
  hl_protobuf_add_number (writer->message, TYPE_NAME, add_string (writer, name));
  hl_protobuf_add_number (writer->message, TYPE_UNIT, add_string (writer, unit));
  hl_protobuf_move (writer->profile, field, writer->message);
}

static void
describe (Writer *writer, const HlAnalysis *analysis)
{
  const HlAnalysisSide *side = &analysis->sides[HL_SIDE_CURRENT];
  const HlSnapshot *snapshot = side->snapshot;
  const HlQuery *query = &analysis->query;

  add_value_type (writer, PROFILE_SAMPLE_TYPE, "samples", "count");
  if (side->event >= snapshot->n_events)
    return;

  const HlEventInfo *event = &snapshot->events[side->event];
  const char *unit = hl_snapshot_event_is_time (snapshot, side->event) ? "nanoseconds" : "count";
  /* Pyroscope and Parca know CPU time by this name. */
  const char *name = hl_event_attr_is_clock (&event->attr) ? "cpu" : event->name;
  guint64 start_ns = MAX (snapshot->start_ns, query->from_ns);
  guint64 end_ns = query->to_ns != 0 ? MIN (snapshot->end_ns, query->to_ns) : snapshot->end_ns;

  add_value_type (writer, PROFILE_SAMPLE_TYPE, name, unit);
  add_value_type (writer, PROFILE_PERIOD_TYPE, name, unit);
  if (side->kept.samples > 0)
    hl_protobuf_add_number (writer->profile, PROFILE_PERIOD,
                            round_value (side->kept.period / side->kept.samples));
  if (end_ns > start_ns && (query->history == HL_HISTORY_ALL || query->to_ns != 0))
    hl_protobuf_add_number (writer->profile, PROFILE_DURATION_NS, end_ns - start_ns);
}

/* pprof takes the first mapping for the main program. */
static void
add_main_mapping (Writer *writer)
{
  const HlTree *tree = writer->tree;
  HlBinary *heaviest = NULL;
  double most = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++)
    {
      const HlFunction *function = tree->places[tree->nodes[node].place]->function;
      double period = tree->costs[HL_SIDE_CURRENT][node].total.period;

      if (period > most && function != NULL && function->binary != NULL
          && hl_binary_get_kind (function->binary) == HL_BINARY_FILE
          && !hl_binary_is_system (function->binary))
        {
          heaviest = function->binary;
          most = period;
        }
    }
  add_mapping (writer, heaviest);
}

void
hl_export_pprof (HlAnalysis *analysis, HlExportSink *sink)
{
  HlTree *tree = hl_tree_get (analysis, HL_KEY_COMM | HL_KEY_SYMBOL | HL_KEY_SRCLINE, FALSE);
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GString) part = g_string_new (NULL);
  g_autoptr (GString) locations = g_string_new (NULL);
  g_autoptr (GHashTable) strings = g_hash_table_new (g_str_hash, g_str_equal);
  Writer writer = { tree, sink->buffer, message, part, strings };

  add_string (&writer, "");
  describe (&writer, analysis);
  add_main_mapping (&writer);
  for (guint32 node = 1; node < tree->n_nodes && hl_export_sink_drain (sink); node++)
    if (tree->costs[HL_SIDE_CURRENT][node].self.samples > 0)
      add_sample (&writer, node, tree->costs[HL_SIDE_CURRENT][node].self, locations);

  hl_id_map_clear (&writer.mappings);
  hl_id_map_clear (&writer.functions);
  hl_id_map_clear (&writer.locations);
}
