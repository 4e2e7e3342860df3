#include "query/paths.h"

#include "base/id-map.h"
#include "query/edits.h"

/* Where a stack was last placed. One entry does, as a group's traces mostly come together. */
typedef struct
{
  guint32 group, node;
} StackNode;

typedef struct
{
  guint32 first, length; /* in level_places */
} FramePlaces;

typedef struct
{
  HlColumn trace_nodes;  /* guint32, by trace */
  HlColumn stack_nodes;  /* StackNode, by stack */
  HlColumn frame_places; /* FramePlaces, for each frame as a caller and as a leaf */
  HlColumn task_names;   /* the name to show, by task */
  HlIdMap groups;        /* by task and CPU */

  /* While adding traces. */
  const HlSnapshot *snapshot;
  HlFrames *frames;
} Side;

struct HlPaths
{
  HlPathsStyle style;
  HlPlaces *places;
  guint32 truncated_place; /* 0 unless functions are shown */
  HlColumn nodes;
  HlColumn ancestry; /* by node: one bit of 64 for each place on its path */
  HlIdMap children;  /* by parent and place */
  HlColumn level_places;
  HlEdits *edits;
  Side sides[HL_N_SIDES];
};

HlPaths *
hl_paths_new (HlPathsStyle style, HlPlaces *places, HlFunctions *functions)
{
  HlPaths *paths = g_new0 (HlPaths, 1);
  HlPlace truncated = hl_place_for_function (hl_functions_get_truncated (functions));

  paths->style = style;
  paths->places = places;
  paths->edits = hl_edits_new ();
  if ((style.keys & HL_KEY_SYMBOL) != 0)
    paths->truncated_place = hl_places_intern (places, &truncated, style.keys & HL_FRAME_KEYS);
  hl_column_pad (&paths->nodes, sizeof (HlNode), 1);
  hl_column_pad (&paths->ancestry, sizeof (guint64), 1);
  return paths;
}

void
hl_paths_free (HlPaths *paths)
{
  for (Side *side = paths->sides; side < paths->sides + HL_N_SIDES; side++)
    {
      hl_column_clear (&side->trace_nodes);
      hl_column_clear (&side->stack_nodes);
      hl_column_clear (&side->frame_places);
      hl_column_clear (&side->task_names);
      hl_id_map_clear (&side->groups);
    }
  hl_column_clear (&paths->nodes);
  hl_column_clear (&paths->ancestry);
  hl_id_map_clear (&paths->children);
  hl_column_clear (&paths->level_places);
  hl_edits_free (paths->edits);
  g_free (paths);
}

gboolean
hl_paths_has_style (const HlPaths *paths, HlPathsStyle style)
{
  return paths->style.keys == style.keys && paths->style.show == style.show
         && paths->style.fold_recursion == style.fold_recursion;
}

HlColumn *
hl_paths_get_nodes (HlPaths *paths)
{
  return &paths->nodes;
}

/* The nearest node at or above @node that has @place, or 0. */
static guint32
find_on_path (const HlPaths *paths, guint32 node, guint32 place)
{
  const HlNode *nodes = paths->nodes.items;
  const guint64 *ancestry = paths->ancestry.items;

  for (; (ancestry[node] >> place % 64 & 1) != 0; node = nodes[node].parent)
    if (nodes[node].place == place)
      return node;
  return 0;
}

/* @part is the place of a frame in @group, or with no group, of a new group. */
static guint32
get_child (HlPaths *paths, guint32 group, guint32 parent, guint32 part)
{
  guint64 key = hl_id_pair (parent, part);
  guint32 child = hl_id_map_lookup (&paths->children, key);

  if (child != 0)
    return child;

  guint32 place = part;
  if (group != 0)
    place =
        hl_places_combine (paths->places, hl_column_at (&paths->nodes, HlNode, group).place, part);

  /* Only functions are shown as a tree; a run of frames in one module or line can be one node. */
  guint32 earlier = find_on_path (paths, parent, place);
  if (earlier != 0
      && (paths->style.fold_recursion
          || (earlier == parent && (paths->style.keys & HL_KEY_SYMBOL) == 0)))
    return hl_id_map_intern (&paths->children, key, earlier);

  guint64 ancestry = hl_column_at (&paths->ancestry, guint64, parent) | (guint64) 1 << place % 64;
  hl_column_append (&paths->ancestry, guint64) = ancestry;
  hl_column_append (&paths->nodes, HlNode) = (HlNode){ parent, place, earlier == 0 };
  return hl_id_map_intern (&paths->children, key, paths->nodes.length - 1);
}

static void
match_across_edits (HlPaths *paths, const Side *side, HlBinary *binary, HlPlace *place)
{
  Side *baseline = &paths->sides[HL_SIDE_BASELINE];

  if (side == baseline)
    hl_edits_carry_over (paths->edits, binary, place);
  else if (hl_edits_note_current (paths->edits, binary, place->file))
    baseline->trace_nodes.length = baseline->stack_nodes.length = baseline->frame_places.length = 0;
}

static FramePlaces
get_frame_places (HlPaths *paths, Side *side, guint32 frame, gboolean is_leaf)
{
  gboolean differs_as_leaf = is_leaf && (paths->style.show & HL_SHOW_MY_CODE) != 0;
  FramePlaces *known =
      &hl_column_at (&side->frame_places, FramePlaces, 2 * frame + differs_as_leaf);

  if (known->length > 0)
    return *known;

  HlKeys keys = paths->style.keys & HL_FRAME_KEYS;
  HlBinary *binary = hl_snapshot_frame (side->snapshot, frame)->binary;
  HlPlace place = { .dso = hl_binary_get_name (binary) };
  HlShowFlags show = paths->style.show | (differs_as_leaf ? HL_SHOW_AS_LEAF : 0);
  const HlLevel *levels = NULL;

  *known = (FramePlaces){ paths->level_places.length, 1 };
  if (keys != HL_KEY_DSO)
    levels = hl_frames_get_shown (side->frames, frame, show, &known->length);
  for (guint i = 0; i < known->length; i++)
    {
      if (levels != NULL)
        {
          place = hl_place_for_function (levels[i].function);
          place.file = levels[i].file;
          place.line = levels[i].line;
        }
      if ((keys & HL_KEY_SRCLINE) != 0 && place.file != NULL)
        match_across_edits (paths, side, binary, &place);

      guint32 id = hl_places_intern (paths->places, &place, keys);
      hl_column_append (&paths->level_places, guint32) = id;
    }
  return *known;
}

static guint32 get_caller_node (HlPaths *paths, Side *side, guint32 group, guint32 stack);

static guint32
add_stack (HlPaths *paths, Side *side, guint32 group, guint32 stack_id, gboolean is_leaf)
{
  const HlStack *stack = hl_snapshot_stack (side->snapshot, stack_id);
  guint32 node = get_caller_node (paths, side, group, stack->parent);
  FramePlaces places = get_frame_places (paths, side, stack->frame, is_leaf);

  for (guint32 i = places.first; i < places.first + places.length; i++)
    node = get_child (paths, group, node, hl_column_at (&paths->level_places, guint32, i));
  return node;
}

static guint32
get_caller_node (HlPaths *paths, Side *side, guint32 group, guint32 stack)
{
  StackNode *known = &hl_column_at (&side->stack_nodes, StackNode, stack);

  if (known->group == group)
    return known->node;

  if (!hl_stack_is_root (stack))
    known->node = add_stack (paths, side, group, stack, FALSE);
  else if (stack > HL_STACK_COMPLETE && paths->truncated_place != 0)
    known->node = get_child (paths, group, group, paths->truncated_place);
  else
    known->node = group;
  known->group = group;
  return known->node;
}

/* A process or thread goes by its latest name: a compiler's, not the shell's that forked it. */
static void
name_tasks (HlPaths *paths, Side *side)
{
  g_auto (HlIdMap) latest = { 0 };
  HlKeys keys = paths->style.keys;

  hl_column_pad (&side->task_names, sizeof (char *), side->snapshot->tasks.length);
  for (guint32 id = side->snapshot->tasks.length - 1; id > 0; id--)
    {
      const HlTask *task = hl_snapshot_task (side->snapshot, id);
      gint32 owner = (keys & HL_KEY_TID) != 0 ? task->tid : task->pid;

      if ((keys & HL_KEY_COMM) == 0)
        task = hl_snapshot_task (side->snapshot, hl_id_map_intern (&latest, (guint32) owner, id));
      hl_column_at (&side->task_names, const char *, id) =
          (keys & (HL_KEY_COMM | HL_KEY_TID)) != 0 ? task->comm : task->process_comm;
    }
}

static guint32
get_group (HlPaths *paths, Side *side, const HlTrace *trace)
{
  HlKeys keys = paths->style.keys & HL_SAMPLE_KEYS;
  guint64 key = keys != 0 ? hl_id_pair (trace->task, (guint16) trace->cpu) : 0;
  guint32 group = hl_id_map_lookup (&side->groups, key);

  if (group != 0)
    return group;
  if (trace->task >= side->task_names.length)
    name_tasks (paths, side);

  const HlTask *task = hl_snapshot_task (side->snapshot, trace->task);
  HlPlace place = {
    .comm = hl_column_at (&side->task_names, const char *, trace->task),
    .pid = task->pid,
    .tid = task->tid,
    .cpu = trace->cpu,
  };
  group = get_child (paths, 0, 0, hl_places_intern (paths->places, &place, keys));
  return hl_id_map_intern (&side->groups, key, group);
}

const guint32 *
hl_paths_add_traces (HlPaths *paths, HlAnalysis *analysis, HlSide side_id, HlFrames *frames)
{
  const HlWeight *weights = analysis->sides[side_id].weights;
  const HlSnapshot *snapshot = analysis->sides[side_id].snapshot;
  Side *side = &paths->sides[side_id];

  side->snapshot = snapshot;
  side->frames = frames;
  hl_column_pad (&side->trace_nodes, sizeof (guint32), snapshot->traces.length);
  hl_column_pad (&side->stack_nodes, sizeof (StackNode), snapshot->stacks.length);
  hl_column_pad (&side->frame_places, sizeof (FramePlaces), 2 * snapshot->frames.length);

  guint32 *nodes = side->trace_nodes.items;
  for (guint32 id = 1; id < snapshot->traces.length; id++)
    if (nodes[id] == 0 && weights[id].samples > 0)
      {
        const HlTrace *trace = hl_snapshot_trace (snapshot, id);

        nodes[id] = get_group (paths, side, trace);
        if ((paths->style.keys & HL_FRAME_KEYS) != 0)
          nodes[id] =
              add_stack (paths, side, nodes[id],
                         hl_analysis_get_charged_stack (analysis, side_id, trace->stack), TRUE);
      }
  return nodes;
}
